"""These jobs lay the map of a leading feature on the grid of the viewer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from radnest.app.viewer.scene import Crop
from radnest.errors import InputError
from radnest.imaging.preparation.orientation import Orientation
from radnest.imaging.volumes import grids
from radnest.study.parallel import Workers
from radnest.study.study import Study

_SHOWN_PERCENTILES = [2, 98]
_HIGHEST_LEVEL = 255


@dataclass(frozen=True)
class MappedFeature:
    """This is a leading feature that has a map."""

    readable_name: str
    label: str
    """The sequence that it is measured on."""


@dataclass(frozen=True)
class SceneGrid:
    """This is all that is needed of a scene to lay a map on it."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    outline: Crop
    affine: np.ndarray | None
    """This is None for a prepared image, which has no position."""


@dataclass(frozen=True)
class ShownMap:
    """This is a map in levels from 1 to 255, with the values that those stand for."""

    levels: Crop
    low: float
    high: float
    kernel_mm: tuple[float, ...]


def features_to_map(workers: Workers, folder: Path) -> dict[str, MappedFeature]:
    """Give the study's leading features that have a map, by their technical names."""
    from radnest.measuring.local_features import LocalFeature
    from radnest.study.feature_maps import mappable_features

    names = mappable_features(Study(folder, workers))
    return {name: MappedFeature(words, LocalFeature.named(name).label) for name, words in names.items()}


def map_for_viewer(workers: Workers, folder: Path, patient: str, feature: str, grid: SceneGrid) -> ShownMap:
    """Map a feature in one patient. Each voxel of the scene takes the value of the nearest in the map."""
    from radnest.study.feature_maps import map_of

    study = Study(folder, workers)
    found = map_of(study, patient, feature)
    values = sitk.GetArrayFromImage(found.image)
    is_known = np.isfinite(values)
    if not is_known.any():
        raise InputError("This feature has no value anywhere in this tumour.")
    low, high = np.percentile(values[is_known], _SHOWN_PERCENTILES).tolist()
    levels = np.zeros(values.shape, np.uint8)
    levels[is_known] = np.rint(np.interp(values[is_known], [low, high], [1, _HIGHEST_LEVEL]))

    affine = grid.affine
    if affine is not None and not found.is_placed and study.protocol.scans.lesions != "together":
        raise InputError("An earlier release prepared this lesion, and did not note where it lies.")
    if affine is None or not found.is_placed:
        affine = _affine_by_centre(found.image, found.outline_centre_mm, grid)
    on_grid = np.zeros(grid.shape, np.uint8)
    grids.resample_into(on_grid, levels, np.linalg.inv(affine) @ grids.affine_of(found.image))
    return ShownMap(Crop.of(on_grid), low, high, found.kernel_mm)


def _affine_by_centre(image: sitk.Image, outline_centre_mm: np.ndarray, grid: SceneGrid) -> np.ndarray:
    """Place the scene along the map's axes, so that the centres of their outlines coincide."""
    affine = Orientation.to_lps(image).affine(image)
    axes = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0) * grid.spacing[::-1]
    affine[:3, :3] = axes
    affine[:3, 3] = outline_centre_mm - axes @ grid.outline.centre[::-1]
    return affine
