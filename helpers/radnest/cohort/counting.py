"""This module says which rows count, and whose they are. A study and an external validation both ask it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.cohort.endpoints.outcomes import Outcomes
from radnest.cohort.patients.grouping import Grouping
from radnest.cohort.patients.identity import RowNames, copied_rows
from radnest.cohort.sheets import Sheet

A_COPY = "a copy of an earlier row"
A_COPY_UNDER_ANOTHER_ID = "a copy of another row, under another ID"
NOT_IN_EVERY_FILE = "not in every one of the files that were joined"


@dataclass(frozen=True)
class CountedRows:
    """This gives each row's outcome, which is NaN for a row that does not count, and the reason for that."""

    outcome_columns: dict[str, np.ndarray]
    """The columns of its kind of outcome."""
    reasons: list[str]

    @property
    def outcome(self) -> np.ndarray:
        """The column that every kind has."""
        return self.outcome_columns["outcome"]


def count_rows(
    sheet: Sheet, names: RowNames, grouping: Grouping, outcomes: Outcomes, predictors: pd.DataFrame | None
) -> CountedRows:
    """Leave out the rows that lack an outcome or a file's columns, and those that only repeat another.

    `predictors` is None where scans add to them. Rows under two IDs are then never taken for mere copies.
    """
    outcome = outcomes.results[list(outcomes.kind.columns)].astype(float)
    reasons = outcomes.results["reason"].to_numpy(object).copy()
    if predictors is not None:
        for pair in grouping.twins:
            # The shorter or earlier name stays, so the order of the rows has no say.
            kept, other = sorted(pair, key=lambda row: (len(names.index[row]), names.index[row]))
            if (outcome.iloc[kept] == outcome.iloc[other]).all() and predictors.iloc[kept].equals(
                predictors.iloc[other]
            ):
                reasons[other] = A_COPY_UNDER_ANOTHER_ID
    reasons[copied_rows(sheet, names)] = A_COPY
    reasons[~sheet.is_in_every_file] = NOT_IN_EVERY_FILE
    columns = {name: np.where(reasons == "", outcome[name], np.nan) for name in outcome}
    return CountedRows(columns, list(reasons))
