"""Small steps that several sections take."""

from collections.abc import Mapping, Sized

import pandas as pd

from radnest.columns import readable_category
from radnest.report.document.parts import Picture
from radnest.report.evidence import Evidence
from radnest.report.tables.characteristics import as_categories
from radnest.report.words import SPLIT_NAMES, quantity
from radnest.stats.intervals import Estimate


def saved_picture(evidence: Evidence, name: str, title: str, caption: str) -> list[Picture]:
    """Give the figure that an earlier step saved under this name, or an empty list if it saved none."""
    png = evidence.figure(name)
    if not png:
        return []
    return [Picture(name, title, caption, png)]


def ids_by_level(
    column: pd.Series, patients: pd.Series, cut_among: pd.Index | None = None
) -> dict[str, pd.Index]:
    """Divide the rows by their category, or a measurement at its median. Missing values are in no group.

    The median is that of the rows `cut_among`, or of all. It is rounded as it is shown, so that a
    group's name says exactly who is in it.
    """
    categories = as_categories(column, patients)
    if categories is not None:
        return {readable_category(str(level)): rows.index for level, rows in categories.groupby(categories)}
    median = column.median() if cut_among is None else column[column.index.isin(cut_among)].median()
    if pd.isna(median):
        return {}
    shown = quantity(median, abs(median))
    cut = float(shown.replace("−", "-"))
    halves = {f"up to {shown}": column.index[column <= cut], f"over {shown}": column.index[column > cut]}
    return {name: ids for name, ids in halves.items() if len(ids)}


def interval_columns(name: str, estimate: Estimate) -> dict[str, float]:
    """Give an estimate as the columns `name`, `name_low` and `name_high`."""
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def describe_sets(rows_by_split: Mapping[str, Sized]) -> str:
    """Say on which rows a figure rests, as in "Held-out test set, n = 18", from the rows of each split."""
    return "; ".join(f"{SPLIT_NAMES[split]}, n = {len(rows)}" for split, rows in rows_by_split.items())
