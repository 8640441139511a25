"""Small made-up sheets."""

import csv
import datetime

import numpy as np
import openpyxl
import pandas as pd

from radnest.cohort.loading import load_cohort
from radnest.cohort.templates import CLINICAL_SHEET, write_templates
from radnest.protocol.whole import Protocol

day = datetime.date.fromisoformat

PATIENTS = [
    ["007", day("2015-03-25"), 61, "female", 1, 18, 36, 0.98, 0.85, 4.25, 1.5, day("2019-04-02"), None, None],
    ["P1", day("2016-01-05"), 48, "male", 4, 6, 12, 0.961, 0.7, 12.5, 12.125, day("2018-02-20"), None, None],
    ["P10", day("2017-11-30"), None, "female", 1, 12.5, 25, 1, 0.9, 0.8, 1.6, day("2018-06-01"),
     day("2018-07-13"), "yes"],
    ["Pé2", day("2018-06-07"), 70.5, "male", 5, 5, 10, 0.95, None, 10, 3, day("2018-12-24"), None, "no"],
]  # fmt: skip
FILLED = [list(CLINICAL_SHEET), *PATIENTS]

OPENBTAI = {
    "header_row": 14,
    "header_rows": 2,
    "day_zero": "1900-01-01",
    "columns": {
        "lesion": "id",
        "age": "Age at RM1",
        "treatment_date": "SRS (1) Begin",
        "fractions": "SRS (1) Nfrac",
        "margin_dose_per_fraction_gy": "SRS (1) Dosis/Frac",
        "salvage_date": "SRS (2) Begin",
    },
    "volumes_columns": {"scan_date": "TIME POINT", "volume_cm3": "TOTALVOLUME"},
}


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def filled_template(folder, name="clinical_sheet.xlsx", **sheets):
    write_templates(folder)
    book = openpyxl.load_workbook(folder / name)
    for title, rows in sheets.items():
        for row in rows:
            book[title].append(row)
    book.save(folder / name)
    return folder / name


def load(path, with_scans=False, volumes=None, endpoint=None, **table):
    protocol = Protocol.from_settings({"table": table, "endpoint": endpoint or {}})
    return load_cohort(path, protocol, with_scans, volumes)


def load_text(folder, text, **settings):
    (folder / "sheet.csv").write_text(text, encoding="utf-8")
    return load(folder / "sheet.csv", **settings)


FEATURES = [
    f"original_firstorder_{name}" for name in ["Mean", "Median", "Energy", "Entropy", "Range", "Variance"]
]


def noise_table(rows=100, seed=0):
    """IDs, six image features, and an outcome `y` that has nothing to do with them."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(10, 2, (rows, len(FEATURES))).round(3), columns=FEATURES)
    table.insert(0, "id", [f"S{number:03}" for number in range(rows)])
    return table.assign(y=random.permutation(np.arange(rows) % 2))


def lesion_table(patients=40, seed=0, spread=0.6):
    """One to four similar rows for each patient, under IDs that do not tell. Also each row's patient."""
    random = np.random.default_rng(seed)
    owner = np.repeat(np.arange(patients), random.integers(1, 5, patients))
    table = noise_table(patients, seed).iloc[owner].reset_index(drop=True)
    table[FEATURES] = (table[FEATURES] + random.normal(0, spread, (len(owner), len(FEATURES)))).round(3)
    return table.assign(id=[f"S{number:03}" for number in range(len(owner))]), owner


def load_frame(folder, table, **settings):
    table.to_csv(folder / "sheet.csv", index=False)
    return load(folder / "sheet.csv", **{"outcome": "y"} | settings)


def meaning_of(cohort, header):
    return next(meaning for meaning in cohort.dictionary if header in (meaning.header, meaning.name))


def says(cohort, words):
    return any(words in note for note in cohort.notes)
