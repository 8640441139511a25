"""What a sheet's columns mean, followed from the command line to the verdict and to new patients."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import radnest
from radnest.model.frozen import load_model
from radnest.report.external import external_verdict
from radnest.study.sharing.external import validate_externally
from tests.cohort.builders import FEATURES, lesion_table, noise_table
from tests.studies import QUICK, QUICK_OPTIONS, opened
from tests.studies import radnest as command


def clinic(rows=120, seed=0):
    """SYNTHETIC patients whose outcome follows Ki67 and age."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % 2)
    return pd.DataFrame(
        {
            "id": [f"SYNTHETIC{seed}{number:03}" for number in range(rows)],
            "age": (random.normal(52, 9, rows) + 8 * y).round(),
            "sex": random.choice(["F", "M"], rows),
            "Ki67": (random.uniform(5, 14, rows) + 4 * y).round(1),
            "Oedema (mm3)": random.uniform(3000, 14000, rows).round(1),
            "Location": random.integers(1, 5, rows),
            "y": y,
        }
    )


def trained(folder, table, **settings):
    study, _ = opened(
        folder, QUICK | {"table.outcome": "y"} | {f"table.{name}": one for name, one in settings.items()}
    )
    study.use_table(table)
    return study, " ".join(study.run("train")["train"])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    study, _ = trained(tmp_path_factory.mktemp("clinic"), clinic(), predictors="all")
    return study.folder.path / "model.radnest"


def test_the_command_joins_files_picks_rows_and_takes_statements(tmp_path):
    table = clinic()
    scans = noise_table(120).assign(id=table["id"], ROI="GTV").drop(columns="y")
    pd.concat([scans, scans.assign(ROI="Brainstem")]).to_csv(tmp_path / "a.csv", index=False)
    table[2:].to_excel(tmp_path / "b.xlsx", index=False)
    options = ["--table", tmp_path / "a.csv", "--table", tmp_path / "b.xlsx", "--keep-rows", "ROI=GTV"]
    for statement in ("y: outcome", "Location: predictor", "Location: category", "Location: 4=3"):
        options += ["--column", statement]
    command("run", tmp_path / "study", *options, "--until", "train", *QUICK_OPTIONS)

    study = radnest.Study(tmp_path / "study")
    assert (
        list(study.features()) == ["id", "age", "sex", *FEATURES, "Location"] and len(study.features()) == 118
    )
    columns = pd.read_csv(tmp_path / "study/columns.csv").set_index("column")
    assert columns.loc["Location", ["role", "kind", "values"]].tolist() == [
        "predictor", "category", "1 = 1; 2 = 2; 3 = 3; 4 = 3"
    ]  # fmt: skip
    assert study.protocol.table.proposed["Ki67"].role == "unused"
    assert load_model(study).recipe.meaning("Location").values == {"4": "3"}
    cohort = pd.read_csv(tmp_path / "study/cohort.csv")
    assert list(cohort["stage"].dropna()) == ["no row in one of the joined files"] * 2


def test_columns_csv_can_be_edited_in_a_spreadsheet(tmp_path):
    study, _ = opened(tmp_path, {"table.outcome": "y"})
    study.use_table(clinic())
    study.run("extract")
    columns = pd.read_csv(tmp_path / "columns.csv").set_index("column")
    columns.loc["Location", ["role", "kind", "values"]] = [
        "predictor",
        "category",
        "1 = base; 2 = base; 4 = unknown",
    ]
    columns.loc["sex", "role"] = "unused"
    columns.to_csv(tmp_path / "columns.csv", sep=";", encoding="utf-8-sig")

    for _ in range(2):
        study = radnest.Study(tmp_path)
        study.run("extract")
        assert list(study.features()) == ["id", "age", "Location"]
        assert set(study.features()["Location"].dropna()) == {"base", "3"}


def test_lesions_under_a_hospital_number_count_as_their_patients(tmp_path):
    table, owner = lesion_table(50)
    study, verdict = trained(tmp_path, table.assign(Akte=7_000_000 + 12_347 * owner))
    assert "no better than chance" in verdict and "cases from" in verdict
    assert study.predictions().groupby(owner)["split"].nunique().max() == 1


def test_a_site_that_is_the_outcome_takes_the_verdict_away(tmp_path):
    table = noise_table().assign(Klinik=lambda table: np.where(table["y"], "Nord", "Süd"))
    table[FEATURES[0]] += 4 * table["y"]
    study, verdict = trained(tmp_path, table)
    assert "Site and outcome cannot be told apart" in verdict and "better than chance" not in verdict
    assert not radnest.predict_table(study, table)["reliable"].any()


def test_a_leak_that_the_user_keeps_is_named_in_the_verdict_and_with_each_prediction(tmp_path):
    table = noise_table().assign(
        post_volume=lambda table: table[FEATURES[0]][::-1].to_numpy() + 4 * table["y"]
    )
    study, verdict = trained(tmp_path, table, predictors=["post_volume"])
    assert "kept 'post_volume'" in verdict
    assert radnest.predict_table(study, table)["note"].str.contains("post_volume").all()


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("Ki67", 0.12, "a percentage and a fraction"),
        ("Oedema (mm3)", 9, "mm³ and cm³"),
        ("age", 0, "far from the usual"),
        ("Ki67", "high", "'high' under 'Ki67' is not a number"),
        ("sex", "X", "too few patients whose Sex is X"),
        ("Ki67", None, "Missing"),
    ],
)
def test_a_doubtful_value_costs_its_own_patient_and_names_the_cause(model, column, value, cause):
    new = clinic(6, seed=1).astype({column: object})
    right = radnest.predict_table(model, new)
    new.loc[2, column] = value
    found = radnest.predict_table(model, new)
    pd.testing.assert_frame_equal(found.drop(2), right.drop(2))
    assert right["reliable"].all() and not found["reliable"][2] and cause in found["note"][2]


def test_a_colleagues_sheet_gives_the_right_auc_or_every_question_at_once(model, tmp_path):
    def validate(table, *statements):
        table.to_csv(tmp_path / "theirs.csv", index=False)
        found = validate_externally(model, tmp_path / "out", tmp_path / "theirs.csv", columns=statements)
        verdict = external_verdict(found)
        return pd.read_csv(tmp_path / "out/results/performance.csv")["auc"][0], " ".join(verdict)

    ours = clinic(seed=2)
    right, _ = validate(ours)
    theirs = ours.assign(Ki67=ours["Ki67"] / 100, sex=ours["sex"].map({"F": 2, "M": 1}))
    theirs = theirs.rename(columns={"age": "Alter", "Location": "Lage", "id": "Kennung"})
    with pytest.raises(radnest.InputError) as refusal:
        validate(theirs)
    assert {question.column for question in refusal.value.questions} == {"Ki67", "sex", "Location"}
    assert '--column "Ki67: x100"' in str(refusal.value)

    answers = ["Ki67: x100", "sex: 1=male", "sex: 2=female"]
    assert validate(theirs, *answers, "Lage: Location")[0] == pytest.approx(right)
    assert "has no Location" in validate(theirs, *answers, "Location: absent")[1]


@pytest.fixture(scope="module")
def model_with_codes(tmp_path_factory):
    table = with_codes(clinic())
    table.loc[0, ["Sexo", "y"]] = ["see Xq 01.02.1950", "died, Xq 4471123"]
    dictionary = {"Sexo": {"values": {table["Sexo"][0]: "F"}}, "y": {"values": {table["y"][0]: "yes"}}}
    study, _ = trained(tmp_path_factory.mktemp("codes"), table, predictors="all", dictionary=dictionary)
    return load_model(study)


def with_codes(table):
    oedema = np.where(table.pop("Oedema (mm3)") > 8000, "yes", "no")
    return table.assign(Oedema=oedema, y=table["y"].astype(object)).rename(
        columns={"Ki67": "CRP (mg/L)", "sex": "Sexo"}
    )


def test_what_was_said_of_one_patients_cell_stays_in_the_study(model_with_codes):
    assert "Xq" not in model_with_codes.protocol.model_dump_json() + model_with_codes.recipe.model_dump_json()


def test_a_column_in_other_codes_or_units_is_converted_or_doubted_as_a_whole(model_with_codes):
    def predict(table, *statements):
        return radnest.predict_table(model_with_codes, table, columns=statements)

    new = with_codes(clinic(20, seed=3))
    right = predict(new)
    assert right["reliable"].all()
    pd.testing.assert_frame_equal(predict(new.assign(Sexo=new["Sexo"].map({"M": "H", "F": "M"}))), right)
    assert not predict(new.assign(Oedema=new["Oedema"].map({"no": 1, "yes": 2})))["reliable"].any()

    decilitres = new.assign(**{"CRP (mg/dL)": new.pop("CRP (mg/L)") / 10})
    assert predict(decilitres[:1], "CRP (mg/dL): CRP (mg/L)")["note"][0].count("is in another unit") == 1
    converted = predict(decilitres, "CRP (mg/dL): CRP (mg/L)", "CRP (mg/dL): x10")
    pd.testing.assert_frame_equal(converted, right)


def test_a_batch_on_a_tenfold_scale_is_doubted_although_a_long_tail_covers_each_value(tmp_path):
    def with_crp(table):
        return table.assign(
            CRP=np.random.default_rng(len(table)).lognormal(2, 1.1, len(table)) * (1 + table["y"])
        )

    study, _ = trained(tmp_path, with_crp(clinic()), predictors="all")
    new = with_crp(clinic(30, seed=4))
    assert radnest.predict_table(study, new)["reliable"].mean() > 0.9
    assert not radnest.predict_table(study, new.assign(CRP=new["CRP"] / 10))["reliable"].any()


def test_predictions_are_printed_in_utf_8_on_any_system(model, tmp_path):
    clinic(1).assign(id="Zoë").to_csv(tmp_path / "new.csv", index=False)
    words = [sys.executable, "-m", "radnest", "predict", model, "--table", tmp_path / "new.csv"]
    printed = subprocess.run(
        words, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert "Zoë" in printed.stdout.decode()
