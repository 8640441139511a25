"""From a prepared scan to the map of one feature: find its region, filter the image, and map the feature."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, listing
from radnest.features.filters import filtered_images
from radnest.features.maps.kernels import kernel_shape
from radnest.features.maps.mapping import MapRecipe, values_of_kernels
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.preparation.steps import regions_of_patch
from radnest.imaging.threads import one_thread
from radnest.imaging.volumes.grids import affine_of_box, make_image, transform_points
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.scan import settings_for_region
from radnest.protocol.maps import MapSettings
from radnest.protocol.measuring import ExtractionSettings
from radnest.protocol.whole import Protocol
from radnest.region import WORDS, Box, Region, bounding_box, moved, whole, widened

_TIE_MARGIN_VOXELS = 1e-4


@dataclass(frozen=True)
class RegionMap:
    """A feature's values in a box of a region's grid, which is the region with a margin of one radius."""

    values: np.ndarray
    box: Box
    kernel_shape: tuple[int, ...]
    """The kernel's sides in voxels, in z, y, x order."""

    def as_image(self, affine_of_region: np.ndarray) -> sitk.Image:
        """Give the map as an image that lies where the region does."""
        return make_image(self.values, affine_of_box(affine_of_region, self.box))


def region_of(feature: LocalFeature, prepared: Prepared) -> Region:
    """Give the region in which a feature is measured."""
    if feature.region not in prepared.regions:
        raise InputError(f"The protocol does not measure {WORDS[feature.region]} (preparation.regions).")
    return prepared.regions[feature.region]


def image_of(feature: LocalFeature, region: Region, protocol: Protocol, box: Box) -> np.ndarray:
    """Give a box of the filtered image from which a feature is taken. `protocol` is its sequence's."""
    settings = _extraction_settings(feature, protocol)
    if feature.sigma_mm == 0:
        raise InputError(f"{feature.image} names a Laplacian of Gaussian of no width.")
    if feature.sigma_mm:
        settings = settings.model_copy(update={"log_sigmas_mm": (feature.sigma_mm,)})

    names = []
    with one_thread():
        for name, image in filtered_images(region, feature.filter_name, settings, box):
            # The one Laplacian that is made is the right one, whether its width is spelt 3 or 3-0.
            if name == feature.image or feature.sigma_mm:
                return image
            names.append(name)
    raise InputError(
        f"These settings make no image called {feature.image}. The filter {feature.filter_name} gives "
        f"{listing(names, most=len(names))}."
    )


def map_region(
    feature: LocalFeature,
    region: Region,
    protocol: Protocol,
    settings: MapSettings,
    centres: np.ndarray | None = None,
) -> RegionMap:
    """Map a feature over a region, or only over `centres`, which is a part of the region's mask.

    A voxel has the same value either way, since its kernel and the grey levels come from the whole region.
    """
    if centres is None:
        centres = region.mask
    box = widened(bounding_box(region.mask), settings.kernel_radius, region.mask.shape)
    image = image_of(feature, region, protocol, box)
    counted = region.mask[box]
    if not settings.is_kernel_masked:
        counted = np.ones(image.shape, bool)

    extraction = _extraction_settings(feature, protocol)
    recipe = MapRecipe(
        feature.feature_class, feature.feature, settings.kernel_radius, region.spacing, extraction
    )
    values = np.full(image.shape, settings.outside_value)
    values[centres[box]] = values_of_kernels(image, counted, centres[box], recipe)
    return RegionMap(values, box, recipe.kernel_shape)


@dataclass(frozen=True)
class MappableScan:
    """A study's prepared scan, ready for one feature's map with the usual kernel."""

    feature: LocalFeature
    region: Region
    patch: Patch
    """The scan around the tumour, on its own grid, which the map is shown over."""
    protocol: Protocol
    region_affine: np.ndarray
    patch_affine: np.ndarray

    @classmethod
    def of(cls, feature: LocalFeature, prepared: Prepared, protocol: Protocol) -> Self:
        """Pick out the feature's region. One stored without a position is placed within its patch."""
        region = region_of(feature, prepared)
        patch = prepared.patch
        if region.affine is not None and patch.affine is not None:
            return cls(feature, region, patch, protocol, region.affine, patch.affine)

        patch_affine = np.diag([*patch.spacing[::-1], 1])
        with one_thread():
            again = regions_of_patch(replace(patch, affine=patch_affine), protocol.preparation)[
                feature.region
            ]
        assert again.affine is not None  # It was cut from a patch that has one.
        # The stored region and the one that was cut again may have different margins around the same mask.
        sides = zip(bounding_box(again.mask), bounding_box(region.mask), strict=True)
        shift = [new.start - stored.start for new, stored in sides]
        region_affine = affine_of_box(again.affine, moved(whole(region.mask), shift))
        return cls(feature, region, patch, protocol, region_affine, patch_affine)

    @property
    def kernel_voxels(self) -> tuple[int, ...]:
        """The kernel's sides in voxels, along x, y and z."""
        settings = _extraction_settings(self.feature, self.protocol)
        return kernel_shape(MapSettings().kernel_radius, settings.slice_axis)[::-1]

    @property
    def kernel_mm(self) -> tuple[float, ...]:
        """The same in millimetres."""
        return tuple(np.multiply(self.kernel_voxels, self.region.spacing[::-1]).tolist())

    def whole_map(self) -> sitk.Image:
        """Give the map of the whole region, which is NaN outside it."""
        return map_region(self.feature, self.region, self.protocol, MapSettings()).as_image(
            self.region_affine
        )

    def map_within(self, box: Box) -> np.ndarray:
        """Give the map's value at each voxel in a box of the patch. No other value is computed."""
        indices_in_patch = np.mgrid[box].reshape(3, -1).T
        to_region = np.linalg.inv(self.region_affine) @ self.patch_affine
        places = transform_points(indices_in_patch[:, ::-1], to_region)[:, ::-1]
        # A place midway between two voxels takes the later one, whatever rounding has done to it.
        nearest = np.floor(places + 0.5 + _TIE_MARGIN_VOXELS).astype(int)
        is_inside = ((nearest >= 0) & (nearest < self.region.mask.shape)).all(axis=1)
        is_inside[is_inside] = self.region.mask[tuple(nearest[is_inside].T)]

        values = np.full(len(nearest), np.nan)
        if is_inside.any():
            centres = np.zeros_like(self.region.mask)
            centres[tuple(nearest[is_inside].T)] = True
            mapped = map_region(self.feature, self.region, self.protocol, MapSettings(), centres)
            indices_in_map = nearest[is_inside] - [side.start for side in mapped.box]
            values[is_inside] = mapped.values[tuple(indices_in_map.T)]
        return values.reshape(self.patch.tumour[box].shape)

    def place_of_measured_slice(self) -> tuple[int, int]:
        """For the region `2d`, give the axis of the patch that runs across it, and its index along that."""
        to_patch = np.linalg.inv(self.patch_affine) @ self.region_affine
        axis = int(np.abs(to_patch[:3, 2])[::-1].argmax())
        one_voxel = np.argwhere(self.region.mask)[0]
        return axis, round(transform_points(one_voxel[::-1], to_patch)[::-1][axis])


def _extraction_settings(feature: LocalFeature, protocol: Protocol) -> ExtractionSettings:
    return settings_for_region(feature.region, protocol).for_filter(feature.filter_name)
