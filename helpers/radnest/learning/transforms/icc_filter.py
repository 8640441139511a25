"""The ICC filter, which finds the features that change too much when the outline does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.selection.filters import DIGITS
from radnest.protocol.selection import SelectionSettings
from radnest.stats.icc import icc


def unreproducible_features(
    frame: pd.DataFrame, replicates: Sequence[pd.DataFrame], settings: SelectionSettings
) -> list[str] | None:
    """Give the columns whose intraclass correlation between outlines is below `settings.min_icc`.

    Each of `replicates` holds the features from another outline, for some or all of the rows. Only the rows
    of `frame` are read from them, so held-out patients have no say. A column that was measured again in
    fewer than five of those rows cannot be judged, and passes.

    The result is None if the filter is off, or if no column can be judged.
    """
    if settings.min_icc is None or not replicates:
        return None
    columns = frame.columns.intersection(replicates[0].columns)
    readings = []
    for table in (frame, *replicates):
        readings.append(table.reindex(index=frame.index, columns=columns).to_numpy(float))
    agreement = icc(np.array(readings), settings.icc_form)

    is_judged = agreement.subjects >= FEWEST_PATIENTS
    if not is_judged.any():
        return None
    agrees = np.round(agreement.value, DIGITS) >= settings.min_icc
    return list(columns[is_judged & ~agrees])
