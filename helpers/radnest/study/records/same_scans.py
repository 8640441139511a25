"""This module makes one patient of the rows that have the same scan, so that no split parts them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from radnest.cohort.loading import Cohort
from radnest.errors import listing


def as_one_patient(cohort: Cohort, marks: Iterable[tuple[str, str]], shared: str) -> tuple[Cohort, list[str]]:
    """Put rows into one group if they share a mark, and give a note on each such group.

    `marks` pairs rows with hashes, of which an empty one links nobody. `shared` says what was hashed.
    """
    rows_with_mark: dict[str, list[str]] = defaultdict(list)
    for name, mark in marks:
        if mark and name not in rows_with_mark[mark]:
            rows_with_mark[mark].append(name)

    earlier = cohort.rows["group"]
    groups = earlier.mask(earlier == "", pd.Series(cohort.patients, cohort.rows.index, dtype=earlier.dtype))
    notes = []
    for rows in rows_with_mark.values():
        if len(rows) > 1 and groups[rows].nunique() > 1:
            groups = groups.mask(groups.isin(groups[rows]), groups[rows].min())
            notes.append(
                f"{listing(rows)} have {shared}, so they count as one patient in every split. If a folder "
                "holds the wrong files, replace them."
            )
    if not notes:
        return cohort, []
    return replace(cohort, rows=cohort.rows.assign(group=groups)), notes
