"""A sheet that is edited as users edit theirs, while the test knows who each row truly is."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

LAYOUTS = ("IDs", "padded numbers", "no IDs", "lesion column", "patient column", "P01_L2", "repeated IDs")
WITH_LESIONS = LAYOUTS[3:]
COARSE = {"target_mm": (5, 40), "kps": (5, 11), "margin_dose": (12, 25), "grade": (1, 5)}
FINE = [f"original_glcm_F{number}" for number in range(7)]


@dataclass(eq=False)
class Person:
    number: int
    """The number in their ID, which may change."""
    day: int
    lesions: int = 0


@dataclass(eq=False)
class Row:
    person: Person
    lesion: int
    outcome: int
    values: dict = field(default_factory=dict)


class EditedSheet:
    """Each method whose name is in `edits` changes the sheet at random. `write` saves it."""

    def __init__(self, folder, random, layout, is_fine, has_dates, patients=44):
        self.folder, self.random = folder, random
        self.layout, self.is_fine, self.has_dates = layout, is_fine, has_dates
        self.people, self.rows, self.deleted, self.ever = [], [], [], []
        self.last_number = 0
        self.prefix, self.digits, self.number_format, self.separator = "P", 3, "{:.9g}", ","
        self.id_as_float = False
        self.headers = {}
        self.path = folder / "sheet.csv"
        self.touched = set()
        """The people whose rows were edited since the study last saw the sheet."""
        self._renamed_without = set()
        self._hangs_on_an_id = set()
        """The people who were away, and are back with a new lesion that only their ID shows to be theirs."""
        for _ in range(patients):
            self._add_patient()
        if layout in WITH_LESIONS:
            for person in self.people[:10]:
                self._add_row(person)
        self.note_as_seen()

    def note_as_seen(self):
        self.touched.clear()
        self._hangs_on_an_id.clear()

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    @property
    def edits(self):
        edits = [self.resave, self.sort, self.rename_file, self.rename_column, self.correct_cell]
        edits += [self.correct_outcome, self.delete_rows, self.restore_rows, self.add_patients]
        if self.layout != "no IDs":
            edits += [self.respell_ids, self.new_prefix, self.renumber]
        if self.layout in WITH_LESIONS:
            edits += [self.add_lesion, self.add_lesion]
        return edits

    # The edits

    def resave(self):
        self.number_format = self.pick(["{:.9g}", "{:.5g}", "{:.3g}", "{:.2f}", "{:.4f}"])
        self.separator = self.pick([",", ";"])
        if self.layout == "padded numbers":
            self.digits = 1
            self.id_as_float = self.separator == "," and self.random.random() < 0.3

    def sort(self):
        self.rows = [self.rows[place] for place in self.random.permutation(len(self.rows))]

    def rename_file(self):
        self.path = self.folder / f"sheet {self.random.integers(99)}{self.pick(['.csv', '.csv', '.xlsx'])}"

    def rename_column(self):
        if self.is_fine:
            for column in self.pick([FINE[:1], FINE[3:5], FINE]):
                self.headers[column] = f"{column}x{self.random.integers(99)}"
        else:
            self.headers["grade"] = self.pick(["grade", "WHO grade", "tumour grade"])

    def correct_cell(self):
        row = self._untouched_row()
        column = self.pick(list(row.values))
        row.values = self._distinct(lambda: row.values | {column: self._values()[column]}, row)

    def correct_outcome(self):
        row = self._untouched_row()
        row.outcome = 1 - row.outcome

    def delete_rows(self):
        for _ in range(self.random.integers(1, 3) * (len(self.rows) > 40)):
            row = self._untouched_row()
            self.rows.remove(row)
            self.deleted.append(row)

    def restore_rows(self):
        for row in [row for row in self.deleted if row.person not in self.touched]:
            self.deleted.remove(row)
            self.rows.insert(self.random.integers(len(self.rows)), row)
            self.touched.add(row.person)

    def add_patients(self):
        for _ in range(self.random.integers(1, 5)):
            self._add_patient()

    def add_lesion(self):
        people = [row.person for row in self.rows + self.deleted * 8 if row.person not in self.touched]
        # Nothing could link a new lesion to a patient who was away while all the IDs were replaced.
        absent = self._absent()
        person = self.pick([person for person in people if person not in absent & self._renamed_without])
        self._hangs_on_an_id |= {person} & absent
        self._add_row(person)

    def respell_ids(self):
        self.prefix = self.prefix.swapcase().rstrip("-") + self.pick(["", "-"])
        self.digits = self.pick([1, 3, 4])

    def new_prefix(self):
        if self.layout != "padded numbers" and not self._hangs_on_an_id:
            self.prefix = self.pick(["P", "GK", "case", "Pat"])
            self._renamed_without = self._absent()

    def renumber(self):
        """Number everybody anew: in the sheet's order, or in that of their old numbers, closing the gaps."""
        if self._hangs_on_an_id:
            return
        present = list(dict.fromkeys(row.person for row in self.rows))
        if self.random.random() < 0.5:
            present.sort(key=lambda person: person.number)
        for number, person in enumerate(present, 1):
            person.number = number
        for person in self._absent():
            person.number = self._next_number()
        self._renamed_without = self._absent()

    # The file

    def patient_id(self, person):
        if self.layout == "padded numbers":
            return f"{person.number:0{self.digits}}" + (".0" if self.id_as_float else "")
        return f"{self.prefix}{person.number:0{self.digits}}"

    def write(self):
        is_excel = self.path.suffix == ".xlsx"
        lines = []
        for row in self.rows:
            line = self._id_cells(row)
            for column, value in row.values.items():
                text = self.number_format.format(value) if self.is_fine else str(value)
                if self.separator == ";":
                    text = text.replace(".", ",")
                line[self.headers.get(column, column)] = float(text.replace(",", ".")) if is_excel else text
            if self.has_dates:
                day = pd.Timestamp("2015-01-01") + pd.Timedelta(days=row.person.day)
                line["treatment_date"] = day if is_excel else f"{day:%Y-%m-%d}"
            lines.append(line | {"y": row.outcome})
        if is_excel:
            pd.DataFrame(lines).to_excel(self.path, index=False)
        else:
            pd.DataFrame(lines).to_csv(self.path, index=False, sep=self.separator)

    def _id_cells(self, row):
        patient = self.patient_id(row.person)
        if self.layout == "no IDs":
            return {}
        if self.layout == "lesion column":
            return {"id": patient, "lesion": row.lesion}
        if self.layout == "patient column":
            return {"id": f"T{self.ever.index(row) + 1:03}", "person": patient}
        if self.layout == "P01_L2":
            return {"id": f"{patient}_L{row.lesion}"}
        return {"id": patient}

    # Making rows

    def _absent(self):
        return set(self.people) - {row.person for row in self.rows}

    def _next_number(self):
        self.last_number += 1
        return self.last_number

    def _untouched_row(self):
        row = self.pick([row for row in self.rows if row.person not in self.touched])
        self.touched.add(row.person)
        return row

    def _values(self):
        if self.is_fine:
            return dict(zip(FINE, self.random.lognormal(np.arange(7) - 1, 0.7), strict=True))
        return {column: int(self.random.integers(*limits)) for column, limits in COARSE.items()}

    def _distinct(self, make, row=None):
        """Two rows that a single slip would make equal could not be told apart by anybody."""
        while True:
            values = make()
            others = [other.values for other in self.ever if other is not row]
            if all(sum(values[name] != other[name] for name in values) > 1 for other in others):
                return values

    def _add_patient(self):
        self.people.append(Person(self._next_number(), int(self.random.integers(2000))))
        self._add_row(self.people[-1])

    def _add_row(self, person):
        person.lesions += 1
        row = Row(person, person.lesions, len(self.ever) % 2, self._distinct(self._values))
        self.ever.append(row)
        self.rows.append(row)
        self.touched.add(person)
