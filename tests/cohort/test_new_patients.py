import numpy as np
import pandas as pd
import pytest

from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.form_fields import fields_for
from radnest.cohort.columns.recipe import Recipe
from radnest.cohort.columns.statements import with_statements
from radnest.cohort.new_patients import Needs, NewSheets, read_new_patients
from radnest.columns import CLINICAL
from radnest.protocol.cohort import TableSettings
from tests.cohort.builders import FILLED, PATIENTS, filled_template, load, load_text, write_csv

OWN = "Code,y,Alter,fractions,Rx,Location,Oedema\n" + "".join(
    f"P{n},{n % 2},{50 + n},3,{1800 + 30 * n},{('Base', 'Vault')[n < 6]},{('yes', 'no')[n % 3 == 0]}\n"
    for n in range(12)
)


def read(source, recipe, names, usual=None):
    return read_new_patients(source, Needs(names, recipe, usual or {}))


@pytest.fixture
def own(tmp_path):
    return load_text(
        tmp_path,
        OWN,
        id="Code",
        outcome="y",
        predictors="all",
        columns={"age": "Alter", "total_margin_dose_gy": "Rx"},
        units={"total_margin_dose_gy": "cGy"},
        alpha_beta_gy=10,
    )


@pytest.mark.parametrize("needed", [list(CLINICAL), *([name] for name in CLINICAL)])
def test_the_template_gives_the_values_of_training(tmp_path, needed):
    cohort = load(write_csv(tmp_path / "a.csv", FILLED))
    path = filled_template(tmp_path, "new_patients.xlsx", Patients=[[row[0], *row[2:10]] for row in PATIENTS])
    new = read(path, Recipe.model_validate_json(cohort.recipe.model_dump_json()), needed)
    pd.testing.assert_frame_equal(new.predictors, cohort.predictors[needed], check_exact=True)


def test_the_studys_own_headers_and_units_carry_over_in_any_order(tmp_path, own):
    path = write_csv(
        tmp_path / "new.csv", [["extra", *reversed(line.split(","))] for line in OWN.splitlines()]
    )
    new = read(path, own.recipe, list(own.predictors))
    pd.testing.assert_frame_equal(new.predictors, own.predictors, check_exact=True)
    assert not any(new.notes.values()) and not any(new.doubts.values())


def test_a_form_asks_for_sources_in_our_units(own):
    needed = ["Oedema", "bed_gy", "Location"]
    fields = {field.name: field.choices for field in fields_for(own.recipe, needed)}
    assert fields == {
        "fractions": (),
        "total_margin_dose_gy": (),
        "Oedema": ("no", "yes"),
        "Location": ("base", "vault"),
    }
    answers = dict(zip(fields, [3, 18.0, "no", "Vault"], strict=True))
    assert (
        read(answers, own.recipe, needed).predictors.iloc[0].tolist()
        == own.predictors.loc["P0", needed].tolist()
    )


def test_an_empty_form_gives_one_patient(own):
    assert read({}, own.recipe, []).predictors.shape == (1, 0)


def test_a_similar_header_does_not_stand_in_for_a_missing_one(own):
    new = read({"Gd-": 2}, own.recipe, ["Gd+", "Gd-"])
    np.testing.assert_array_equal(new.predictors.iloc[0], [np.nan, 2])


def read_text(folder, text, recipe, names, *statements, usual=None):
    (folder / "new.csv").write_text(text, encoding="utf-8")
    settings = with_statements(TableSettings(), statements, names)
    return read(NewSheets([folder / "new.csv"], settings), recipe, names, usual)


@pytest.mark.parametrize("cell", ["old", "-5", "1,234", "3 Gy"])
def test_one_bad_cell_costs_one_patient(tmp_path, own, cell):
    new = read_text(tmp_path, f"id;age\nA;50\nB;{cell}\nC;60\n", own.recipe, ["age"])
    np.testing.assert_array_equal(new.predictors["age"], [50, np.nan, 60])
    assert [name for name, doubts in new.doubts.items() if doubts] == ["B"]
    assert f"'{cell}' under 'age'" in new.doubts["B"][0]


def test_a_repeated_id_is_caught_unless_lesions_are_numbered(tmp_path, own):
    text = "id,age,{}\n007,50,1\nB,60,1\n7,55,2\n"
    new = read_text(tmp_path, text.format("x"), own.recipe, ["age"])
    assert ["is repeated" in "".join(doubts) for doubts in new.doubts.values()] == [True, False, True]
    assert not any(read_text(tmp_path, text.format("Lesion"), own.recipe, ["age"]).doubts.values())


@pytest.mark.parametrize(
    ("study", "new", "statement", "value"),
    [
        ("Ki67\n18", "Ki67\n18%", None, 18),
        ("Ki67\n0.18", "Ki67\n18%", None, 0.18),
        ("Ki67\n0.18", "Ki67 (%)\n18", None, 0.18),
        ("Ki67\n18%", "Ki67\n18", None, 0.18),
        ("Ki67\n18", "MIB\n0.18", ["MIB: Ki67", "MIB: x100"], 18),
        ("Oedema (mm3)\n9000", "Oedema [cm³]\n9", None, 9000),
        ("Oedema (mm3)\n9000", "Oedema (mm3)\n9 cc", None, 9000),
        ("Oedema (mm3)\n9000", "Oedema\n9", ["Oedema: cm3"], 9000),
        ("initial_volume_cm3\n9", "Initial volume (mm³)\n9000", None, 9),
        ("age\n60", "Edad (meses)\n720", None, 60),
    ],
)
def test_a_stated_unit_is_converted(tmp_path, study, new, statement, value):
    header, cell = study.split("\n")
    cohort = load_text(tmp_path, f"y,{header}\n1,{cell}\n", outcome="y", predictors="all")
    usual = {header: (value / 2, value * 1.5)}
    found = read_text(tmp_path, new, cohort.recipe, [header], *statement or [], usual=usual)
    assert found.predictors[header].tolist() == pytest.approx([value])


def test_the_studys_categories_and_merges_hold_for_new_patients(tmp_path):
    text = "y,sex,Site\n" + "1,F,1\n0,M,2\n0,F,Skull base\n1,M,Skull base\n" * 5
    dictionary = {"Site": {"role": "predictor", "values": {1: "vault", 2: "vault"}}}
    recipe = load_text(tmp_path, text, outcome="y", dictionary=dictionary).recipe
    new = read_text(tmp_path, "Geschlecht,site\nweiblich,2\nmännlich,Skull-Base\n", recipe, ["sex", "Site"])
    assert new.predictors.to_numpy().tolist() == [["female", "vault"], ["male", "skull base"]]


def test_a_form_offers_grades_in_capitals_and_reads_them_back():
    koos = ColumnMeaning(
        header="Koos", name="Koos", role="predictor", kind="category", categories=("i", "iv")
    )
    recipe = Recipe(columns=(koos,))
    (field,) = fields_for(recipe, ["Koos"])
    assert field.choices == ("I", "IV")
    assert list(read({"Koos": "IV"}, recipe, ["Koos"]).predictors["Koos"]) == ["iv"]
