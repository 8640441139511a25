"""All the features of one region, under their column names."""

from collections.abc import Callable

import numpy as np

from radnest.errors import InputError, listing
from radnest.features import engine
from radnest.features.filters import filtered
from radnest.features.firstorder import firstorder
from radnest.features.fractal import grey_dimensions, outline_dimensions
from radnest.features.glcm import glcm
from radnest.features.levels import Features, Lattice, Levels
from radnest.features.ngtdm import ngtdm
from radnest.features.shape import shape, shape_2d, shape_3d
from radnest.features.sizes import gldm, glrlm, glszm
from radnest.features.surface import Surface
from radnest.protocol.measuring import ExtractionSettings, FeatureClass
from radnest.region import Region, bounding_box

# PyRadiomics gives these only when they are asked for by name, since they repeat others.
_ON_REQUEST = {"StandardDeviation", "Compactness1", "Compactness2", "SphericalDisproportion"}
_OF_OUTLINES = ("shape", "shape2D", "fractal", "shape3D")


def region_features(region: Region, settings: ExtractionSettings) -> Features:
    classes = settings.classes
    outline = region.outline[bounding_box(region.outline)]
    if "shape2D" in classes and outline.shape[settings.slice_axis or 0] > 1:
        raise InputError(
            f"2D shape features need an outline on one slice, but this one has "
            f"{outline.shape[settings.slice_axis or 0]}. Use the class shape, or the region 2d."
        )
    surface = Surface(outline, region.spacing) if {"shape", "shape3D"} & set(classes) else None
    if settings.engine == "pyradiomics":
        features = engine.run_pyradiomics(region, settings)
    else:
        features = _shapes(outline, surface, region.spacing, settings) | _intensities(region, settings)
    if "fractal" in classes:
        box = bounding_box(region.mask)
        fractal = outline_dimensions(outline, averaged=settings.box_counting == "averaged")
        features |= _chosen(
            "", "fractal", fractal | grey_dimensions(region.image[box], region.mask[box]), settings
        )
    if surface and "shape3D" in classes:
        features |= _chosen("shape3D_", "shape3D", shape_3d(surface), settings)
    return features


def in_one_slice(settings: ExtractionSettings) -> ExtractionSettings:
    """The settings for a region that is a single slice across the first axis."""
    classes = ["shape2D" if name == "shape" else name for name in settings.classes]
    flat = tuple(dict.fromkeys(name for name in classes if name not in ("fractal", "shape3D")))
    return settings.model_copy(update={"classes": flat, "slice_axis": 0})


def _shapes(
    outline: np.ndarray, surface: Surface | None, spacing: tuple[float, ...], settings: ExtractionSettings
) -> Features:
    features: Features = {}
    if surface and "shape" in settings.classes:
        features |= _chosen("original_shape_", "shape", shape(surface), settings)
    if "shape2D" in settings.classes:
        axis = settings.slice_axis or 0
        flat = shape_2d(outline.squeeze(axis), np.delete(spacing, axis))
        features |= _chosen("original_shape2D_", "shape2D", flat, settings)
    return features


def _intensities(region: Region, settings: ExtractionSettings) -> Features:
    features: Features = {}
    if set(settings.classes) <= set(_OF_OUTLINES):
        return features
    box = bounding_box(region.mask)
    mask = region.mask[box]
    for name in settings.filters:
        own = settings.for_filter(name)
        lattice = Lattice(mask, own)
        for image_name, image in filtered(region, name, own, box):
            features |= _of_image(image_name, image[mask], lattice, region.spacing, own)
    return features


def _of_image(
    image_name: str,
    values: np.ndarray,
    lattice: Lattice,
    spacing: tuple[float, ...],
    settings: ExtractionSettings,
) -> Features:
    levels = Levels(values, lattice, settings)
    calculators: dict[str, Callable[[], Features]] = {
        "firstorder": lambda: firstorder(values, levels, float(np.prod(spacing)), settings.energy_shift),
        "glcm": lambda: glcm(levels, spacing, settings),
        "glrlm": lambda: glrlm(levels, spacing, settings),
        "glszm": lambda: glszm(levels, settings),
        "gldm": lambda: gldm(levels, settings),
        "ngtdm": lambda: ngtdm(levels),
    }
    features: Features = {}
    for group in settings.classes:
        if group in calculators:
            features |= _chosen(f"{image_name}_{group}_", group, calculators[group](), settings)
    return features


def _chosen(prefix: str, group: FeatureClass, found: Features, settings: ExtractionSettings) -> Features:
    names = list(settings.only.get(group, ()))
    if unknown := [name for name in names if name not in found]:
        raise InputError(
            f"The class {group} has no feature called {listing(unknown)}. "
            f"Its features are {listing(found, most=len(found))}."
        )
    if not names:
        names = [name for name in found if name not in _ON_REQUEST]
        if group not in ("fractal", "shape3D"):
            # PyRadiomics' order, in which Mean follows MeanAbsoluteDeviation.
            names.sort(key=lambda name: name + "Feature")
    return {prefix + name: float(found[name]) for name in names}
