"""The paragraph of a paper's Methods that says how images became features, written from the settings."""

from radnest.errors import listing
from radnest.protocol.measuring import (
    ExtractionSettings,
    FeatureClass,
    Filter,
    PreparationSettings,
    RegionName,
)
from radnest.protocol.whole import Protocol

_INTERPOLATORS = {"bspline": "cubic B-spline", "nearest": "nearest-neighbour"}
_RANGE_UNITS = {
    "absolute": "",
    "relative": " times the region's maximum",
    "sigma": " SD from the region's mean",
}
_CLASSES: dict[FeatureClass, str] = {
    "shape": "shape",
    "shape2D": "2D shape",
    "firstorder": "first-order",
    "glcm": "grey-level co-occurrence",
    "glrlm": "run-length",
    "glszm": "size-zone",
    "gldm": "dependence",
    "ngtdm": "neighbourhood grey-tone difference",
}


def image_methods(protocol: Protocol) -> str:
    preparation, extraction = protocol.preparation, protocol.extraction
    sentences = [
        *_intensities(preparation),
        _resampling(preparation),
        *_regions(preparation),
        *_radiomics(extraction),
        *_added_features(extraction),
    ]
    return " ".join(sentences)


def _intensities(settings: PreparationSettings) -> list[str]:
    sentences = []
    if settings.orientation == "lps":
        sentences.append("Scans were brought to one orientation (LPS).")
    if settings.bias_correction:
        sentences.append(
            f"The bias field was removed with N4 on a grid of about {settings.bias_grid_mm:g} mm."
        )
    if settings.normalisation != "none":
        over = {
            "body": "the body (voxels above 10% of the scan's mean, both counted from its minimum)",
            "scan": "all its voxels",
        }[settings.normalisation]
        clipped = f", clipped at {settings.clip_sd:g} SD" if settings.clip_sd else ""
        sentences.append(f"Each scan was z-scored over {over}{clipped} and multiplied by {settings.scale:g}.")
    if settings.rescale_to is not None:
        reach = settings.rescale_within_mm
        where = "in the scan" if reach is None else f"within {reach:g} mm of the tumour"
        sentences.append(
            f"Intensities {where} were scaled linearly to run from 0 to {settings.rescale_to:g}."
        )
    elif settings.normalisation == "none":
        sentences.append("Intensities were not normalised.")
    return sentences


def _resampling(settings: PreparationSettings) -> str:
    if not settings.spacing_mm or not any(settings.spacing_mm):
        return "Images were not resampled."
    size = " × ".join(f"{step:g} mm" if step else "the acquired size" for step in settings.spacing_mm)
    method = _INTERPOLATORS.get(settings.interpolator, settings.interpolator.replace("_", " "))
    anchor = "tumour's bounding box" if settings.grid_anchor == "tumour" else "scan"
    return (
        f"Images were resampled to voxels of {size} by {method} interpolation, and outlines by nearest "
        f"neighbour, on a grid aligned with the {anchor}."
    )


def _regions(settings: PreparationSettings) -> list[str]:
    words: dict[RegionName, str] = {
        "tumour": "the whole tumour",
        "rim": f"a {settings.rim_mm:g} mm rim around the tumour",
        "edge": f"a band from {settings.edge_inside_mm:g} mm inside to {settings.edge_outside_mm:g} mm "
        "outside the tumour's border",
        "2d": "the tumour's largest slice (in 2D)",
    }
    sentences = [f"Features were taken from {listing(words[name] for name in settings.regions)}."]
    if limits := [f"{limit:g}" for limit in sorted(settings.keep_range)]:
        span = f"between {limits[0]} and {limits[1]}" if len(limits) == 2 else f"of at least {limits[0]}"
        sentences.append(f"Only intensities {span}{_RANGE_UNITS[settings.keep_range_unit]} were included.")
    return sentences


def _radiomics(settings: ExtractionSettings) -> list[str]:
    classes = [
        f"selected {words}" if settings.only.get(name) else words
        for name, words in _CLASSES.items()
        if name in settings.classes
    ]
    if not classes:
        return []
    program = (
        "with PyRadiomics" if settings.engine == "pyradiomics" else "by radnest to PyRadiomics' definitions"
    )
    images = [_image(name, settings.for_filter(name)) for name in settings.filters]
    exceptions = [
        f"{_bins(settings.for_filter(name))} for {image}"
        for name, image in zip(settings.filters, images, strict=True)
        if _bins(settings.for_filter(name)) != _bins(settings)
    ]
    space = "in 3D" if settings.slice_axis is None else "within slices"
    directions = "merged" if settings.direction_weights else "averaged"
    computed = f"The {listing(classes)} features were computed {program}"
    if not set(settings.classes) & set(_CLASSES) - {"shape", "shape2D"}:
        return [f"{computed}."]
    return [
        f"{computed}, on {listing(images, most=len(images))}.",
        f"Grey levels were formed with {'; '.join([_bins(settings), *exceptions])}.",
        f"Texture was measured {space} at a distance in voxels of {listing(settings.distances)}, "
        f"with directions {directions}.",
    ]


def _bins(settings: ExtractionSettings) -> str:
    return (
        f"{settings.bin_count} bins" if settings.bin_count else f"a fixed bin width of {settings.bin_width:g}"
    )


def _image(name: Filter, settings: ExtractionSettings) -> str:
    sigmas = listing((f"{sigma:g}" for sigma in settings.log_sigmas_mm), most=len(settings.log_sigmas_mm))
    return {
        "original": "the unfiltered image",
        "log": f"Laplacians of Gaussian (σ = {sigmas} mm)",
        "wavelet": f"undecimated {settings.wavelet} wavelet bands",
        "squareroot": "the square root",
        "gradient": "the gradient magnitude",
        "lbp2d": "2D local binary patterns",
        "lbp3d": "3D local binary patterns",
    }.get(name, f"the {name}")


def _added_features(settings: ExtractionSettings) -> list[str]:
    sentences = []
    if "fractal" in settings.classes:
        boxes = {
            "averaged": "boxes of 1 to 4 voxels, averaged over all grid offsets",
            "dyadic": "boxes of 1, 2, 4, ... voxels on one grid",
        }[settings.box_counting]
        sentences.append(
            f"Fractal dimensions of the outline and of its surface were estimated by box counting ({boxes}), "
            "that of the grey values by differential box counting, and lacunarity from the mean intensities "
            "of non-overlapping boxes."
        )
    if "shape3D" in settings.classes:
        sentences.append(
            "Further shape features described the surface mesh, its convex hull and its distances from the "
            "centroid."
        )
    return sentences
