"""The ICC filter: which features change too much when the outline does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.selection.filters import DIGITS
from radnest.protocol.selection import SelectionSettings
from radnest.stats.icc import icc


def fragile_features(
    frame: pd.DataFrame, replicates: Sequence[pd.DataFrame], settings: SelectionSettings
) -> list[str] | None:
    """Judged on the rows of `frame` alone. A column that was not measured again in five of them passes.

    None if the filter is off, or no column can be judged.
    """
    if settings.min_icc is None or not replicates:
        return None
    columns = frame.columns.intersection(replicates[0].columns)
    readings = [
        table.reindex(index=frame.index, columns=columns).to_numpy(float) for table in (frame, *replicates)
    ]
    agreement = icc(np.array(readings), settings.icc_form)
    judged = agreement.subjects >= FEWEST_PATIENTS
    agrees = np.round(agreement.value, DIGITS) >= settings.min_icc
    return list(columns[judged & ~agrees]) if judged.any() else None
