import pandas as pd
import pytest

from radnest.cohort.columns.form_fields import fields_for
from radnest.cohort.new_patients import read_new_patients
from radnest.columns import CLINICAL
from radnest.errors import InputError
from radnest.packing import pack, unpack
from tests.cohort.builders import FILLED, PATIENTS, filled_template, load, load_text, write_csv

OWN = "Code,y,Alter,fractions,Rx,Location,Oedema\n" + "".join(
    f"P{n},{n % 2},{50 + n},3,{1800 + 30 * n},{('Base', 'Vault')[n < 6]},{('yes', 'no')[n % 3 == 0]}\n"
    for n in range(12)
)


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
    new = read_new_patients(path, unpack(pack(cohort.recipe)), needed)
    pd.testing.assert_frame_equal(new.predictors, cohort.predictors[needed], check_exact=True)


def test_the_studys_own_headers_and_units_carry_over_in_any_order(tmp_path, own):
    path = write_csv(
        tmp_path / "new.csv", [["extra", *reversed(line.split(","))] for line in OWN.splitlines()]
    )
    new = read_new_patients(path, own.recipe, list(own.predictors))
    pd.testing.assert_frame_equal(new.predictors, own.predictors, check_exact=True)
    assert not any(new.notes.values())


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
        read_new_patients(answers, own.recipe, needed).predictors.iloc[0].tolist()
        == own.predictors.loc["P0", needed].tolist()
    )


def test_what_is_missing_or_unseen_is_named(tmp_path, own):
    path = write_csv(
        tmp_path / "new.csv", [["id", "location", "age"], ["N1", "Falx", ""], ["N2", "BASE", 60]]
    )
    assert read_new_patients(path, own.recipe, ["age", "Location", "bed_gy"]).notes == {
        "N1": [
            "No value for age and bed_gy.",
            "The study had few or no patients with Location 'falx' (it had base and vault).",
        ],
        "N2": ["No value for bed_gy."],
    }


def test_an_empty_form_gives_one_patient(own):
    assert read_new_patients({}, own.recipe, []).predictors.shape == (1, 0)
    assert read_new_patients({"age": None}, own.recipe, ["age"]).notes == {"row-1": ["No value for age."]}


def test_a_damaged_recipe_is_refused():
    with pytest.raises(InputError, match="damaged"):
        fields_for({"given": 3}, ["age"])


def test_a_similar_header_does_not_stand_in_for_a_missing_one(own):
    assert read_new_patients({"Gd-": 2}, own.recipe, ["Gd+", "Gd-"]).notes == {"row-1": ["No value for Gd+."]}
