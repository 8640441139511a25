"""This module says who is in a study's test set.

The split is drawn once. After that nobody changes sides, and newcomers are placed by the same rule. The rule
is stored too, in words such as "the latest 15%", so that a change of it is noticed.
"""

from dataclasses import dataclass, replace

import pandas as pd

from radnest.errors import InputError, listing
from radnest.learning.dataset import Dataset, number_patients
from radnest.learning.validation.split import Split, draw_split, extend_split, split_by_site
from radnest.protocol import Protocol
from radnest.study.records.patients import Patients
from radnest.study.records.scorings import read_scorings
from radnest.study.records.sides import StoredSides, read_sides, write_sides

_RULE_FILE = "work/split-rule.txt"
_MOST_SITES_IN_A_RULE = 100
_GROWTH_WORTH_A_NOTE = 2
"""The user is told once the test set has grown to more than this many times the intended fraction."""


@dataclass(frozen=True)
class StudySplit:
    """This is a study's split, with the rule that made it and sentences on how it came about."""

    assignment: pd.Series
    """For each ID, "development" or "test". It includes those who are left out for now, so that they would
    return to their side."""
    notes: list[str]
    rule: str
    stored: StoredSides
    """What was known of the rows before."""

    def side(self, side: str, among: list[str]) -> list[str]:
        """Give those of the IDs that are on this side."""
        return [name for name in among if self.assignment[name] == side]

    def first_name(self, name: str) -> str:
        """Give what a row was called when it first got its side."""
        return self.stored.first_names.get(name, name)

    def as_first_named(self, data: Dataset) -> Dataset:
        """Give the data with its rows and patients named as they were at first."""
        renamed = data.renamed(self.first_name)
        if data.groups is None:
            return renamed
        first_patients = [self.stored.first_patients.get(name, group) for name, group in data.groups.items()]
        groups = pd.Series(first_patients, data.groups.index).groupby(data.groups).transform("min")
        return replace(renamed, groups=data.groups.mask(data.groups != "", groups).rename(self.first_name))

    def save(self, patients: Patients) -> None:
        """Save the split and its rule among the study's records."""
        write_sides(patients.folder, patients.present, self.assignment, self.stored)
        patients.folder.write_record(_RULE_FILE, self.rule.encode())


def split_for(patients: Patients, redraw: bool = False) -> StudySplit:
    """Give the stored split with any newcomers placed, or else draw a new one. Nothing is saved."""
    protocol = patients.protocol
    if protocol.needs_sites and not protocol.table.site:
        raise InputError(
            f"{protocol.needs_sites[0]} needs to know each patient's site. Name the column that holds it in "
            "table.site (--site)."
        )
    rows = patients.cohort.rows.loc[patients.included()]
    rule = _describe_rule(protocol, has_dates=rows["date"].notna().any())
    stored = StoredSides.none()
    if not redraw:
        stored = read_sides(patients.folder, patients.present)
        if _still_stands(stored, rule, rows, patients):
            return _place_newcomers(stored, rule, rows, patients)
    drawn = _draw(rows, patients)
    # If this is a sheet of other patients altogether, the earlier ones may yet come back to their sides.
    if len(stored.sides) or _stored_rule(patients) != rule:
        stored = replace(stored, gone=[])
    return StudySplit(drawn.assignment, drawn.notes, rule, stored)


def _stored_rule(patients: Patients) -> str:
    return (patients.folder.read_record(_RULE_FILE) or b"").decode()


def _draw(rows: pd.DataFrame, patients: Patients) -> Split:
    protocol = patients.protocol
    kind = patients.cohort.outcome_kind
    if protocol.split.test_sites:
        return split_by_site(kind, kind.outcomes_in(rows), rows["site"], rows["group"], protocol)
    return draw_split(kind, kind.outcomes_in(rows), rows["date"], rows["group"], protocol)


def _still_stands(stored: StoredSides, rule: str, rows: pd.DataFrame, patients: Patients) -> bool:
    """Tell whether the stored split is to be kept. Refuse to replace a test set that has been scored."""
    is_placed = rows.index.isin(stored.sides.index)
    if stored.sides.empty:
        return False
    has_test_set = (stored.sides == "test").any() or any(row.side == "test" for row in stored.gone)
    stored_rule = _stored_rule(patients) or rule
    if stored_rule != rule:
        if has_test_set and len(read_scorings(patients)):
            raise InputError(
                f"This study's test set ({stored_rule}) has already been scored, and the settings now ask "
                f"for another ({rule}). Trying test sets until one looks good flatters a model. If you mean "
                "it, ask for the split to be drawn again (--redraw-split); the report will say so."
            )
        return False

    settings = patients.protocol.split
    if settings.test_sites:
        return False  # The sites settle everyone's side, so a new split is the same split.
    if has_test_set:
        return True
    # A cohort that was too small for a test set gets one if it grows, or if the user asks for one.
    return settings.test_share is None and bool(is_placed.all())


def _place_newcomers(stored: StoredSides, rule: str, rows: pd.DataFrame, patients: Patients) -> StudySplit:
    """Extend the stored split. It is described as a new one would be, if that would be the very same."""
    protocol = patients.protocol
    kind = patients.cohort.outcome_kind
    assignment = extend_split(
        stored.sides, kind, kind.outcomes_in(rows), rows["date"], rows["group"], protocol
    ).assignment
    fresh = _draw(rows, patients)
    if fresh.assignment.to_dict() == assignment[rows.index].to_dict():
        return StudySplit(assignment, fresh.notes, rule, stored)

    # Under a split by date, everyone who was treated later joins the test set, so it can grow and grow.
    notes = ["The split is the one stored in split.csv."]
    is_in_test_set = assignment[rows.index] == "test"
    patient_of_row = number_patients(rows.index, rows["group"])
    fraction = is_in_test_set.groupby(patient_of_row).any().mean()
    intended = protocol.split.share
    if fraction > _GROWTH_WORTH_A_NOTE * intended:
        notes.append(
            f"Its test set now holds {fraction:.0%} of the patients, where {intended:.0%} was meant. To "
            "train on more of them, draw the split again (--redraw-split)."
        )
    return StudySplit(assignment, notes, rule, stored)


def _describe_rule(protocol: Protocol, has_dates: bool) -> str:
    """Put the rule into words. They are compared with those in stored studies, so they must not change."""
    if protocol.split.test_sites:
        sites = sorted(name.casefold() for name in protocol.split.test_sites)
        return f"everyone from {listing(sites, _MOST_SITES_IN_A_RULE)}"
    percentage = protocol.split.share * 100
    if not percentage:
        return "none"
    if has_dates:
        return f"the latest {percentage:g}%"
    return f"a random {percentage:g}%"
