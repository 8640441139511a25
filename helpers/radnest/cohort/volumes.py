"""The outline's volume beside the sheet's."""

import numpy as np
import pandas as pd

from radnest.cohort.clinical import SIZE, VOLUME, size_class
from radnest.cohort.recipe import Recipe
from radnest.packing import State

_TOLERATED_RATIO = 1.5
_UNIT_RATIO = 300


def with_mask_volumes(
    predictors: pd.DataFrame, volumes_cm3: pd.Series, recipe: State
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Fill missing volumes and size classes from the outlines, and flag each contradiction."""
    how, filled = Recipe.from_state(recipe), predictors.copy()
    outlined = volumes_cm3.reindex(predictors.index).astype(float)
    flags = {}
    if SIZE in filled and SIZE not in how.given:
        low, high = (
            size_class(outlined.to_numpy() * ratio) for ratio in (1 / _TOLERATED_RATIO, _TOLERATED_RATIO)
        )
        for name in filled.index[(filled[SIZE] < low) | (filled[SIZE] > high)]:
            flags[name] = f"The sheet's initial volume is far from the outline's {outlined[name]:.3g} cm³."
        if how.from_mask:
            filled[SIZE] = filled[SIZE].fillna(pd.Series(size_class(outlined.to_numpy()), filled.index))
    if VOLUME in filled:
        ratio = filled[VOLUME] / outlined
        for name in filled.index[np.maximum(ratio, 1 / ratio) > _TOLERATED_RATIO]:
            cause = "The sheet is probably in mm³." if ratio[name] > _UNIT_RATIO else "Check both."
            flags[name] = (
                f"The sheet gives an initial volume of {filled.at[name, VOLUME]:g} cm³, "
                f"but the outline holds {outlined[name]:.3g} cm³. {cause}"
            )
        if how.from_mask:
            filled[VOLUME] = filled[VOLUME].fillna(outlined)
    return filled, flags
