"""A study is edited at random from two `Study` objects, and is checked against who each row truly is.

RADNEST_EDIT_SEEDS=100:600 runs those seeds in place of the usual ones.
"""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

from radnest.study.records.split import split_for
from tests.studies import QUICK, opened
from tests.study.edited_sheets import LAYOUTS, WITH_LESIONS, EditedSheet

SEEDS = range(*map(int, os.environ.get("RADNEST_EDIT_SEEDS", "0:14").split(":")))
ROUNDS = 7
EVERY_NTH_IS_TRAINED = 9
SETTINGS = {"model.min_sensitivity": [0.6, 0.7, 0.8], "validation.inner_folds": [2, 3], "seed": [1, 2, 3]}


class Trial:
    """This makes the edits, and keeps the truth: each person's side, who is left out, and the settings."""

    def __init__(self, folder, seed):
        random = np.random.default_rng(seed)
        layout = LAYOUTS[seed % len(LAYOUTS)]
        self.sheet = EditedSheet(folder, random, layout, is_fine=seed % 2 == 0, has_dates=seed % 4 > 1)
        self.sheet.write()
        self.folder = folder / "study"
        self.settings = QUICK | {"table.outcome": "y", "table.predictors": "all", "split.test_share": 0.25}
        if layout == "patient column":
            self.settings |= {"table.id": "id", "table.group": "person"}
        first, _ = opened(self.folder, self.settings)
        first.use_table(self.sheet.path)
        first.save()
        self.settings = {}
        self.studies = [first, opened(self.folder)[0]]
        self.sides = {}
        self.rows_out = set()
        self.people_out = {}
        """For each person who is left out whole, the rows that the study has seen of them since."""
        self.story = [f"{layout}, fine: {self.sheet.is_fine}"]

    def play_a_round(self):
        """Each object makes a change that it does not save yet, and the sheet is edited in between."""
        self.handled = set()
        for study in self.studies:
            action = self.sheet.pick([self.exclude_row, self.exclude_patient, self.include, self.set])
            self.story.append(action.__name__)
            action(study)
            self.edit_sheet()
        for place in self.sheet.random.permutation(2):
            self.studies[place].save()
        if self.sheet.random.random() < 0.2:
            self.edit_split_file()

    def edit_sheet(self):
        path = self.sheet.path
        for _ in range(self.sheet.random.integers(1, 3)):
            edit = self.sheet.pick(self.sheet.edits)
            self.story.append(edit.__name__)
            edit()
        self.sheet.write()
        if self.sheet.path != path:
            path.unlink()
            third, _ = opened(self.folder)
            third.use_table(self.sheet.path)
            third.save()

    def is_out(self, row):
        return row in self.rows_out or row.person in self.people_out

    def note_lesions_of(self, person):
        self.people_out.setdefault(person, set()).update(
            row for row in self.sheet.rows if row.person is person
        )

    def names_the_patient(self, row, name):
        is_their_only_row = [other.person for other in self.sheet.rows].count(row.person) == 1
        return is_their_only_row and name == self.sheet.patient_id(row.person)

    def pick_row(self, study, rows):
        """Give one of the rows, of a person whom the other object has not just dealt with, and its name."""
        row = self.sheet.pick([row for row in rows if row.person not in self.handled])
        self.handled.add(row.person)
        return row, study.cohort().rows.index[self.sheet.rows.index(row)]

    def exclude_row(self, study):
        row, name = self.pick_row(study, self.sheet.rows)
        study.exclude(name, "motion")
        if self.names_the_patient(row, name):
            self.note_lesions_of(row.person)
        else:
            self.rows_out.add(row)

    def exclude_patient(self, study):
        if self.sheet.layout not in WITH_LESIONS or self.sheet.layout == "repeated IDs":
            self.exclude_row(study)
            return
        row, _ = self.pick_row(study, self.sheet.rows)
        study.exclude(self.sheet.patient_id(row.person), "withdrew")
        self.note_lesions_of(row.person)

    def include(self, study):
        rows = [row for row in self.sheet.rows if self.is_out(row) and row.person not in self.handled]
        if not rows:
            return
        row, name = self.pick_row(study, rows)
        study.include(name)
        if row.person in self.people_out:
            self.note_lesions_of(row.person)
            lesions = self.people_out.pop(row.person)
            if not self.names_the_patient(row, name):
                self.rows_out |= lesions
        self.rows_out.discard(row)

    def set(self, study):
        name = self.sheet.pick([name for name in SETTINGS if name not in self.handled])
        self.handled.add(name)
        self.settings[name] = self.sheet.pick(SETTINGS[name])
        study.set({name: self.settings[name]})

    def edit_split_file(self):
        """Move one patient by hand, in a spreadsheet, under the names that the file has."""
        self.story.append("edit_split_file")
        split = pd.read_csv(self.folder / "split.csv", dtype=str)
        people = split["id"].map(self.person_in_split_file)
        person = self.sheet.pick(list(people))
        self.sides[person] = {"test": "development", "development": "test"}[self.sides[person]]
        split.loc[people == person, "split"] = self.sides[person]
        split[::-1].to_csv(self.folder / "split.csv", index=False, sep=";", encoding="utf-8-sig")

    def run_and_check(self):
        study = self.sheet.pick(self.studies)
        study.run("extract")
        patients = study.patients()
        split = split_for(patients)
        split.save(patients)
        self.sheet.note_as_seen()
        self.story.append("RUN")
        story = " ".join(self.story)

        rows = dict(zip(patients.cohort.rows.index, self.sheet.rows, strict=True))
        for person in self.people_out:
            self.note_lesions_of(person)
        self.person_in_split_file = {name: row.person for name, row in rows.items()}
        left_out = {name for name, row in rows.items() if self.is_out(row)}
        assert set(rows) - set(patients.included()) == left_out, story
        assert set(study.exclusions().reasons) == left_out, story
        for name, side in split.assignment.items():
            assert self.sides.setdefault(rows[name].person, side) == side, f"{name} moved: {story}"
        settings = opened(self.folder)[0].protocol.flat()
        assert {name: settings[name] for name in self.settings} == self.settings, story
        return left_out


def fresh_study(trial, left_out):
    """Give a new study with only the records that a user can read: sheet, protocol, split and exclusions."""
    folder = trial.folder.with_name("fresh")
    folder.mkdir()
    for name in ("protocol.yaml", "split.csv"):
        shutil.copy(trial.folder / name, folder / name)
    study, _ = opened(folder)
    study.use_table(trial.sheet.path)
    for name in sorted(left_out):
        study.exclude(name, "as in the edited study")
    return study


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_changes_sides_and_nothing_is_lost(tmp_path, seed):
    trial = Trial(tmp_path, seed)
    is_trained = seed % EVERY_NTH_IS_TRAINED == 0
    left_out = trial.run_and_check()
    if is_trained:
        trial.studies[0].run("train")
    for _ in range(ROUNDS):
        trial.play_a_round()
        left_out = trial.run_and_check()

    if is_trained:
        edited = trial.studies[1]
        edited.run("train")
        fresh = fresh_study(trial, left_out)
        fresh.run("train")
        pd.testing.assert_frame_equal(edited.performance(), fresh.performance())
        pd.testing.assert_frame_equal(edited.predictions(), fresh.predictions())
