"""The paragraph of a paper's Methods that says how images became features, written from the settings.

Its sentences are in `templates/images.txt`. This file gives the words for the lists within them.
"""

from radnest.errors import listing
from radnest.protocol.measuring import (
    ExtractionSettings,
    FeatureClass,
    Filter,
    PreparationSettings,
    RegionName,
)
from radnest.protocol.modalities import intensity_units, with_modality
from radnest.protocol.scans import MODALITY_WORDS
from radnest.protocol.whole import Protocol
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_INTERPOLATORS = {"bspline": "cubic B-spline", "nearest": "nearest-neighbour"}
"""The words for those interpolators whose names do not read well as they are."""
_SHAPE_CLASSES: dict[FeatureClass, str] = {"shape": "shape", "shape2D": "2D shape"}
_INTENSITY_CLASSES: dict[FeatureClass, str] = {
    "firstorder": "first-order",
    "glcm": "grey-level co-occurrence",
    "glrlm": "run-length",
    "glszm": "size-zone",
    "gldm": "dependence",
    "ngtdm": "neighbourhood grey-tone difference",
}


def modalities_measured(protocol: Protocol) -> list[str]:
    """Give the modality of each sequence."""
    return [protocol.scans.modality_of(label) for label in protocol.scans.labels]


def name_modalities(protocol: Protocol) -> str:
    """Give what a title calls the scans, such as "PET and CT"."""
    modalities = modalities_measured(protocol)
    return listing(dict.fromkeys(MODALITY_WORDS.get(modality, "scans") for modality in modalities))


def image_methods(protocol: Protocol) -> str:
    """Give the paragraph, which describes only what this protocol does, for each modality in turn."""
    labels_by_modality: dict[str, list[str]] = {}
    for label in protocol.scans.labels:
        labels_by_modality.setdefault(protocol.scans.modality_of(label), []).append(label)

    parts = []
    units = intensity_units(protocol)
    for modality, labels in labels_by_modality.items():
        if len(labels_by_modality) > 1:
            parts.append(f"For {listing(labels, most=len(labels))}:")
        parts.append(
            _methods_of_modality(with_modality(protocol, modality), modality, units.get(labels[0], ""))
        )
    return " ".join(parts)


def _methods_of_modality(protocol: Protocol, modality: str, unit: str) -> str:
    preparation = protocol.preparation
    extraction = protocol.extraction
    return _PROSE.write(
        "paragraph",
        modality=modality,
        preparation=preparation,
        extraction=extraction,
        voxel_size=_describe_voxel_size(preparation),
        interpolator=_INTERPOLATORS.get(preparation.interpolator, preparation.interpolator.replace("_", " ")),
        regions=_describe_regions(preparation),
        classes=_describe_classes(extraction),
        measures_intensities=any(name in extraction.classes for name in _INTENSITY_CLASSES),
        images=[_describe_image(name, extraction) for name in extraction.filters],
        grey_levels=_describe_grey_levels(extraction, unit),
    )


def _describe_voxel_size(settings: PreparationSettings) -> str:
    """Give the size after resampling, such as ``1 mm × 1 mm × the acquired size``, or "" without any."""
    if settings.spacing_mm is None or not any(settings.spacing_mm):
        return ""
    sizes = []
    for spacing in settings.spacing_mm:
        if spacing == 0:
            sizes.append("the acquired size")
        else:
            sizes.append(f"{spacing:g} mm")
    return " × ".join(sizes)


def _describe_regions(settings: PreparationSettings) -> list[str]:
    edge_reach = f"from {settings.edge_inside_mm:g} mm inside to {settings.edge_outside_mm:g} mm outside"
    words: dict[RegionName, str] = {
        "tumour": "the whole tumour",
        "rim": f"a {settings.rim_mm:g} mm rim around the tumour",
        "edge": f"a band {edge_reach} the tumour's border",
        "2d": "the tumour's largest slice (in 2D)",
    }
    return [words[name] for name in settings.regions]


def _describe_classes(settings: ExtractionSettings) -> list[str]:
    """Name the feature classes that are computed, of those that PyRadiomics has too."""
    descriptions = []
    for name, words in (_SHAPE_CLASSES | _INTENSITY_CLASSES).items():
        if name not in settings.classes:
            continue
        if settings.only.get(name):
            descriptions.append(f"selected {words}")
        else:
            descriptions.append(words)
    return descriptions


def _describe_image(name: Filter, extraction: ExtractionSettings) -> str:
    settings = extraction.for_filter(name)
    sigmas = [f"{sigma:g}" for sigma in settings.log_sigmas_mm]
    words = {
        "original": "the unfiltered image",
        "log": f"Laplacians of Gaussian (σ = {listing(sigmas, most=len(sigmas))} mm)",
        "wavelet": f"undecimated {settings.wavelet} wavelet bands",
        "squareroot": "the square root",
        "gradient": "the gradient magnitude",
        "lbp2d": "2D local binary patterns",
        "lbp3d": "3D local binary patterns",
    }
    return words.get(name, f"the {name}")


def _describe_grey_levels(settings: ExtractionSettings, unit: str) -> list[str]:
    """Give the general rule for grey levels, and then that of each filter which has its own."""
    general_rule = _describe_bins(settings)
    rules = [general_rule]
    if unit and not settings.bin_count:
        rules = [f"{general_rule} {unit}"]
    for name in settings.filters:
        own_rule = _describe_bins(settings.for_filter(name))
        if own_rule != general_rule:
            rules.append(f"{own_rule} for {_describe_image(name, settings)}")
    return rules


def _describe_bins(settings: ExtractionSettings) -> str:
    if settings.bin_count:
        return f"{settings.bin_count} bins"
    return f"a fixed bin width of {settings.bin_width:g}"
