from pathlib import Path

import openpyxl
import pytest

from radnest.cohort.templates import write_templates
from radnest.errors import InputError
from tests.cohort.builders import load

COMMITTED = Path(__file__).resolve().parents[2] / "data_templates"


def contents(path):
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8")
    return {
        sheet.title: (
            [[(cell.value, cell.comment and cell.comment.text) for cell in row] for row in sheet.rows],
            [
                (str(rule.sqref), rule.formula1, rule.formula2)
                for rule in sheet.data_validations.dataValidation
            ],
        )
        for sheet in openpyxl.load_workbook(path)
    }


def test_the_committed_templates_are_the_ones_that_the_package_writes(tmp_path):
    written = {path.name: contents(path) for path in write_templates(tmp_path)}
    assert written == {path.name: contents(path) for path in COMMITTED.iterdir()}


@pytest.mark.parametrize("name", ["clinical_sheet.xlsx", "clinical_sheet.csv"])
def test_an_unfilled_template_holds_nobody_to_train_on(name):
    with pytest.raises(InputError, match="no rows under its headers"):
        load(COMMITTED / name)


def test_a_filled_template_is_not_overwritten(tmp_path):
    for path in write_templates(tmp_path):
        path.write_text("mine")
    assert {path.read_text() for path in write_templates(tmp_path)} == {"mine"}
