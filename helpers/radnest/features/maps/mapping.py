"""Working out one feature for the kernel of every voxel, as PyRadiomics' voxel-based extraction does."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from radnest.features.firstorder import HISTOGRAM_FORMULAS, INTENSITY_FORMULAS, Intensities
from radnest.features.formulas import Distribution, ratio
from radnest.features.glcm import GLCM_FORMULAS, Cooccurrences, weight_of_pairs
from radnest.features.levels import discretise
from radnest.features.maps import counting
from radnest.features.maps.counting import ListedThings
from radnest.features.maps.kernels import as_rows, batches_of_kernels, kernel_shape
from radnest.features.matrices import MatrixStack
from radnest.features.neighbours import Direction, directions_within
from radnest.features.ngtdm import NGTDM_FORMULAS
from radnest.features.rows import rows_by_length
from radnest.features.size_matrices import (
    GLDM_FORMULAS,
    GLRLM_FORMULAS,
    GLSZM_FORMULAS,
    SIZE_FORMULAS,
    weight_of_runs,
)
from radnest.protocol.measuring import ExtractionSettings

FEATURES_WITH_MAPS = {
    "firstorder": sorted([*INTENSITY_FORMULAS, *HISTOGRAM_FORMULAS]),
    "glcm": sorted(GLCM_FORMULAS),
    "glrlm": sorted(GLRLM_FORMULAS),
    "glszm": sorted(GLSZM_FORMULAS),
    "gldm": sorted(GLDM_FORMULAS),
    "ngtdm": sorted(NGTDM_FORMULAS),
}
"""The names of the features that have a map, by their class."""


@dataclass(frozen=True)
class MapRecipe:
    """This says which feature is mapped, and how."""

    feature_class: str
    feature: str
    kernel_radius: int
    spacing: tuple[float, ...]
    settings: ExtractionSettings

    @property
    def kernel_shape(self) -> tuple[int, ...]:
        """The kernel's sides in voxels."""
        return kernel_shape(self.kernel_radius, self.settings.slice_axis)

    def directions(self, distances: tuple[int, ...]) -> list[Direction]:
        """List the steps of these lengths that fit into a kernel, one of each opposite pair."""
        return directions_within(self.kernel_shape, distances, self.settings.slice_axis)


def values_of_kernels(
    image: np.ndarray, counted: np.ndarray, centres: np.ndarray, recipe: MapRecipe
) -> np.ndarray:
    """Give the feature for the kernel of each voxel of the mask `centres`, in the order of `image[centres]`.

    A kernel holds only the voxels of the mask `counted`, which must include the centres. Grey levels are
    those of all the counted voxels together. A value is NaN if its kernel holds nothing for it to count.
    """
    if recipe.feature_class == "firstorder" and recipe.feature in INTENSITY_FORMULAS:
        intensities = np.where(counted, image, np.inf)
        batches = batches_of_kernels(intensities, centres, recipe.kernel_shape, blank=np.inf)
        return np.concatenate([_of_intensities(batch, recipe) for batch in batches])

    counted_levels = discretise(image[counted], recipe.settings)
    level_range = (int(counted_levels.min()), int(counted_levels.max()))
    # Counting is fastest in the smallest signed type that holds the levels.
    levels = np.zeros(image.shape, np.min_scalar_type(-level_range[1] - 1))
    levels[counted] = counted_levels
    batches = batches_of_kernels(levels, centres, recipe.kernel_shape, blank=0)
    if recipe.feature_class == "glcm":
        return np.concatenate([_of_pairs(batch, recipe, level_range) for batch in batches])
    calculate = _CALCULATORS_FROM_LEVELS[recipe.feature_class]
    return np.concatenate([calculate(batch, recipe) for batch in batches])


def _of_intensities(batch: np.ndarray, recipe: MapRecipe) -> np.ndarray:
    """A voxel that does not count is infinitely bright here, so that sorting puts it last."""
    rising = np.sort(as_rows(batch), axis=1)
    voxel_counts = np.isfinite(batch).sum(axis=(0, 1, 2), dtype=np.int32)
    voxel_mm3 = float(np.prod(recipe.spacing))
    values = np.empty(len(rising))
    for kernels, voxel_count in rows_by_length(voxel_counts):
        sample = Intensities(rising[kernels, :voxel_count], voxel_mm3, recipe.settings.energy_shift)
        values[kernels] = INTENSITY_FORMULAS[recipe.feature](sample)
    return values


def _of_histograms(batch: np.ndarray, recipe: MapRecipe) -> np.ndarray:
    is_counted = as_rows(batch > 0)
    histograms = Distribution(as_rows(batch), is_counted / is_counted.sum(axis=1, keepdims=True))
    return HISTOGRAM_FORMULAS[recipe.feature](histograms)


def _of_pairs(batch: np.ndarray, recipe: MapRecipe, level_range: tuple[int, int]) -> np.ndarray:
    settings = recipe.settings
    lowest, highest = level_range

    def formula(stack: MatrixStack) -> np.ndarray:
        pairs = Cooccurrences(stack, highest, lowest == highest, settings.symmetric_glcm)
        return GLCM_FORMULAS[recipe.feature](pairs)

    directions = recipe.directions(settings.distances)
    lists: Iterable[ListedThings]
    lists = (counting.list_pairs(batch, direction, settings.symmetric_glcm) for direction in directions)
    if settings.direction_weights:
        lists = _merged(lists, [weight_of_pairs(one, recipe.spacing, settings) for one in directions])
    return _mean_over_directions(formula, lists, batch.shape[-1])


def _of_runs(batch: np.ndarray, recipe: MapRecipe) -> np.ndarray:
    directions = recipe.directions(distances=(1,))
    lists: Iterable[ListedThings] = (counting.list_runs(batch, direction) for direction in directions)
    if recipe.settings.direction_weights:
        lists = _merged(lists, [weight_of_runs(one, recipe.spacing, recipe.settings) for one in directions])
    return _mean_over_directions(SIZE_FORMULAS[GLRLM_FORMULAS[recipe.feature]], lists, batch.shape[-1])


def _of_zones(batch: np.ndarray, recipe: MapRecipe) -> np.ndarray:
    zones = counting.list_zones(batch, recipe.directions(distances=(1,)))
    return SIZE_FORMULAS[GLSZM_FORMULAS[recipe.feature]](MatrixStack(*zones))


def _of_dependences(batch: np.ndarray, recipe: MapRecipe) -> np.ndarray:
    directions = recipe.directions(recipe.settings.distances)
    voxels = counting.list_dependences(batch, directions, recipe.settings.dependence_tolerance)
    return SIZE_FORMULAS[GLDM_FORMULAS[recipe.feature]](MatrixStack(*voxels))


def _of_tone_differences(batch: np.ndarray, recipe: MapRecipe) -> np.ndarray:
    values = np.empty(batch.shape[-1])
    for kernels, tones in counting.tone_differences(batch, recipe.directions(recipe.settings.distances)):
        values[kernels] = NGTDM_FORMULAS[recipe.feature](tones)
    return values


_CALCULATORS_FROM_LEVELS = {
    "firstorder": _of_histograms,
    "glrlm": _of_runs,
    "glszm": _of_zones,
    "gldm": _of_dependences,
    "ngtdm": _of_tone_differences,
}


def _merged(lists: Iterable[ListedThings], weights: list[float]) -> Iterator[ListedThings]:
    """Yield the directions' lists as one, in which each direction's counts are multiplied by its weight."""
    weighted = []
    for things, weight in zip(lists, weights, strict=True):
        weighted.append(things._replace(counts=things.counts * weight))
    if weighted:
        i, j, counts = zip(*weighted, strict=True)
        yield ListedThings(np.hstack(i), np.hstack(j), np.hstack(counts))


def _mean_over_directions(
    formula: Callable[[MatrixStack], np.ndarray], lists: Iterable[ListedThings], kernel_count: int
) -> np.ndarray:
    """Give each kernel's mean over those directions in which its matrix is not empty, or NaN if all are."""
    totals = np.zeros(kernel_count)
    direction_counts = np.zeros(kernel_count)
    for things in lists:
        stack = MatrixStack(*things)
        is_filled = stack.total > 0
        totals += np.where(is_filled, formula(stack), 0)
        direction_counts += is_filled
    return ratio(totals, direction_counts, if_undefined=np.nan)
