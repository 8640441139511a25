"""Cutting the tumour, its rim, its edge and its largest slice out of a scan."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, counted
from radnest.imaging.preparation.grid import ResamplingGrid
from radnest.imaging.preparation.intensity import Scaling
from radnest.imaging.preparation.shells import band
from radnest.protocol.measuring import PreparationSettings, RegionName
from radnest.region import WORDS, Box, Region, bounding_box, moved, widened

_THICK_SLICE_RATIO = 1.5


@dataclass(frozen=True)
class Cutter:
    """Masks are given on the scan's grid, and all arrays in one orientation."""

    scan: np.ndarray
    spacing: np.ndarray
    scaling: Scaling
    settings: PreparationSettings
    geometry: sitk.Image | None
    corner: tuple[int, ...]

    def outlined(self, name: RegionName, mask: np.ndarray, box: Box) -> Region:
        """A region that was drawn; `box` is its bounding box."""
        fewest_axes = min(self.settings.min_dimensions, 2 if name == "2d" else 3)
        _require_size(mask[box], WORDS[name].capitalize(), fewest_axes + 1, fewest_axes)
        grid = self._grid(box)
        window = grid.window_around(box, self.settings.padding)
        return self._region(name, grid, window, grid.mask(mask, window), fewest_axes)

    def shell(
        self, name: RegionName, tumour: np.ndarray, box: Box, inside_mm: float, outside_mm: float,
        allowed: np.ndarray | None,
    ) -> Region:  # fmt: skip
        """Grown on the resampled grid, so thick slices do not coarsen it. Outside, it keeps to `allowed`."""
        grid = self._grid(box)
        padding = self.settings.padding
        window = grid.window_around(box, None if padding is None else outside_mm / grid.spacing + padding + 1)
        inner = grid.mask(tumour, window)
        mask = band(inner, grid.spacing, inside_mm, outside_mm)
        if allowed is not None:
            mask &= inner | grid.mask(allowed, window)
        if mask.any() and padding is not None:
            tight = widened(bounding_box(mask), padding, mask.shape)
            mask, window = mask[tight], moved(tight, [side.start for side in window])
        return self._region(name, grid, window, mask, self.settings.min_dimensions)

    def largest_slice(self, tumour: np.ndarray, box: Box) -> Region:
        """In the plane of thick slices, else the axial one. The slice axis comes first in the result."""
        thick = self.spacing.max() > _THICK_SLICE_RATIO * np.median(self.spacing)
        axis = int(self.spacing.argmax()) if thick else 0
        areas = np.count_nonzero(np.moveaxis(tumour[box], axis, 0), axis=(1, 2))
        largest = np.flatnonzero(areas == areas.max())
        index = box[axis].start + int(largest[len(largest) // 2])
        plane = (*box[:axis], slice(index, index + 1), *box[axis + 1 :])
        mask = np.zeros(tumour.shape, np.uint8)
        mask[plane] = tumour[plane]
        region = self.outlined("2d", mask, bounding_box(mask))
        order = [axis, *(other for other in range(3) if other != axis)]
        image, mask, outline = (
            np.ascontiguousarray(array.transpose(order))
            for array in (region.image, region.mask, region.outline)
        )
        return Region(image, mask, outline, tuple(region.spacing[old] for old in order))

    def _grid(self, box: Box) -> ResamplingGrid:
        return ResamplingGrid.for_outline(
            box, self.scan.shape, self.spacing, self.settings, self.geometry, self.corner
        )

    def _region(
        self, name: RegionName, grid: ResamplingGrid, window: Box, outline: np.ndarray, fewest_axes: int
    ) -> Region:
        settings = self.settings
        _require_size(outline, f"After resampling, {WORDS[name]}", settings.min_voxels, fewest_axes)
        image = grid.image(self.scan, self.scaling, window, settings.interpolator)
        if not np.isfinite(image).all():
            raise InputError(
                f"The scan holds voxels that are not numbers in or near {WORDS[name]}. "
                "Export it again from the original."
            )
        mask = outline
        if settings.keep_range:
            mask = outline & _in_range(image, image[outline], settings)
            _require_size(
                mask, f"Within preparation.keep_range, {WORDS[name]}", settings.min_voxels, fewest_axes
            )
            outline = mask if settings.keep_range_for_shape else _trimmed(outline, bounding_box(mask))
        return Region(image, mask, outline, tuple(grid.spacing.tolist()))


def _trimmed(outline: np.ndarray, box: Box) -> np.ndarray:
    """PyRadiomics measures the shape of only that part of an outline which lies in the kept voxels' box."""
    inside = np.zeros_like(outline)
    inside[box] = outline[box]
    return inside


def _in_range(image: np.ndarray, values: np.ndarray, settings: PreparationSettings) -> np.ndarray:
    limits = np.sort(settings.keep_range)
    if settings.keep_range_unit == "relative":
        limits = limits * values.max()
    elif settings.keep_range_unit == "sigma":
        limits = values.mean() + limits * values.std()
    return (image >= limits[0]) & (image <= (limits[1] if len(limits) == 2 else np.inf))


def _require_size(mask: np.ndarray, subject: str, fewest_voxels: int, fewest_axes: int) -> None:
    voxels = int(np.count_nonzero(mask))
    if voxels < fewest_voxels:
        raise InputError(
            f"{subject} has {counted(voxels, 'voxel')}, too few to measure. "
            "Check the outline, or leave this patient out."
        )
    axes = sum(side.stop - side.start > 1 for side in bounding_box(mask))
    if axes < fewest_axes:
        place = "on one slice" if axes == 2 else "in one line"
        raise InputError(
            f"{subject} has {counted(voxels, 'voxel')}, all {place}, but the protocol measures in "
            f"{fewest_axes}D. Outline the whole tumour, or leave this patient out."
        )
