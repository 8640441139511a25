"""The grid that a scan is resampled to, of which only small windows are ever computed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.preparation.intensity import Scaling
from radnest.imaging.preparation.interpolation import SPLINE_REACH, interpolate
from radnest.protocol.measuring import Interpolator, PreparationSettings
from radnest.protocol.pyradiomics import ITK_INTERPOLATORS
from radnest.region import Box

_MOST_VOXELS = 150_000_000
# A point midway between two voxels takes the later one, however the file rounded its voxel size.
_TIE = {"tumour": 1e-4, "scan": 1e-9}


@dataclass(frozen=True)
class ResamplingGrid:
    """Everything is in z, y, x order. A window is a box of this grid's voxels, counted from the anchor."""

    scan_shape: np.ndarray
    scan_spacing: np.ndarray
    spacing: np.ndarray
    anchor: np.ndarray
    """The scan's voxel at whose lower corner the grid's voxel 0 begins."""
    tie: float
    geometry: sitk.Image | None
    """The scan, where the grid is exactly PyRadiomics': ITK's own rounding then settles ties."""

    @classmethod
    def for_outline(
        cls, box: Box, shape: tuple[int, ...], spacing: np.ndarray, settings: PreparationSettings,
        geometry: sitk.Image | None, corner: tuple[int, ...],
    ) -> Self:  # fmt: skip
        """An axis along which the outline is one voxel thick is not resampled.

        The array of this `shape` begins at `corner` in the scan.
        """
        start, stop = _ends(box)
        wanted = np.array((settings.spacing_mm or (0, 0, 0))[::-1], float)
        wanted = np.where((wanted == 0) | (stop - start == 1), spacing, wanted)
        return cls(
            scan_shape=np.array(shape),
            scan_spacing=spacing,
            spacing=spacing if np.allclose(spacing, wanted) else wanted,
            anchor=start if settings.grid_anchor == "tumour" else -np.array(corner),
            tie=_TIE[settings.grid_anchor],
            geometry=geometry,
        )

    def window_around(self, box: Box, padding: np.ndarray | int | None) -> Box:
        """The window over a box of the scan's voxels, with padding in the grid's voxels."""
        start, stop = _ends(box) - self.anchor
        if self._resamples:
            start = np.floor((start - 0.5) * self._ratio + self._slack)
            stop = np.ceil((stop - 0.5) * self._ratio - self._slack) + 1
        return self.padded(tuple(map(slice, start, stop)), padding)

    def padded(self, window: Box, padding: np.ndarray | int | None) -> Box:
        """The window with padding, as far as the scan reaches. None: all of the scan."""
        start, stop = _ends(window)
        reach = np.inf if padding is None else np.ceil(padding)
        first = np.ceil(-self.anchor * self._ratio - 0.5)
        end = np.ceil((self.scan_shape - self.anchor) * self._ratio - self._slack)
        start, stop = np.maximum(start - reach, first), np.minimum(stop + reach, end)
        if np.prod(stop - start) > _MOST_VOXELS:
            size = " × ".join(f"{side:,.0f}" for side in ((stop - start) * self.spacing)[::-1])
            raise InputError(
                f"The region spans {size} mm, which is too much to resample this finely. Check that the "
                "scan's voxel size is in millimetres, or choose a larger preparation.spacing_mm."
            )
        return tuple(slice(int(low), int(high)) for low, high in zip(start, stop, strict=True))

    def mask(self, mask: np.ndarray, window: Box) -> np.ndarray:
        """The nearest voxel of a mask on the scan's grid."""
        if self.geometry is not None and self._resamples:
            return self._by_itk(mask.view(np.uint8), window, "nearest") > 0
        nearest = [np.floor(where + 0.5 + self.tie).astype(int) for where in self._positions(window)]
        near = [index.clip(0, size - 1) for index, size in zip(nearest, mask.shape, strict=True)]
        return self._zero_outside(mask[np.ix_(*near)] > 0, window)

    def image(
        self, scan: np.ndarray, scaling: Scaling, window: Box, interpolator: Interpolator
    ) -> np.ndarray:
        """Intensities that are not scaled keep their stored type, as in PyRadiomics."""
        scaled = scaling != Scaling()
        if not self._resamples:
            crop = scan[tuple(map(slice, *(_ends(window) + self.anchor)))]
            return scaling(crop) if scaled else np.array(crop, order="C")
        if not scaled or interpolator not in ("bspline", "linear"):
            return self._by_itk(scaling(scan) if scaled else scan, window, interpolator)
        positions = self._positions(window)
        reach = SPLINE_REACH if interpolator == "bspline" else 1
        box = tuple(slice(max(int(at[0]) - reach, 0), int(at[-1]) + reach + 1) for at in positions)
        in_box = [at - side.start for at, side in zip(positions, box, strict=True)]
        image = interpolate(scaling(scan[box]), in_box, cubic=interpolator == "bspline")
        return self._zero_outside(image, window)

    @property
    def _ratio(self) -> np.ndarray:
        return self.scan_spacing / self.spacing

    @property
    def _resamples(self) -> bool:
        return bool((self.spacing != self.scan_spacing).any())

    @property
    def _slack(self) -> float:
        return self.tie if self.geometry is None else 0.0

    def _positions(self, window: Box) -> list[np.ndarray]:
        """The centres of the window's voxels, in the scan's voxels."""
        first = 0.5 * (self.spacing - self.scan_spacing) / self.scan_spacing + self.anchor
        return [
            first[axis] + np.arange(side.start, side.stop) / self._ratio[axis]
            for axis, side in enumerate(window)
        ]

    def _zero_outside(self, voxels: np.ndarray, window: Box) -> np.ndarray:
        for axis, where in enumerate(self._positions(window)):
            np.moveaxis(voxels, axis, 0)[where + self.tie >= self.scan_shape[axis] - 0.5] = 0
        return voxels

    def _by_itk(self, voxels: np.ndarray, window: Box, interpolator: Interpolator) -> np.ndarray:
        source = sitk.GetImageFromArray(voxels)
        source.SetSpacing(self.scan_spacing[::-1].tolist())
        if self.geometry is not None:
            source.CopyInformation(self.geometry)
        positions = self._positions(window)[::-1]
        resampled = sitk.Resample(
            source,
            size=[len(where) for where in positions],
            interpolator=getattr(sitk, ITK_INTERPOLATORS[interpolator]),
            outputOrigin=source.TransformContinuousIndexToPhysicalPoint([where[0] for where in positions]),
            outputSpacing=self.spacing[::-1].tolist(),
            outputDirection=source.GetDirection(),
        )
        return sitk.GetArrayFromImage(resampled)


def _ends(box: Box) -> np.ndarray:
    return np.array([[side.start for side in box], [side.stop for side in box]])
