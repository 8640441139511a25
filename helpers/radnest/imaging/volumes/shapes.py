"""This module sees to it that a file gives one grey value for each voxel of three axes."""

import math

import SimpleITK as sitk

from radnest.errors import InputError


def check_one_grey_volume(size: tuple[int, ...], values_per_voxel: int, name: str) -> None:
    """Refuse a file that has several values in each voxel, or several volumes."""
    if values_per_voxel > 1:
        raise InputError(
            f"{name} holds {values_per_voxel} values a voxel, as a colour (RGB) picture or a series of "
            "volumes does. Export one volume in its original grey values."
        )
    volumes = math.prod(size[3:])
    if volumes > 1:
        raise InputError(
            f"{name} has a fourth axis with {volumes} volumes, such as time points or echoes. "
            "Export the one to be measured as a file of its own."
        )


def with_three_axes(image: sitk.Image) -> sitk.Image:
    """Make a single slice of a two-dimensional image, or drop the axes of length 1 after the third."""
    extra_axes = image.GetDimension() - 3
    if extra_axes < 0:
        return sitk.JoinSeries([image])
    if extra_axes == 0:
        return image
    first_volume = (slice(None),) * 3 + (0,) * extra_axes
    return image[first_volume]
