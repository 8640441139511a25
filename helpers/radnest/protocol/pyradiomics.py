"""Translating between PyRadiomics' parameter files and protocols.

In this file a *key* is PyRadiomics' name for something, such as `binWidth`, and a *setting* is the protocol's
name for it, such as `bin_width`.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml

from radnest.errors import InputError, listing
from radnest.protocol.files import describe_yaml_error
from radnest.protocol.maps import MapSettings, checked_radius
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
"""The filter for each of PyRadiomics' image types."""

PYRADIOMICS_CLASSES = tuple(name for name in get_args(FeatureClass) if name not in ("fractal", "shape3D"))
"""The feature classes that PyRadiomics has too."""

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
"""SimpleITK's name for each interpolator, in the order of the numbers, from 1, that a file may give."""

# The keys that have a setting of the same meaning, under `extraction` and under `preparation`.
_EXTRACTION_SETTINGS = {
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
_PREPARATION_SETTINGS = {
    "normalizeScale": "scale",
    "removeOutliers": "clip_sd",
    "resampledPixelSpacing": "spacing_mm",
    "padDistance": "padding",
    "resegmentRange": "keep_range",
    "resegmentMode": "keep_range_unit",
    "resegmentShape": "keep_range_for_shape",
    "minimumROIDimensions": "min_dimensions",
}
_SETTINGS_THAT_MAY_BE_EMPTY = ("bin_count", "direction_weights")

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
"""What PyRadiomics does where a file is silent. For extraction, its defaults are those of a protocol."""

_VOXEL_DEFAULTS: dict[str, Any] = {
    "kernelRadius": 1,
    "maskedKernel": True,
    "initValue": 0,
    "voxelBatch": None,
}
"""The same for maps. `voxelBatch` only bounds PyRadiomics' memory, and has no effect here."""

_KEYS_OF_AN_IMAGE_TYPE = {*_EXTRACTION_SETTINGS, "force2D", "force2Ddimension"}
_KEYS_WITHOUT_EFFECT = {"correctMask", "geometryTolerance", "additionalInfo"}
"""Masks are always mapped through physical space, and diagnostics are not features."""
_KEYS_UNDER_SETTING = {*_KEYS_OF_AN_IMAGE_TYPE, *_PREPARATION_DEFAULTS, *_KEYS_WITHOUT_EFFECT}

# The protocol checks the values that are passed on to it. These are read here, and so are checked here.
_SWITCHES = ("normalize", "preCrop", "force2D", "maskedKernel")
_WHOLE_NUMBERS = ("minimumROISize", "label", "voxelBatch")

_Translation = TypeVar("_Translation")


def from_parameter_file(path: Path | str) -> Protocol:
    """Give the protocol that yields PyRadiomics' columns and values for one of its YAML or JSON files."""
    return _read_file(Path(path), from_parameters)


def map_settings_from_parameter_file(path: Path | str) -> MapSettings:
    """Give what a parameter file's `voxelSetting` says about feature maps, or else PyRadiomics' defaults."""
    return _read_file(Path(path), lambda parameters: _map_settings(_checked_sections(parameters)))


def _read_file(path: Path, translate: Callable[[Any], _Translation]) -> _Translation:
    try:
        return translate(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise InputError(f"The parameter file {path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(describe_yaml_error(error, path.name)) from None
    except InputError as error:
        raise InputError(f"In the parameter file {path.name}: {_with_keys(str(error))}") from None


def from_parameters(parameters: Any) -> Protocol:
    """Give the protocol for the content of a parameter file. Raises InputError for what it cannot follow."""
    sections = _checked_sections(parameters)
    _map_settings(sections)  # They matter only to maps, but a mistake in them is not passed over.
    given = _checked_section(sections.get("setting"), _KEYS_UNDER_SETTING, "under setting")
    options = _PREPARATION_DEFAULTS | given
    image_types = _checked_image_types(sections.get("imageType"))
    classes = _checked_section(sections.get("featureClass"), set(PYRADIOMICS_CLASSES), "under featureClass")

    if options["label_channel"]:
        raise InputError("label_channel is not supported. Remove it, and choose the structure by its name.")
    if "LoG" in image_types and not (options | image_types["LoG"]).get("sigma"):
        raise InputError("LoG has no sigma. Give its widths in millimetres, such as sigma: [1.0, 3.0].")

    is_filtered = list(image_types) != ["Original"]
    return Protocol.from_settings(
        {
            "preset": "pyradiomics",
            "scans": {"structure": [options["label"]]},
            "preparation": _preparation_section(options, is_filtered),
            "extraction": _extraction_section(options, image_types, classes),
        }
    )


def pyradiomics_options(settings: ExtractionSettings) -> dict[str, Any]:
    """Give the keyword arguments with which PyRadiomics extracts as these settings say."""
    values = settings.model_dump(mode="json")
    options = {key: values[setting] for key, setting in _EXTRACTION_SETTINGS.items()}
    if settings.direction_weights == "equal":
        options["weightingNorm"] = "no_weighting"
    options["force2D"] = settings.slice_axis is not None
    options["force2Ddimension"] = settings.slice_axis or 0
    return options


def _checked_sections(parameters: Any) -> dict[str, Any]:
    if not parameters:
        raise InputError("There are no settings. It should have setting, imageType or featureClass.")
    known = {"setting", "imageType", "featureClass", "voxelSetting"}
    return _checked_section(parameters, known, "at the top level")


def _map_settings(sections: dict[str, Any]) -> MapSettings:
    given = _checked_section(sections.get("voxelSetting"), set(_VOXEL_DEFAULTS), "under voxelSetting")
    options = _VOXEL_DEFAULTS | {key: value for key, value in given.items() if value is not None}
    radius = checked_radius(options["kernelRadius"], "kernelRadius")
    try:
        outside_value = float(options["initValue"])  # YAML reads nan as text, which this converts too.
    except (TypeError, ValueError):
        raise InputError(
            f"initValue cannot be {given['initValue']!r}: it should be a number or nan."
        ) from None
    return MapSettings(radius, options["maskedKernel"], outside_value)


def _checked_section(section: Any, known_keys: set[str], place: str) -> dict[str, Any]:
    """Give one section of the file, raising InputError for a key or a kind of value that it may not have."""
    if not section:
        return {}
    if not isinstance(section, dict):
        raise InputError(f"What stands {place} should be lines of the form name: value.")

    unknown = [key for key in section if key not in known_keys]
    if unknown:
        if len(unknown) == 1:
            finding = f"{unknown[0]} is not supported {place}. Correct or remove it."
        else:
            finding = f"{listing(unknown)} are not supported {place}. Correct or remove them."
        raise InputError(f"{finding} Supported there: {listing(sorted(known_keys), most=len(known_keys))}.")

    for key in _SWITCHES:
        if not isinstance(section.get(key), bool | None):
            raise InputError(f"{key} cannot be {section[key]!r}: it should be true or false.")
    for key in _WHOLE_NUMBERS:
        if not isinstance(section.get(key), int | None):
            raise InputError(f"{key} cannot be {section[key]!r}: it should be a whole number.")
    return section


def _checked_image_types(section: Any) -> dict[str, dict[str, Any]]:
    """Give each image type with the options that hold for it alone. Without any, it is the original image."""
    image_types = {}
    for name, own_options in _checked_section(section, set(IMAGE_TYPES), "under imageType").items():
        image_types[name] = _checked_section(own_options, _KEYS_OF_AN_IMAGE_TYPE, f"under {name}")
    return image_types or {"Original": {}}


def _preparation_section(options: dict[str, Any], is_filtered: bool) -> dict[str, Any]:
    """Give the settings that prepare an image as PyRadiomics does with these options."""
    settings = {setting: options[key] for key, setting in _PREPARATION_SETTINGS.items()}
    settings["orientation"] = "stored"
    settings["grid_anchor"] = "scan"
    settings["keep_range"] = options["resegmentRange"] or ()
    if options["normalize"]:
        settings["normalisation"] = "scan"
    else:
        settings["normalisation"] = "none"

    settings["interpolator"] = _interpolator(options["interpolator"] or _PREPARATION_DEFAULTS["interpolator"])
    if options["interpolator"] is None:  # PyRadiomics then does not resample, whatever the spacing.
        settings["spacing_mm"] = None

    # PyRadiomics crops before filtering only if it resamples or is told to. Else filters see the whole scan.
    is_cropped = settings["spacing_mm"] or options["preCrop"]
    if is_filtered and not is_cropped:
        settings["padding"] = None

    # PyRadiomics refuses a region of just `minimumROISize` voxels too.
    settings["min_voxels"] = (options["minimumROISize"] or 1) + 1
    return settings


def _interpolator(given: Any) -> Interpolator:
    """Give the interpolator that a file names by SimpleITK's name or number."""
    for number, (interpolator, itk_name) in enumerate(ITK_INTERPOLATORS.items(), start=1):
        if given in (number, itk_name):
            return interpolator
    choices = listing(ITK_INTERPOLATORS.values(), most=len(ITK_INTERPOLATORS))
    raise InputError(f"The interpolator {given} is not supported. The choices are {choices}.")


def _extraction_section(
    options: dict[str, Any], image_types: dict[str, dict[str, Any]], classes: dict[str, Any]
) -> dict[str, Any]:
    """Give the settings that extract the file's features. `classes` may list features for each class."""
    common = _extraction_settings(options)
    per_filter: dict[Filter, dict[str, Any]] = {}
    for image_type, own_options in image_types.items():
        differences = {}
        for setting, value in _extraction_settings(options | own_options).items():
            if setting not in common or value != common[setting]:
                differences[setting] = value
        if differences:
            per_filter[IMAGE_TYPES[image_type]] = differences

    class_names = list(classes)
    if not class_names:  # PyRadiomics then computes every class that it can, in alphabetical order.
        class_names = sorted(PYRADIOMICS_CLASSES)
        if common["slice_axis"] is None:
            class_names.remove("shape2D")

    return common | {
        "filters": [IMAGE_TYPES[image_type] for image_type in image_types],
        "per_filter": per_filter,
        "classes": class_names,
        "only": {name: features for name, features in classes.items() if features},
    }


def _extraction_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Translate the options that may differ between image types. One that is left empty keeps its default."""
    settings = {}
    for key, setting in _EXTRACTION_SETTINGS.items():
        if key not in options:
            continue
        if options[key] is not None or setting in _SETTINGS_THAT_MAY_BE_EMPTY:
            settings[setting] = options[key]
    if settings.get("direction_weights") == "no_weighting":
        settings["direction_weights"] = "equal"
    if options.get("force2D"):
        settings["slice_axis"] = options.get("force2Ddimension", 0)
    else:
        settings["slice_axis"] = None
    return settings


def _with_keys(message: str) -> str:
    """Replace the settings in a protocol's error message by the keys that the user wrote."""
    key_of = {setting: key for key, setting in (_EXTRACTION_SETTINGS | _PREPARATION_SETTINGS).items()}
    key_of["slice_axis"] = "force2Ddimension"

    def translate(mention: re.Match[str]) -> str:
        return key_of.get(mention["setting"], mention.group())

    return re.sub(r"(?:preparation|extraction)\.(?P<setting>\w+)", translate, message)
