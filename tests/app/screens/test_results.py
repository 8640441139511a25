import io
import shutil
import zipfile
from pathlib import Path

import pytest

from radnest.model.frozen import load_model
from radnest.study.study import Study
from tests.app.clicking import AppPage
from tests.studies import feature_table, table_study

TESTS = Path(__file__).parents[2]


def test_the_card_comes_first_and_each_table_says_whom_it_rests_on(reported):
    page = AppPage("04_explain", study_folder=reported)
    nested, test = load_model(reported).card.validation.estimates
    text = page.text()
    in_order = [
        "The model predicts “y: yes” better than chance.",
        f"AUC {nested.value:.2f} (95% interval {nested.low:.2f} to {nested.high:.2f})",
        "Enough patients: no",
        "How well it tells patients apart",
        "What the model leans on",
        f"in nested cross-validation of {nested.size}. Your model had",
        f"comes from the {test.size} of the test set only",
    ]
    places = [text.index(words) for words in in_order]
    assert places == sorted(places) and 'class="rn-verdict doubt"' in page.markup()
    assert 'alt="ROC curve"' in page.markup() and 'alt="Calibration"' in page.markup()
    page.press("More figures")
    page.pick("Figure", "Patient flow")
    assert 'alt="Patient flow"' in page.markup()


@pytest.mark.slow
def test_a_model_of_noise_is_red_and_its_report_is_made_without_scoring_again(tmp_path):
    study, _ = table_study(tmp_path / "noise", feature_table(signal=0), {"split.test_share": 0.2})
    study.run("train")
    scorings = (tmp_path / "noise/test_log.csv").read_bytes()
    page = AppPage("04_explain", study_folder=tmp_path / "noise")
    page.press("Make the figures and the report")
    assert 'class="rn-verdict problem"' in page.markup() and "no better than chance" in page.text()
    assert (tmp_path / "noise/test_log.csv").read_bytes() == scorings


@pytest.mark.slow
@pytest.mark.parametrize("stored", ["formats/v1/study.zip", "migrations/format_1_study.zip"])
def test_a_study_of_format_1_shows_its_results_and_downloads_with_nothing_trained(stored, tmp_path):
    folder = tmp_path / "studies/old"
    shutil.unpack_archive(TESTS / stored, folder)
    kept = ("test_log.csv", "split.csv", "results/predictions.csv", "model.radnest")
    before = [(folder / name).read_bytes() for name in kept]
    deciding = load_model(folder).card.validation.deciding

    page = AppPage(study_folder="old")
    assert page.steps()["Train"] == "done"
    if "Make the figures and the report" in page.labels():
        page.press("Make the figures and the report")
    assert f"AUC {deciding.value:.2f} (95% interval" in page.text()
    for step in page.steps():
        page.go(step)
    names = []
    for nth in range(page.labels().count("Download")):
        page.press("Download", nth)
        name, content = page.downloaded()
        assert name.endswith((".html", ".csv", ".radnest")) or zipfile.is_zipfile(io.BytesIO(content))
        assert content
        names.append(name)
    assert {
        f"old_{name}" for name in ("report.docx", "report.html", "tables.xlsx", "model.radnest", "bundle.zip")
    } <= set(names)
    assert [(folder / name).read_bytes() for name in kept] == before and not (folder / "previous").exists()


def test_making_the_report_never_trains_although_the_file_of_columns_was_edited(untrained):
    Study(untrained).run("train")
    before = {name: (untrained / name).read_bytes() for name in ("model.radnest", "test_log.csv")}
    columns = untrained / "columns.csv"
    columns.write_text(columns.read_text().replace("original_glcm_F0,predictor", "original_glcm_F0,unused"))
    page = AppPage("04_explain", study_folder=untrained)
    page.press("Make the figures and the report")
    assert "Nothing was trained or scored" in page.text()
    assert before == {name: (untrained / name).read_bytes() for name in before}


def test_the_terms_are_explained_and_new_names_for_the_outcomes_are_no_further_scoring(reported):
    page = AppPage(study_folder="Reported")
    assert "What the words mean AUC Take one patient with the event" in page.text()
    scorings = (reported / "test_log.csv").read_bytes()
    study = page.study
    study.set({"table.outcome_names": {study.cohort().outcome_kind.target: "Progression"}})
    study.run()
    assert "“Progression”" in AppPage().text() and "“Progression”" in (reported / "report.html").read_text()
    assert (reported / "test_log.csv").read_bytes() == scorings
