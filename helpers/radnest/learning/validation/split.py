"""Setting the test set aside. A patient's rows always go to one side together.

The functions here take `outcome`, `dates`, `sites` and `groups` (each row's patient) as series by row ID.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.errors import InputError, counted, listing
from radnest.learning.dataset import number_patients
from radnest.outcomes.kind import OutcomeKind, OutcomeTable
from radnest.protocol import Protocol


@dataclass(frozen=True, eq=False)
class Split:
    """Who is on which side, and sentences that say how that came about."""

    assignment: pd.Series
    """For each row ID, "development" or "test"."""
    notes: list[str]


def draw_split(
    kind: OutcomeKind,
    outcome: OutcomeTable,
    dates: pd.Series | None,
    groups: pd.Series | None,
    protocol: Protocol,
) -> Split:
    """Hold out the patients who were treated last; or, without dates, a seeded draw from each stratum."""
    rows = _row_facts(kind, outcome, dates, groups)
    fraction = protocol.split.share
    if not fraction or rows.empty:
        return Split(_sides(rows, outcome.index), [])

    first_test_date = _first_test_date(rows, fraction)
    if pd.notna(first_test_date):
        rows["test"] = rows["date"] >= first_test_date
        notes = [f"The test set is the {_count_patients(rows[rows['test']])} treated last."]
        undated = rows[rows["date"].isna()]
        if len(undated):
            notes.append(f"The development set includes {_count_patients(undated)} without a date.")
    else:
        rows["test"] = _fill_test_set_at_random(rows, fraction, protocol.seed)
        lacking = "no dates" if rows["date"].isna().all() else "too few different dates"
        draw = "a random draw, stratified by outcome" if len(kind.labels) > 1 else "a random draw"
        notes = [f"The data have {lacking} to order patients by, so the test set is {draw}."]

    test = rows[rows["test"]]
    y = kind.encode(outcome.loc[test.index])
    patients = test["patient"].to_numpy()
    if kind.scarcest(y, patients) < kind.fewest_in_a_test_set:
        held = kind.describe_counts(kind.patients_by_stratum(y, patients))
        if protocol.split.test_share is None:
            rows["test"] = False
            notes = [f"No test set is held out: it would have only {held}. Nested validation uses everyone."]
        else:
            notes.append(f"The test set has only {held}, so its figures say very little.")
    return Split(_sides(rows, outcome.index), notes)


def split_by_site(
    kind: OutcomeKind, outcome: OutcomeTable, sites: pd.Series, groups: pd.Series | None, protocol: Protocol
) -> Split:
    """Hold out everyone who has a row from one of the protocol's test sites."""
    rows = _row_facts(kind, outcome, None, groups)
    test_sites = protocol.split.test_sites
    site_of_row = sites.reindex(rows.index).str.casefold()
    for name in test_sites:
        if not site_of_row.isin([name.casefold()]).any():
            known = listing(sorted(set(sites) - {""}), 20) or "all empty"
            raise InputError(
                f"No patient is from the test site {name}. Correct split.test_sites: the sites are {known}."
            )
    is_from_a_test_site = site_of_row.isin([name.casefold() for name in test_sites])
    rows["test"] = is_from_a_test_site.groupby(rows["patient"]).transform("any")
    if rows["test"].all():
        raise InputError("split.test_sites holds out every patient. Leave at least one site for training.")
    held = _count_patients(rows[rows["test"]])
    notes = [f"The test set is the {held} from {listing(test_sites)}, where no training patient is from."]
    if protocol.model.combat:
        notes.append("ComBat knows only the training sites, so the test set's features are used as measured.")
    return Split(_sides(rows, outcome.index), notes)


def extend_split(
    stored: pd.Series,
    kind: OutcomeKind,
    outcome: OutcomeTable,
    dates: pd.Series | None,
    groups: pd.Series | None,
    protocol: Protocol,
) -> Split:
    """Place newcomers by the rule that placed the others. Everyone in `stored` stays, present or not."""
    rows = _row_facts(kind, outcome, dates, groups)
    side = stored.reindex(rows.index)
    rows["test"] = side.isin(["test"]).groupby(rows["patient"]).transform("any")
    rows["new"] = side.isna().groupby(rows["patient"]).transform("all")
    on_both_sides = rows.index[rows["test"] & side.isin(["development"])]
    if len(on_both_sides):
        raise InputError(
            f"The patients of {listing(on_both_sides)} have rows in both the development set and the test "
            "set, which would flatter the model. Give each patient's rows one side in split.csv, or "
            "draw the split again (--redraw-split)."
        )

    first_test_date = rows.loc[rows["test"], "date"].min()
    last_development_date = rows.loc[~rows["test"] & ~rows["new"], "date"].max()
    was_split_by_date = pd.notna(first_test_date) and first_test_date > last_development_date
    if was_split_by_date:
        rows["test"] |= rows["new"] & (rows["date"] >= first_test_date)
    else:
        fraction = float(stored.isin(["test"]).mean())
        rows["test"] = _fill_test_set_at_random(rows, fraction, protocol.seed)

    placed = _sides(rows, outcome.index.difference(stored.index, sort=False))
    if placed.empty:
        return Split(stored, [])
    note = f"{counted(len(placed), 'new row')} joined the study, {(placed == 'test').sum()} in the test set."
    return Split(pd.concat([stored, placed]), [note])


def _row_facts(
    kind: OutcomeKind, outcome: OutcomeTable, dates: pd.Series | None, groups: pd.Series | None
) -> pd.DataFrame:
    """Give each row's `stratum`, `patient` and that patient's first `date`. All start `new`, none `test`.

    The rows are sorted by ID, so that the order of the sheet has no say.
    """
    ids = pd.Index(sorted(outcome.index, key=_natural_order))
    rows = pd.DataFrame(index=ids)
    rows["stratum"] = kind.strata(kind.encode(outcome.loc[ids]))
    rows["patient"] = number_patients(ids, groups)
    rows["date"] = pd.NaT
    if dates is not None:
        rows["date"] = pd.to_datetime(dates.reindex(ids)).groupby(rows["patient"]).transform("min")
    return rows.assign(new=True, test=False)


def _natural_order(name: object) -> tuple[str, str]:
    """Give a key that sorts P2 before P10, and p02 like P2."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(30), str(name).casefold())
    return padded, str(name)


def _first_test_date(rows: pd.DataFrame, fraction: float) -> pd.Timestamp:
    """Give the date from which on the nearest to this fraction of the patients were treated.

    Those who were treated on one day stay together. Give NaT if no date holds out between half the fraction
    and twice the fraction.
    """
    dates = rows.drop_duplicates("patient")["date"]
    treated_on = dates.value_counts().sort_index(ascending=False)
    from_then_on = treated_on.cumsum().iloc[:-1] / len(dates)  # The earliest date would hold out everyone.
    near_enough = from_then_on[from_then_on.between(fraction / 2, 2 * fraction)]
    if near_enough.empty:
        return pd.NaT
    return (near_enough - fraction).abs().idxmin()  # Of two equally near dates, this is the later.


def _fill_test_set_at_random(rows: pd.DataFrame, fraction: float, seed: int) -> pd.Series:
    """Draw new patients into the test set until it holds this fraction of each stratum. Give who is in it."""
    # A patient whose rows differ counts in their highest stratum: for yes/no, as one with the event.
    patients = rows.groupby("patient").agg({"stratum": "max", "test": "any", "new": "all"})
    random = np.random.default_rng(seed)
    drawn = []
    for _, stratum in patients.groupby("stratum"):
        wanted = int(fraction * len(stratum) + 0.5)
        lacking = max(wanted - stratum["test"].sum(), 0)
        newcomers = random.permutation(stratum.index[stratum["new"]])
        drawn += list(newcomers[:lacking])
    return rows["test"] | rows["patient"].isin(drawn)


def _count_patients(rows: pd.DataFrame) -> str:
    return counted(rows["patient"].nunique(), "patient")


def _sides(rows: pd.DataFrame, ids: pd.Index) -> pd.Series:
    sides = np.where(rows.loc[ids, "test"], "test", "development")
    return pd.Series(sides, ids, dtype=object, name="split")
