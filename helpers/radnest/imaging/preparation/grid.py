"""The grid that a scan is resampled to. Only small windows of it, around each region, are ever computed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.preparation.intensity import Scaling
from radnest.imaging.preparation.interpolation import SPLINE_REACH, interpolate
from radnest.imaging.preparation.patch import Patch, target_spacing
from radnest.protocol.measuring import Interpolator, PreparationSettings
from radnest.protocol.pyradiomics import ITK_INTERPOLATORS
from radnest.region import Box

_MOST_VOXELS = 150_000_000
# A point midway between two voxels takes the later one, however the file rounded its voxel size. These say,
# for each anchor of the grid, how near to midway counts as midway, in voxels.
_TIE_TOLERANCE = {"tumour": 1e-4, "scan": 1e-9}


@dataclass(frozen=True)
class ResamplingGrid:
    """A grid whose axes are parallel to the scan's, and whose voxels may have another size.

    A *box* is in the scan's voxels. A *window* is in this grid's voxels, counted from the anchor, so its
    ends may be negative.
    """

    scan_shape: np.ndarray
    scan_spacing: np.ndarray
    spacing: np.ndarray
    anchor: np.ndarray
    """The scan's voxel at whose lower corner this grid's voxel 0 begins."""
    tie_tolerance: float
    itk_scan: sitk.Image | None
    """The scan, if this grid must be exactly PyRadiomics'. ITK's own rounding then settles ties."""

    @classmethod
    def for_outline(
        cls, patch: Patch, box: Box, settings: PreparationSettings, itk_scan: sitk.Image | None
    ) -> Self:
        """Lay the grid for an outline with this bounding box in the patch.

        An axis along which the outline is one voxel thick is not resampled, as in PyRadiomics.
        """
        start, stop = _ends(box)
        spacing = np.where(stop - start == 1, patch.spacing, target_spacing(patch.spacing, settings))
        if np.allclose(patch.spacing, spacing):
            spacing = patch.spacing
        anchor = start
        if settings.grid_anchor == "scan":
            anchor = -np.array(patch.corner)
        return cls(
            scan_shape=np.array(patch.scan.shape),
            scan_spacing=patch.spacing,
            spacing=spacing,
            anchor=anchor,
            tie_tolerance=_TIE_TOLERANCE[settings.grid_anchor],
            itk_scan=itk_scan,
        )

    def window_around(self, box: Box, padding: np.ndarray | int | None) -> Box:
        """Give the window that covers a box, with padding, as far as the scan reaches.

        The padding is in this grid's voxels. With None, the window covers the whole scan.
        """
        start, stop = _ends(box) - self.anchor
        if self._resamples:
            start = np.floor((start - 0.5) * self._voxels_per_scan_voxel + self._slack)
            stop = np.ceil((stop - 0.5) * self._voxels_per_scan_voxel - self._slack) + 1

        scan_start = np.ceil(-self.anchor * self._voxels_per_scan_voxel - 0.5)
        scan_stop = np.ceil((self.scan_shape - self.anchor) * self._voxels_per_scan_voxel - self._slack)
        if padding is None:
            start = scan_start
            stop = scan_stop
        else:
            start = np.maximum(start - np.ceil(padding), scan_start)
            stop = np.minimum(stop + np.ceil(padding), scan_stop)

        if np.prod(stop - start) > _MOST_VOXELS:
            sides_mm = (stop - start) * self.spacing
            size = " × ".join(f"{side:,.0f}" for side in sides_mm[::-1])
            raise InputError(
                f"The region spans {size} mm, which is too much to resample this finely. Check that the "
                "scan's voxel size is in millimetres, or choose a larger preparation.spacing_mm."
            )
        return _box_between(start, stop)

    def affine_of(self, window: Box, scan_affine: np.ndarray) -> np.ndarray:
        """Give the affine that takes an x, y, z index of the window to a position, from that of the scan."""
        first_voxel = [positions[0] for positions in self._positions_in_scan(window)]
        to_index_in_scan = np.diag([*(self.spacing / self.scan_spacing)[::-1], 1])
        to_index_in_scan[:3, 3] = first_voxel[::-1]
        return scan_affine @ to_index_in_scan

    def resample_mask(self, mask: np.ndarray, window: Box) -> np.ndarray:
        """Give each voxel of the window the value of the nearest voxel of a mask on the scan's grid."""
        if self.itk_scan is not None and self._resamples:
            return self._resample_with_itk(mask.view(np.uint8), window, "nearest") > 0
        nearest_by_axis = []
        for positions, size in zip(self._positions_in_scan(window), mask.shape, strict=True):
            nearest = np.floor(positions + 0.5 + self.tie_tolerance).astype(int)
            nearest_by_axis.append(nearest.clip(0, size - 1))
        resampled = mask[np.ix_(*nearest_by_axis)] > 0
        self._blank_beyond_scan(resampled, window)
        return resampled

    def resample_image(
        self, scan: np.ndarray, scaling: Scaling, window: Box, interpolator: Interpolator
    ) -> np.ndarray:
        """Give the scaled intensities in the window.

        Intensities that are not scaled keep their stored type, as in PyRadiomics, so ITK resamples those.
        """
        is_scaled = scaling != Scaling()
        if not self._resamples:
            start, stop = _ends(window) + self.anchor
            crop = scan[_box_between(start, stop)]
            if is_scaled:
                return scaling.apply(crop)
            return np.array(crop, order="C")
        if not is_scaled:
            return self._resample_with_itk(scan, window, interpolator)
        if interpolator not in ("bspline", "linear"):
            return self._resample_with_itk(scaling.apply(scan), window, interpolator)
        return self._resample_crop(scan, scaling, window, cubic=interpolator == "bspline")

    @property
    def _voxels_per_scan_voxel(self) -> np.ndarray:
        return self.scan_spacing / self.spacing

    @property
    def _resamples(self) -> bool:
        return bool((self.spacing != self.scan_spacing).any())

    @property
    def _slack(self) -> float:
        """Give the allowance that keeps rounding from adding a plane to a window. PyRadiomics has none."""
        if self.itk_scan is not None:
            return 0.0
        return self.tie_tolerance

    def _positions_in_scan(self, window: Box) -> list[np.ndarray]:
        """Give, for each axis, the centres of the window's voxels, measured in the scan's voxels."""
        centre_of_voxel_0 = 0.5 * (self.spacing - self.scan_spacing) / self.scan_spacing + self.anchor
        positions = []
        for axis, side in enumerate(window):
            distances = np.arange(side.start, side.stop) / self._voxels_per_scan_voxel[axis]
            positions.append(centre_of_voxel_0[axis] + distances)
        return positions

    def _blank_beyond_scan(self, voxels: np.ndarray, window: Box) -> None:
        """Set those planes of the window to 0 whose centres lie past the end of the scan, as ITK does."""
        for axis, positions in enumerate(self._positions_in_scan(window)):
            is_beyond = positions + self.tie_tolerance >= self.scan_shape[axis] - 0.5
            np.moveaxis(voxels, axis, 0)[is_beyond] = 0

    def _resample_crop(self, scan: np.ndarray, scaling: Scaling, window: Box, cubic: bool) -> np.ndarray:
        """Scale and interpolate only that part of the scan which can affect the window."""
        reach = 1
        if cubic:
            reach = SPLINE_REACH
        crop = []
        positions_in_crop = []
        for positions in self._positions_in_scan(window):
            start = max(int(positions[0]) - reach, 0)
            stop = int(positions[-1]) + reach + 1
            crop.append(slice(start, stop))
            positions_in_crop.append(positions - start)
        image = interpolate(scaling.apply(scan[tuple(crop)]), positions_in_crop, cubic)
        self._blank_beyond_scan(image, window)
        return image

    def _resample_with_itk(self, voxels: np.ndarray, window: Box, interpolator: Interpolator) -> np.ndarray:
        source = sitk.GetImageFromArray(voxels)
        source.SetSpacing(self.scan_spacing[::-1].tolist())
        if self.itk_scan is not None:
            source.CopyInformation(self.itk_scan)
        # ITK takes the axes in x, y, z order.
        positions_by_axis = self._positions_in_scan(window)[::-1]
        first_voxel = [positions[0] for positions in positions_by_axis]
        resampled = sitk.Resample(
            source,
            size=[len(positions) for positions in positions_by_axis],
            interpolator=getattr(sitk, ITK_INTERPOLATORS[interpolator]),
            outputOrigin=source.TransformContinuousIndexToPhysicalPoint(first_voxel),
            outputSpacing=self.spacing[::-1].tolist(),
            outputDirection=source.GetDirection(),
        )
        return sitk.GetArrayFromImage(resampled)


def _ends(box: Box) -> np.ndarray:
    """Give a box as two rows: its starts and its stops."""
    return np.array([[side.start for side in box], [side.stop for side in box]])


def _box_between(starts: np.ndarray, stops: np.ndarray) -> Box:
    return tuple(slice(int(start), int(stop)) for start, stop in zip(starts, stops, strict=True))
