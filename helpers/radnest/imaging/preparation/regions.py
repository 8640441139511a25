"""Cutting the regions that are measured out of a scan: the tumour, its rim, its edge, its largest slice."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, counted
from radnest.imaging.preparation.grid import ResamplingGrid
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.shells import band_around_border
from radnest.protocol.measuring import PreparationSettings, RegionName
from radnest.region import WORDS, Box, Region, bounding_box, moved, widened

# Slices are thick if a voxel's longest side is more than this many times its middle one.
_THICK_SLICE_RATIO = 1.5
_AXIAL = 0


def cut_regions(
    patch: Patch, tumour_box: Box, settings: PreparationSettings, itk_scan: sitk.Image | None = None
) -> dict[str, Region]:
    """Give each region that the settings name, scaled and resampled. One too small to measure is refused.

    `itk_scan` is given only if the resampling must be exactly PyRadiomics'.
    """
    cutter = _RegionCutter(patch, tumour_box, settings, itk_scan)
    return {name: cutter.cut(name) for name in settings.regions}


def box_of_outline(mask: np.ndarray, description: str) -> Box:
    """Give the bounding box of a drawn mask. An empty one is refused, under this description."""
    try:
        return bounding_box(mask)
    except IndexError:
        raise InputError(f"The {description} has 0 voxels on the scan. Export it again.") from None


@dataclass(frozen=True)
class _RegionCutter:
    """What all the regions of one scan are cut from."""

    patch: Patch
    tumour_box: Box
    settings: PreparationSettings
    itk_scan: sitk.Image | None

    def cut(self, name: RegionName) -> Region:
        """Give the region of this name."""
        if name == "tumour":
            return self._drawn_region(name, self.patch.tumour, self.tumour_box)
        if name == "2d":
            return self._largest_slice()
        if name == "edge":
            return self._grown_region(name, self.settings.edge_inside_mm, self.settings.edge_outside_mm)
        if self.patch.rim is not None:
            return self._drawn_region(name, self.patch.rim, box_of_outline(self.patch.rim, "edited rim"))
        return self._grown_region(name, inside_mm=0, outside_mm=self.settings.rim_mm)

    def _drawn_region(self, name: RegionName, mask: np.ndarray, box: Box) -> Region:
        """Resample a mask that lies on the scan's grid, and has this bounding box."""
        fewest_axes = self.settings.min_dimensions
        if name == "2d":
            fewest_axes = min(fewest_axes, 2)
        _require_size(mask[box], WORDS[name].capitalize(), fewest_axes + 1, fewest_axes)
        grid = ResamplingGrid.for_outline(self.patch, box, self.settings, self.itk_scan)
        window = grid.window_around(box, self.settings.padding)
        return self._with_intensities(name, grid, window, grid.resample_mask(mask, window), fewest_axes)

    def _grown_region(self, name: RegionName, inside_mm: float, outside_mm: float) -> Region:
        """Grow a band around the tumour's border. Outside the tumour, it keeps within any brain mask.

        It is grown on the resampled grid, so that thick slices do not make it coarse.
        """
        grid = ResamplingGrid.for_outline(self.patch, self.tumour_box, self.settings, self.itk_scan)
        padding = self.settings.padding
        room_to_grow = None
        if padding is not None:
            room_to_grow = outside_mm / grid.spacing + padding + 1
        window = grid.window_around(self.tumour_box, room_to_grow)

        tumour = grid.resample_mask(self.patch.tumour, window)
        band = band_around_border(tumour, grid.spacing, inside_mm, outside_mm)
        if self.patch.brain is not None:
            band &= tumour | grid.resample_mask(self.patch.brain, window)

        # Now that the band is known, the window shrinks to the band and its padding.
        if band.any() and padding is not None:
            needed = widened(bounding_box(band), padding, band.shape)
            band = band[needed]
            window = moved(needed, [side.start for side in window])
        return self._with_intensities(name, grid, window, band, self.settings.min_dimensions)

    def _largest_slice(self) -> Region:
        """Give the tumour's largest slice, with the axis across the slice first.

        It lies in the plane of the scan's slices if those are thick, and is axial otherwise. Of equally
        large slices, the middle one is taken.
        """
        tumour = self.patch.tumour
        spacing = self.patch.spacing
        axis = _AXIAL
        if spacing.max() > _THICK_SLICE_RATIO * np.median(spacing):
            axis = int(spacing.argmax())

        areas = np.count_nonzero(np.moveaxis(tumour[self.tumour_box], axis, 0), axis=(1, 2))
        largest = np.flatnonzero(areas == areas.max())
        index = self.tumour_box[axis].start + int(largest[len(largest) // 2])
        slice_box = list(self.tumour_box)
        slice_box[axis] = slice(index, index + 1)
        mask = np.zeros(tumour.shape, np.uint8)
        mask[tuple(slice_box)] = tumour[tuple(slice_box)]
        region = self._drawn_region("2d", mask, bounding_box(mask))

        other_axes = [other for other in range(3) if other != axis]
        order = [axis, *other_axes]
        affine = None
        if region.affine is not None:
            # An affine's columns are in x, y, z order, which is the opposite of an array's axes.
            columns = [2 - old_axis for old_axis in reversed(order)]
            affine = region.affine[:, [*columns, 3]]
        return Region(
            image=np.ascontiguousarray(region.image.transpose(order)),
            mask=np.ascontiguousarray(region.mask.transpose(order)),
            outline=np.ascontiguousarray(region.outline.transpose(order)),
            spacing=tuple(region.spacing[old_axis] for old_axis in order),
            affine=affine,
        )

    def _with_intensities(
        self, name: RegionName, grid: ResamplingGrid, window: Box, outline: np.ndarray, fewest_axes: int
    ) -> Region:
        """Make a region from a resampled outline: resample the image, and apply any range of intensities."""
        settings = self.settings
        spacing = tuple(grid.spacing.tolist())
        _require_size(outline, f"After resampling, {WORDS[name]}", settings.min_voxels, fewest_axes)
        image = grid.resample_image(self.patch.scan, self.patch.scaling, window, settings.interpolator)
        if not np.isfinite(image).all():
            raise InputError(
                f"The scan holds voxels that are not numbers in or near {WORDS[name]}. "
                "Export it again from the original."
            )
        affine = None
        if self.patch.affine is not None:
            affine = grid.affine_of(window, self.patch.affine)
        if not settings.keep_range:
            return Region(image, outline, outline, spacing, affine)

        kept = outline & _is_in_kept_range(image, image[outline], settings)
        _require_size(kept, f"Within preparation.keep_range, {WORDS[name]}", settings.min_voxels, fewest_axes)
        if settings.keep_range_for_shape:
            return Region(image, kept, kept, spacing, affine)
        # PyRadiomics measures the shape of only that part of an outline which lies in the kept voxels' box.
        kept_box = bounding_box(kept)
        trimmed_outline = np.zeros_like(outline)
        trimmed_outline[kept_box] = outline[kept_box]
        return Region(image, kept, trimmed_outline, spacing, affine)


def _is_in_kept_range(image: np.ndarray, in_outline: np.ndarray, settings: PreparationSettings) -> np.ndarray:
    """Say which voxels lie in `keep_range`, which may be relative to the intensities in the outline."""
    limits = np.sort(settings.keep_range)
    if settings.keep_range_unit == "relative":
        limits = limits * in_outline.max()
    elif settings.keep_range_unit == "sigma":
        limits = in_outline.mean() + limits * in_outline.std()
    is_kept = image >= limits[0]
    if len(limits) == 2:
        is_kept &= image <= limits[1]
    return is_kept


def _require_size(mask: np.ndarray, subject: str, fewest_voxels: int, fewest_axes: int) -> None:
    """Refuse a mask with too few voxels, or that extends along too few axes. `subject` opens the message."""
    voxel_count = int(np.count_nonzero(mask))
    if voxel_count < fewest_voxels:
        raise InputError(
            f"{subject} has {counted(voxel_count, 'voxel')}, too few to measure. "
            "Check the outline, or leave this patient out."
        )
    axis_count = sum(side.stop - side.start > 1 for side in bounding_box(mask))
    if axis_count < fewest_axes:
        place = "in one line"
        if axis_count == 2:
            place = "on one slice"
        raise InputError(
            f"{subject} has {counted(voxel_count, 'voxel')}, all {place}, but this study measures in "
            f"{fewest_axes}D. Outline the whole tumour, or leave this patient out."
        )
