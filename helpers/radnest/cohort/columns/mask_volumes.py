"""This module sets the volume of each outline beside the volume that the sheet gives."""

import numpy as np
import pandas as pd

from radnest.cohort.columns.derived import SIZE_CLASS, VOLUME, size_class
from radnest.cohort.columns.recipe import Recipe
from radnest.lesion import TOLERATED_VOLUME_RATIO

_RATIO_THAT_SUGGESTS_MM3 = 300


def with_mask_volumes(
    predictors: pd.DataFrame, volumes_cm3: pd.Series, recipe: Recipe
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Fill missing volumes and size classes from the outlines, and give a flag for each contradiction."""
    filled = predictors.copy()
    outlined = volumes_cm3.reindex(predictors.index).astype(float)
    flags = {}
    if SIZE_CLASS in filled and SIZE_CLASS not in recipe.given:
        lowest = size_class(outlined.to_numpy() / TOLERATED_VOLUME_RATIO)
        highest = size_class(outlined.to_numpy() * TOLERATED_VOLUME_RATIO)
        for name in filled.index[(filled[SIZE_CLASS] < lowest) | (filled[SIZE_CLASS] > highest)]:
            flags[name] = f"The given initial volume is far from the outline's {outlined[name]:.3g} cm³."
        if recipe.from_mask:
            classes = pd.Series(size_class(outlined.to_numpy()), filled.index)
            filled[SIZE_CLASS] = filled[SIZE_CLASS].fillna(classes)
    if VOLUME in filled:
        ratio = filled[VOLUME] / outlined
        for name in filled.index[np.maximum(ratio, 1 / ratio) > TOLERATED_VOLUME_RATIO]:
            cause = "Check both."
            if ratio[name] > _RATIO_THAT_SUGGESTS_MM3:
                cause = "The given volume is probably in mm³."
            flags[name] = (
                f"The initial volume is given as {filled.at[name, VOLUME]:g} cm³, "
                f"but the outline holds {outlined[name]:.3g} cm³. {cause}"
            )
        if recipe.from_mask:
            filled[VOLUME] = filled[VOLUME].fillna(outlined)
    return filled, flags
