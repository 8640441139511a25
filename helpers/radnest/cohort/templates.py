"""The empty sheets that users fill in. ``python -m radnest.cohort.templates FOLDER`` writes them."""

import sys
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from radnest.cohort.columns.template import EVERY_COLUMN

_BEFORE = (
    *("age", "sex", "fractions", "margin_dose_per_fraction_gy", "max_dose_per_fraction_gy"),
    *("coverage", "selectivity", "initial_volume_cm3"),
)
_AFTER = ("last_volume_cm3", "last_follow_up_date", "salvage_date", "salvage_for_growth")
CLINICAL_SHEET = ("id", "treatment_date", *_BEFORE, *_AFTER)
NEW_PATIENTS = ("id", *_BEFORE)
SERIAL_VOLUMES = ("id", "scan_date", "volume_cm3")

_ROWS = 2000
_EXAMPLES = {
    "id": "M014",
    "treatment_date": "2019-03-25",
    "age": "61",
    "sex": "female",
    "fractions": "1",
    "margin_dose_per_fraction_gy": "13",
    "max_dose_per_fraction_gy": "26",
    "coverage": "0.98 or 98%",
    "selectivity": "0.85 or 85%",
    "initial_volume_cm3": "4.2",
    "last_volume_cm3": "2.9",
    "last_follow_up_date": "2023-04-17",
    "salvage_date": "2023-06-30",
    "salvage_for_growth": "yes",
    "scan_date": "2020-03-30",
    "volume_cm3": "3.8",
}
_EMPTY_CELLS = "Leave a cell empty where the value is unknown, and a whole column if you do not have it."
_STUDY_ADVICE = (
    "Fill in the sheet Patients, a row for each tumour.",
    _EMPTY_CELLS,
    "Total dose, BED, SFED, the Paddick index and the size class are worked out for you.",
    "If you have the volumes of several scans, list them on the sheet Volumes instead of the last volume.",
    "If you have a yes/no outcome of your own, add it as a column; the follow-up may then stay empty.",
    "If a patient has several tumours, add a column called lesion to both sheets and number them.",
    "Other columns may be added. They become predictors only if you choose them.",
)
_FOLDER_LAYOUT = """\
A folder for each patient, named with the id in the clinical sheet:

    scans/
        M014/
            T1C.nii.gz       the scan from before treatment
            mask.nii.gz      the tumour's outline on that scan
        M015/
            T1C.nii.gz
            mask.nii.gz

Scans and outlines may also lie side by side:

    scans/                           scans/
        images/M014.nii.gz               M014.nii.gz
        masks/M014.nii.gz                M014_mask.nii.gz

A patient's folder may hold a DICOM export with its RTSTRUCT instead, and the whole may be one ZIP.
Where a patient has several tumours, name them M014_1, M014_2 after the sheet's column lesion.
Use study codes, never names or hospital numbers.
"""


def write_templates(folder: Path) -> list[Path]:
    """Write the templates that the folder lacks: one that is there may have been filled in. Returns all."""
    books = {
        "clinical_sheet.xlsx": _book({"Patients": CLINICAL_SHEET, "Volumes": SERIAL_VOLUMES}, _STUDY_ADVICE),
        "new_patients.xlsx": _book({"Patients": NEW_PATIENTS}, ("A row for each new patient.", _EMPTY_CELLS)),
    }
    texts = {
        "clinical_sheet.csv": ",".join(CLINICAL_SHEET) + "\n",
        "serial_volumes.csv": ",".join(SERIAL_VOLUMES) + "\n",
        "new_patients.csv": ",".join(NEW_PATIENTS) + "\n",
        "folder_layout.txt": _FOLDER_LAYOUT,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, book in books.items():
        if not (folder / name).exists():
            book.save(folder / name)
    for name, text in texts.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(text.encode())
    return [folder / name for name in (*books, *texts)]


def _book(sheets: dict[str, tuple[str, ...]], advice: tuple[str, ...]) -> Workbook:
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = "radnest"
    for title, names in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for position, name in enumerate(names, 1):
            _add_column(sheet, position, name)
    notes = book.create_sheet("Notes")
    notes.append(["Column", "What to enter", "Made-up example"])
    for name in dict.fromkeys(name for names in sheets.values() for name in names):
        notes.append([name, EVERY_COLUMN[name].meaning, _EXAMPLES[name]])
    notes.append([])
    for line in advice:
        notes.append([None, line])
    for letter, width in zip("ABC", (30, 100, 20), strict=True):
        notes.column_dimensions[letter].width = width
        notes[f"{letter}1"].font = Font(bold=True)
    return book


def _add_column(sheet: Any, position: int, name: str) -> None:
    cell = sheet.cell(1, position, name)
    cell.font, cell.alignment = Font(bold=True), Alignment(horizontal="center")
    cell.fill = PatternFill("solid", fgColor="FCE8D0" if name in _AFTER else "DCE9F5")
    cell.comment = Comment(EVERY_COLUMN[name].meaning, "radnest", height=90, width=280)
    column = sheet.column_dimensions[cell.column_letter]
    column.width = max(len(name) + 4, 12)
    # As text, an ID keeps its leading zeros.
    column.number_format = {"text": "@", "date": "yyyy-mm-dd"}.get(EVERY_COLUMN[name].holds, "General")
    if rule := _rule(name):
        rule.allow_blank = rule.showErrorMessage = True
        rule.error = f"{EVERY_COLUMN[name].meaning} For example: {_EXAMPLES[name]}."
        rule.add(f"{cell.column_letter}2:{cell.column_letter}{_ROWS}")
        sheet.add_data_validation(rule)


def _rule(name: str) -> DataValidation | None:
    holds = EVERY_COLUMN[name].holds
    if name == "sex" or holds == "yes/no":
        return DataValidation(type="list", formula1='"female,male"' if name == "sex" else '"yes,no"')
    ranges = {
        "date": ("date", 18_264, 73_050),
        "count": ("whole", 1, 50),
        "age": ("decimal", 0, 120),
        "dose": ("decimal", 0, 250),
        "share": ("decimal", 0, 100),
        "volume": ("decimal", 0, 5000),
    }
    if holds not in ranges:
        return None
    kind, lowest, highest = ranges[holds]
    return DataValidation(type=kind, operator="between", formula1=str(lowest), formula2=str(highest))


if __name__ == "__main__":
    write_templates(Path(sys.argv[1]))
