"""PyRadiomics' parameter files as protocols, and our settings in its words."""

import re
from pathlib import Path
from typing import Any, get_args

import yaml

from radnest.errors import InputError, listing
from radnest.protocol.measuring import ExtractionSettings, FeatureClass, Filter, Interpolator
from radnest.protocol.whole import Protocol

IMAGE_TYPES: dict[str, Filter] = {
    "Original": "original",
    "LoG": "log",
    "Wavelet": "wavelet",
    "Square": "square",
    "SquareRoot": "squareroot",
    "Logarithm": "logarithm",
    "Exponential": "exponential",
    "Gradient": "gradient",
    "LBP2D": "lbp2d",
    "LBP3D": "lbp3d",
}
CLASSES = tuple(name for name in get_args(FeatureClass) if name not in ("fractal", "shape3D"))
ITK_INTERPOLATORS: dict[Interpolator, str] = {
    "nearest": "sitkNearestNeighbor",
    "linear": "sitkLinear",
    "bspline": "sitkBSpline",
    "gaussian": "sitkGaussian",
    "label_gaussian": "sitkLabelGaussian",
    "hamming_sinc": "sitkHammingWindowedSinc",
    "cosine_sinc": "sitkCosineWindowedSinc",
    "welch_sinc": "sitkWelchWindowedSinc",
    "lanczos_sinc": "sitkLanczosWindowedSinc",
    "blackman_sinc": "sitkBlackmanWindowedSinc",
}
"""In the order of the numbers, from 1, that a parameter file may give instead."""

_EXTRACTION = {
    "binWidth": "bin_width",
    "binCount": "bin_count",
    "voxelArrayShift": "energy_shift",
    "distances": "distances",
    "symmetricalGLCM": "symmetric_glcm",
    "weightingNorm": "direction_weights",
    "gldm_a": "dependence_tolerance",
    "sigma": "log_sigmas_mm",
    "wavelet": "wavelet",
    "level": "wavelet_levels",
    "start_level": "wavelet_skipped_levels",
    "gradientUseSpacing": "gradient_per_mm",
    "lbp2DRadius": "lbp2d_radius",
    "lbp2DSamples": "lbp2d_samples",
    "lbp2DMethod": "lbp2d_method",
    "lbp3DIcosphereRadius": "lbp3d_radius",
    "lbp3DIcosphereSubdivision": "lbp3d_subdivisions",
    "lbp3DLevels": "lbp3d_levels",
}
_MAY_BE_EMPTY = ("bin_count", "direction_weights")
_PER_FILTER = {*_EXTRACTION, "force2D", "force2Ddimension"}
_PREPARATION = {
    "normalizeScale": "scale",
    "removeOutliers": "clip_sd",
    "resampledPixelSpacing": "spacing_mm",
    "padDistance": "padding",
    "resegmentRange": "keep_range",
    "resegmentMode": "keep_range_unit",
    "resegmentShape": "keep_range_for_shape",
    "minimumROIDimensions": "min_dimensions",
}
_TYPES = {"normalize": bool, "preCrop": bool, "force2D": bool, "minimumROISize": int, "label": int}
_PREPARATION_DEFAULTS = {
    "normalize": False,
    "normalizeScale": 1,
    "removeOutliers": None,
    "resampledPixelSpacing": None,
    "interpolator": "sitkBSpline",
    "padDistance": 5,
    "preCrop": False,
    "resegmentRange": None,
    "resegmentMode": "absolute",
    "resegmentShape": False,
    "minimumROIDimensions": 2,
    "minimumROISize": None,
    "label": 1,
    "label_channel": 0,
}
# Masks are always mapped through physical space, and diagnostics are not features.
_WITHOUT_EFFECT = {"correctMask", "geometryTolerance", "additionalInfo"}


def from_parameter_file(path: Path | str) -> Protocol:
    """The protocol that gives PyRadiomics' columns and values for one of its YAML or JSON files."""
    path = Path(path)
    try:
        return from_parameters(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise InputError(f"The parameter file {path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None
    except InputError as error:
        raise InputError(f"In the parameter file {path.name}: {_in_their_words(str(error))}") from None


def from_parameters(parameters: Any) -> Protocol:
    if not parameters:
        raise InputError("There are no settings. It should have setting, imageType or featureClass.")
    parameters = _mapping(parameters, {"setting", "imageType", "featureClass"}, "at the top level")
    known = {*_PER_FILTER, *_PREPARATION_DEFAULTS, *_WITHOUT_EFFECT}
    setting = _PREPARATION_DEFAULTS | _mapping(parameters.get("setting"), known, "under setting")
    images = _mapping(parameters.get("imageType"), set(IMAGE_TYPES), "under imageType") or {"Original": {}}
    images = {name: _mapping(own, _PER_FILTER, f"under {name}") for name, own in images.items()}
    classes = _mapping(parameters.get("featureClass"), set(CLASSES), "under featureClass")
    if setting["label_channel"]:
        raise InputError("label_channel is not supported. Remove it, and choose the structure by its name.")
    if "LoG" in images and not (setting | images["LoG"]).get("sigma"):
        raise InputError("LoG has no sigma. Give its widths in millimetres, such as sigma: [1.0, 3.0].")
    common = _extraction(setting)
    flat = common["slice_axis"] is not None
    per_filter = {
        IMAGE_TYPES[name]: {
            k: v for k, v in _extraction(setting | own).items() if (k, v) not in common.items()
        }
        for name, own in images.items()
    }
    return Protocol.from_settings(
        {
            "preset": "pyradiomics",
            "scans": {"structure": [setting["label"]]},
            "preparation": _preparation(setting, filtered=list(images) != ["Original"]),
            "extraction": {
                **common,
                "filters": list(per_filter),
                "per_filter": {name: own for name, own in per_filter.items() if own},
                "classes": list(classes) or [name for name in sorted(CLASSES) if name != "shape2D" or flat],
                "only": {name: features for name, features in classes.items() if features},
            },
        }
    )


def to_setting(settings: ExtractionSettings) -> dict[str, Any]:
    """The keyword arguments with which PyRadiomics extracts as these settings say."""
    ours = settings.model_dump(mode="json")
    setting = {theirs: ours[name] for theirs, name in _EXTRACTION.items()}
    if settings.direction_weights == "equal":
        setting["weightingNorm"] = "no_weighting"
    return setting | {
        "force2D": settings.slice_axis is not None,
        "force2Ddimension": settings.slice_axis or 0,
    }


def _in_their_words(message: str) -> str:
    theirs = {ours: key for key, ours in (_EXTRACTION | _PREPARATION).items()} | {
        "slice_axis": "force2Ddimension"
    }
    return re.sub(r"(?:preparation|extraction)\.(\w+)", lambda name: theirs.get(name[1], name[0]), message)


def _mapping(found: Any, known: set[str], place: str) -> dict[str, Any]:
    if not found:
        return {}
    if not isinstance(found, dict):
        raise InputError(f"What stands {place} should be lines of the form name: value.")
    if unknown := [key for key in found if key not in known]:
        raise InputError(
            f"{listing(unknown)} {'is' if len(unknown) == 1 else 'are'} not supported {place}. "
            f"Correct or remove {'it' if len(unknown) == 1 else 'them'}. "
            f"Supported there: {listing(sorted(known), most=len(known))}."
        )
    for key, kind in _TYPES.items():
        if not isinstance(found.get(key), kind | None):
            wanted = "true or false" if kind is bool else "a whole number"
            raise InputError(f"{key} cannot be {found[key]!r}: it should be {wanted}.")
    return found


def _extraction(setting: dict[str, Any]) -> dict[str, Any]:
    ours = {name: setting[theirs] for theirs, name in _EXTRACTION.items() if theirs in setting}
    ours = {name: value for name, value in ours.items() if value is not None or name in _MAY_BE_EMPTY}
    if ours.get("direction_weights") == "no_weighting":
        ours["direction_weights"] = "equal"
    return ours | {"slice_axis": setting.get("force2Ddimension", 0) if setting.get("force2D") else None}


def _preparation(setting: dict[str, Any], filtered: bool) -> dict[str, Any]:
    spacing = setting["resampledPixelSpacing"] if setting["interpolator"] is not None else None
    return {ours: setting[theirs] for theirs, ours in _PREPARATION.items()} | {
        "orientation": "stored",
        "normalisation": "scan" if setting["normalize"] else "none",
        "spacing_mm": spacing,
        "interpolator": _interpolator(setting["interpolator"] or "sitkBSpline"),
        "grid_anchor": "scan",
        "padding": setting["padDistance"] if spacing or setting["preCrop"] or not filtered else None,
        "keep_range": setting["resegmentRange"] or (),
        "min_voxels": (setting["minimumROISize"] or 1) + 1,
    }


def _interpolator(given: Any) -> Interpolator:
    for number, (ours, theirs) in enumerate(ITK_INTERPOLATORS.items(), start=1):
        if given in (number, theirs):
            return ours
    choices = listing(ITK_INTERPOLATORS.values(), most=len(ITK_INTERPOLATORS))
    raise InputError(f"The interpolator {given} is not supported. The choices are {choices}.")
