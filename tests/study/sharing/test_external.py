import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score
from typer.testing import CliRunner

from radnest.cli import app
from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from radnest.report.external import external_verdict
from radnest.study.sharing import external
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.external import validate_externally
from radnest.study.study import Study
from tests.report import studies
from tests.report.studies import HTML_OUTCOME, page, result
from tests.studies import radnest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study():
    return studies.full().folder.path


@pytest.fixture
def validate(study, tmp_path, monkeypatch):
    """Without the report, which takes most of the time."""
    monkeypatch.setattr(external, "external_report", lambda found: None)
    monkeypatch.setattr(external, "report_files", lambda document: {})

    def run(table, changes=None, model=study, folder=tmp_path / "out"):
        table.to_csv(tmp_path / "new.csv", index=False)
        found = validate_externally(
            model, folder, tmp_path / "new.csv", changes=changes, workers=studies.QUIET
        )
        return " ".join(external_verdict(found))

    return run


def test_a_new_cohort_is_scored_by_the_unchanged_model(study, tmp_path):
    table = studies.sheet(90, seed=3, prefix="Ext").drop(columns="hospital")
    table = table.rename(columns={HTML_OUTCOME: "Result", "id": "Code"}).replace(
        {"yes": "grew", "no": "same"}
    )
    table.loc[4, "Result"] = None
    table.to_csv(tmp_path / "new.csv", index=False)
    before, out = (study / "model.radnest").read_bytes(), tmp_path / "out"
    options = [
        "--table",
        str(tmp_path / "new.csv"),
        "--outcome",
        "Result",
        "--positive",
        "grew",
        "--id",
        "Code",
    ]
    CliRunner().invoke(app, ["validate", str(study), str(out), *options], catch_exceptions=False)

    model, known = load_model(study), table.Result.notna()
    table.drop(columns=["Result", "Code"]).to_csv(tmp_path / "blind.csv", index=False)
    blind = [
        one.value
        for one, kept in zip(predict_table(model, tmp_path / "blind.csv"), known, strict=True)
        if kept
    ]
    y, (row,) = table.Result[known] == "grew", result(out, "performance").itertuples()
    assert (study / "model.radnest").read_bytes() == before
    assert row.n == 89
    assert row.auc_low < row.auc == pytest.approx(roc_auc_score(y, blind))
    assert row.brier == pytest.approx(brier_score_loss(y, blind))
    assert row.sensitivity == pytest.approx(
        recall_score(y, [p >= model.predictor.link.threshold for p in blind])
    )
    text = page(out).text
    assert f"outcome better than chance: AUC {row.auc:.2f} ({row.auc_low:.2f} to {row.auc_high:.2f})" in text
    assert "1 with no usable outcome" in text
    assert "Ext0" not in text
    assert len(studies.word(out).inline_shapes) == 2


def test_a_shifted_cohort_shows_as_miscalibrated_and_is_not_corrected(validate):
    table = studies.sheet(200, seed=4, prefix="Ext")
    table["original_firstorder_Skewness"] += 1.5
    assert "too high on average" in validate(table)


def test_a_reversed_outcome_is_pointed_out(validate):
    assert "wrong way round" in validate(studies.sheet(60, 4, "Ext"), {"table.positive": "no"})


def test_the_models_own_patients_are_refused_under_any_ids(validate, study, tmp_path):
    renamed = studies.sheet(prefix="Other").sample(frac=1, random_state=0).round(2)
    for source in (study, study / "model.radnest"):
        with pytest.raises(InputError, match=r"108 of these \d+ patients took part in the model's own study"):
            validate(renamed, model=source)
    with pytest.raises(InputError, match="20 of these 20 patients"):
        validate(studies.sheet(prefix="Other").iloc[30:50])
    assert not (tmp_path / "out").exists()


def test_the_small_model_knows_its_studys_patients_too(validate, study):
    small = study / "small_model.radnest"
    with pytest.raises(InputError, match="the same values as the model's own study"):
        validate(studies.sheet(prefix="Other").round(2), model=small)
    assert "new cohort of 110 patients" in validate(studies.sheet(seed=8), model=small)


def test_the_command_refuses_the_own_cohort_of_a_bundle_in_its_study(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "study")
    studies.sheet(prefix="Other").to_csv(tmp_path / "new.csv", index=False)
    arguments = ["validate", write_bundle(Study(copy)), tmp_path / "out", "--table", tmp_path / "new.csv"]
    finished = radnest(*arguments)
    assert finished.returncode == 2
    assert "108 of these 110 patients took part" in " ".join(finished.stderr.split())


def test_a_model_on_its_own_refuses_its_cohort_by_the_statistics(validate, study, tmp_path):
    alone = shutil.copy(study / "model.radnest", tmp_path)
    with pytest.raises(InputError, match="the model's own cohort, or nearly so"):
        validate(studies.sheet(prefix="Other").sample(frac=0.9, random_state=0).round(2), model=alone)
    assert "better than chance" in validate(studies.sheet(seed=8), model=alone)


def test_another_hospital_may_use_the_same_ids(validate):
    assert "own study." not in validate(studies.sheet(seed=8))


def test_a_few_shared_patients_are_left_out_with_their_other_lesions(validate, tmp_path):
    others = studies.sheet(62, 4, "Ext").assign(lesion=1)
    shared = studies.sheet(prefix="Other").iloc[30:33].assign(lesion=1)
    others.loc[60:, "id"] = shared["id"].iloc[0]
    others.loc[60:, "lesion"] = [2, 3]
    verdict = validate(pd.concat([others, shared]))
    assert "new cohort of 60 patients" in verdict
    assert "leave out 3 patients who took part in the model's own study" in verdict
    stages = result(tmp_path / "out", "predictions")["stage"]
    assert (stages == "a part in the model's own study").sum() == 5


def test_a_colleagues_model_in_a_studys_folder_may_be_validated_on_that_study(validate, study, tmp_path):
    theirs = studies.sheet(seed=8)
    folder = tmp_path / "theirs"
    (folder / "uploads").mkdir(parents=True)
    theirs.to_csv(folder / "features.csv", index=False)
    shutil.copy(Path(__file__).parents[2] / "formats/v1/grade-grid.radnest", folder / "model.radnest")
    uploaded = shutil.copy(study / "model.radnest", folder / "uploads")
    assert "better than chance" in validate(theirs, model=uploaded)


def test_a_patients_rows_count_as_one_patient(validate, tmp_path):
    table = studies.sheet(40, 4, "Ext")
    validate(table)
    once = result(tmp_path / "out", "performance").iloc[0]
    thrice = table.loc[table.index.repeat(3)].assign(lesion=[1, 2, 3] * 40)
    assert "120 cases from 40 patients" in validate(thrice)
    assert result(tmp_path / "out", "performance").auc_low[0] == pytest.approx(once.auc_low)


def test_refusals(validate, study):
    table = studies.sheet(40, 4, "Ext")
    for attempt, words in [
        (lambda: validate(table, folder=study), "folder of its own"),
        (lambda: validate(table.assign(**{HTML_OUTCOME: "no"})), "at least 5 patients of each"),
        (lambda: validate(table.drop(columns=HTML_OUTCOME)), "table.outcome"),
        (lambda: validate(table, {"extraction.bin_width": 5}), "frozen model"),
        (lambda: validate(table[["id", HTML_OUTCOME, "age"]]), "does not seem to have"),
    ]:
        with pytest.raises(InputError, match=words):
            attempt()


def test_an_interval_that_includes_chance_shows_nothing_either_way(validate):
    table = studies.sheet(40, seed=3, prefix="Ext")
    table[HTML_OUTCOME] = table[HTML_OUTCOME].sample(frac=1, random_state=0).to_numpy()
    assert "the model was not shown to be better than chance: AUC" in validate(table)
