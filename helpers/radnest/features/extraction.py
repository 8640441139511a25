"""Working out all the features of one region, under their column names."""

from collections.abc import Callable

import numpy as np

from radnest.errors import InputError, listing
from radnest.features.filters import filtered_images
from radnest.features.firstorder import firstorder_features
from radnest.features.formulas import Features
from radnest.features.fractal import grey_dimensions, outline_dimensions
from radnest.features.glcm import glcm_features
from radnest.features.levels import GreyLevels
from radnest.features.neighbours import Neighbourhood
from radnest.features.ngtdm import ngtdm_features
from radnest.features.pyradiomics_engine import run_pyradiomics
from radnest.features.shape import Surface, shape_2d_features, shape_3d_features, shape_features
from radnest.features.size_matrices import gldm_features, glrlm_features, glszm_features
from radnest.protocol.measuring import ExtractionSettings, FeatureClass
from radnest.region import Region, bounding_box

# The classes that are measured once for a region. All others are measured on each filtered image.
_UNFILTERED_CLASSES = ("shape", "shape2D", "fractal", "shape3D")
# The classes that PyRadiomics does not have. Both need three dimensions.
_ADDED_CLASSES = ("fractal", "shape3D")
# These features are given only when `extraction.only` names them. PyRadiomics does that with the first
# four, which repeat others. A later feature belongs here too, so that stored studies keep their columns.
_ONLY_ON_REQUEST = {"StandardDeviation", "Compactness1", "Compactness2", "SphericalDisproportion"}


def region_features(region: Region, settings: ExtractionSettings) -> Features:
    """Give a region's features by column name: PyRadiomics' in its order, then `fractal` and `shape3D`."""
    outline = region.outline[bounding_box(region.outline)]
    if "shape2D" in settings.classes:
        _require_one_slice(outline, settings)
    # The mesh is slow to build, so the two classes that need it use the same one.
    surface = None
    if "shape" in settings.classes or "shape3D" in settings.classes:
        surface = Surface(outline, region.spacing)

    if settings.engine == "pyradiomics":
        features = run_pyradiomics(region, settings)
    else:
        features = _shape_columns(outline, surface, region.spacing, settings)
        features |= _intensity_columns(region, settings)

    if "fractal" in settings.classes:
        box = bounding_box(region.mask)
        fractal = outline_dimensions(outline, averaged=settings.box_counting == "averaged")
        fractal |= grey_dimensions(region.image[box], region.mask[box])
        features |= _as_columns("", "fractal", fractal, settings)
    if surface is not None and "shape3D" in settings.classes:
        features |= _as_columns("shape3D_", "shape3D", shape_3d_features(surface), settings)
    return features


def settings_for_one_slice(settings: ExtractionSettings) -> ExtractionSettings:
    """Adapt the settings to a region that is a single slice across the first axis.

    Textures keep within the slice, `shape` becomes `shape2D`, and the classes that need 3D are dropped.
    """
    classes: list[FeatureClass] = []
    for name in settings.classes:
        if name == "shape":
            name = "shape2D"
        if name not in _ADDED_CLASSES and name not in classes:
            classes.append(name)
    return settings.model_copy(update={"classes": tuple(classes), "slice_axis": 0})


def _require_one_slice(outline: np.ndarray, settings: ExtractionSettings) -> None:
    slice_count = outline.shape[settings.slice_axis or 0]
    if slice_count > 1:
        raise InputError(
            f"2D shape features need an outline on one slice, but this one has {slice_count}. "
            "Use the class shape, or the region 2d."
        )


def _shape_columns(
    outline: np.ndarray, surface: Surface | None, spacing: tuple[float, ...], settings: ExtractionSettings
) -> Features:
    """Give those of PyRadiomics' two shape classes that the settings ask for."""
    features: Features = {}
    if surface is not None and "shape" in settings.classes:
        features |= _as_columns("original_shape_", "shape", shape_features(surface), settings)
    if "shape2D" in settings.classes:
        axis = settings.slice_axis or 0
        found = shape_2d_features(outline.squeeze(axis), np.delete(spacing, axis))
        features |= _as_columns("original_shape2D_", "shape2D", found, settings)
    return features


def _intensity_columns(region: Region, settings: ExtractionSettings) -> Features:
    """Give the first-order and texture features of every image of every filter."""
    if all(name in _UNFILTERED_CLASSES for name in settings.classes):
        return {}
    box = bounding_box(region.mask)
    mask = region.mask[box]
    features: Features = {}
    for filter_name in settings.filters:
        filter_settings = settings.for_filter(filter_name)
        neighbourhood = Neighbourhood(mask, filter_settings)
        for image_name, image in filtered_images(region, filter_name, filter_settings, box):
            values = image[mask]
            features |= _columns_of_image(image_name, values, neighbourhood, region.spacing, filter_settings)
    return features


def _columns_of_image(
    image_name: str,
    values: np.ndarray,
    neighbourhood: Neighbourhood,
    spacing: tuple[float, ...],
    settings: ExtractionSettings,
) -> Features:
    """Give the first-order and texture features of one image, from its intensities within the mask."""
    levels = GreyLevels(values, neighbourhood, settings)
    voxel_mm3 = float(np.prod(spacing))
    calculators: dict[FeatureClass, Callable[[], Features]] = {
        "firstorder": lambda: firstorder_features(values, levels, voxel_mm3, settings.energy_shift),
        "glcm": lambda: glcm_features(levels, spacing, settings),
        "glrlm": lambda: glrlm_features(levels, spacing, settings),
        "glszm": lambda: glszm_features(levels, settings),
        "gldm": lambda: gldm_features(levels, settings),
        "ngtdm": lambda: ngtdm_features(levels),
    }
    features: Features = {}
    for feature_class in settings.classes:
        if feature_class in calculators:
            found = calculators[feature_class]()
            features |= _as_columns(f"{image_name}_{feature_class}_", feature_class, found, settings)
    return features


def _as_columns(
    prefix: str, feature_class: FeatureClass, found: Features, settings: ExtractionSettings
) -> Features:
    """Pick the features of one class that the settings ask for, put them in order, and prefix their names."""
    names = list(settings.only.get(feature_class, ()))
    unknown = [name for name in names if name not in found]
    if unknown:
        raise InputError(
            f"The class {feature_class} has no feature called {listing(unknown)}. "
            f"Its features are {listing(found, most=len(found))}."
        )
    if not names:
        names = [name for name in found if name not in _ONLY_ON_REQUEST]
        if feature_class not in _ADDED_CLASSES:
            # PyRadiomics sorts the names of its methods, so that Mean follows MeanAbsoluteDeviation.
            names.sort(key=lambda name: f"get{name}FeatureValue")
    return {prefix + name: float(found[name]) for name in names}
