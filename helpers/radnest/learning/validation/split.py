"""Setting the test set aside."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.errors import InputError, counted, listing
from radnest.learning.dataset import number_patients
from radnest.learning.validation.folds import class_counts
from radnest.protocol import Protocol

_FEWEST_OF_A_CLASS = 5


@dataclass(frozen=True, eq=False)
class Split:
    assignment: pd.Series
    """For each row ID, "development" or "test"."""
    notes: list[str]


def draw_split(
    outcome: pd.Series,
    dates: pd.Series | None,
    groups: pd.Series | None,
    protocol: Protocol,
) -> Split:
    """The latest patients by date; without dates, a seeded draw from each class."""
    rows = _rows(outcome, dates, groups)
    share = protocol.split.share
    if not share or rows.empty:
        return Split(_labels(rows.assign(test=False), outcome.index), [])
    if pd.notna(start := _first_test_date(rows, share)):
        rows["test"] = rows.date >= start
        notes = [f"The test set is the {counted(rows.patient[rows.test].nunique(), 'patient')} treated last."]
        if undated := rows.patient[rows.date.isna()].nunique():
            notes.append(f"The development set includes {counted(undated, 'patient')} without a date.")
    else:
        rows["test"] = _topped_up(rows.assign(test=False, new=True), share, protocol.seed)
        lacking = "are no dates" if rows.date.isna().all() else "are too few different dates"
        notes = [f"There {lacking} to order patients by, so the test set is a random draw from each class."]
    test = rows[rows.test]
    without, events = class_counts(test.y.to_numpy(), test.patient.to_numpy())
    if min(without, events) < _FEWEST_OF_A_CLASS:
        held = f"{counted(events, 'patient')} with the event and {without} without"
        if protocol.split.test_share is None:
            rows["test"] = False
            notes = [f"No test set is held out: it would have only {held}. Nested validation uses everyone."]
        else:
            notes.append(f"The test set has only {held}, so its figures say very little.")
    return Split(_labels(rows, outcome.index), notes)


def split_by_site(
    outcome: pd.Series, sites: pd.Series, groups: pd.Series | None, protocol: Protocol
) -> Split:
    """Everyone from the protocol's test sites. A patient with a row from one of them goes there whole."""
    rows, asked = _rows(outcome, None, groups), protocol.split.test_sites
    site, there = sites.reindex(rows.index).str.casefold(), sorted(set(sites) - {""})
    if unknown := [name for name in asked if not site.isin([name.casefold()]).any()]:
        raise InputError(
            f"No patient is from the test site {unknown[0]}. Correct split.test_sites: the sites are "
            f"{listing(there, 20) or 'all empty'}."
        )
    rows["test"] = site.isin([name.casefold() for name in asked]).groupby(rows.patient).transform("any")
    if rows.test.all():
        raise InputError("split.test_sites holds out every patient. Leave at least one site for training.")
    held = counted(rows.patient[rows.test].nunique(), "patient")
    notes = [f"The test set is the {held} from {listing(asked)}, where no training patient is from."]
    if protocol.model.combat:
        notes.append("ComBat knows only the training sites, so the test set's features are used as measured.")
    return Split(_labels(rows, outcome.index), notes)


def extend_split(
    stored: pd.Series,
    outcome: pd.Series,
    dates: pd.Series | None,
    groups: pd.Series | None,
    protocol: Protocol,
) -> Split:
    """Place newcomers by the rule that placed the others. Everyone in `stored` stays, present or not."""
    rows = _rows(outcome, dates, groups)
    side = stored.reindex(rows.index)
    rows["test"] = side.isin(["test"]).groupby(rows.patient).transform("any")
    rows["new"] = side.isna().groupby(rows.patient).transform("all")
    if len(torn := rows.index[rows.test & side.isin(["development"])]):
        raise InputError(
            f"The patients of {listing(torn)} have rows in both the development set and the test set, "
            "which would flatter the model. Draw the split again."
        )
    start, last_before = rows.date[rows.test].min(), rows.date[~rows.test & ~rows.new].max()
    if pd.notna(start) and start > last_before:
        rows["test"] |= rows.new & (rows.date >= start)
    else:
        rows["test"] = _topped_up(rows, float(stored.isin(["test"]).mean()), protocol.seed)
    placed = _labels(rows, outcome.index.difference(stored.index, sort=False))
    note = f"{counted(len(placed), 'new row')} joined the study, {(placed == 'test').sum()} in the test set."
    return Split(pd.concat([stored, placed]), [note]) if len(placed) else Split(stored, [])


def _rows(outcome: pd.Series, dates: pd.Series | None, groups: pd.Series | None) -> pd.DataFrame:
    """Outcome, patient and the patient's first date, in an order that is not the sheet's."""
    ids = pd.Index(sorted(outcome.index, key=_natural))
    rows = pd.DataFrame({"y": outcome.loc[ids], "patient": number_patients(ids, groups)}, ids)
    known = pd.Series(pd.NaT, ids) if dates is None else pd.to_datetime(dates.reindex(ids))
    return rows.assign(date=known.groupby(rows.patient).transform("min"))


def _natural(name: object) -> tuple[str, str]:
    """Sorts P2 before P10, and p02 like P2."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), str(name).casefold()), str(name)


def _first_test_date(rows: pd.DataFrame, share: float) -> pd.Timestamp:
    """Those treated on one day stay together. NaT if no cut gives between half and twice the share."""
    dates = rows.drop_duplicates("patient").date
    from_then_on = dates.value_counts().sort_index(ascending=False).cumsum().iloc[:-1] / len(dates)
    fitting = from_then_on[from_then_on.between(share / 2, 2 * share)]
    return (fitting - share).abs().idxmin() if len(fitting) else pd.NaT


def _topped_up(rows: pd.DataFrame, share: float, seed: int) -> pd.Series:
    """Draw new patients into the test set until it holds `share` of each class."""
    patients = rows.groupby("patient").agg({"y": "max", "test": "any", "new": "all"})
    random, drawn = np.random.default_rng(seed), []
    for _, alike in patients.groupby("y"):
        lacking = int(share * len(alike) + 0.5) - alike.test.sum() if share > 0 else 0
        drawn += list(random.permutation(alike.index[alike.new])[: max(lacking, 0)])
    return rows.test | rows.patient.isin(drawn)


def _labels(rows: pd.DataFrame, ids: pd.Index) -> pd.Series:
    return pd.Series(np.where(rows.test.loc[ids], "test", "development"), ids, dtype=object, name="split")
