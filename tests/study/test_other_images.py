"""Studies with several sequences, a second reader, and perturbed outlines."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from scipy import ndimage
from typer.testing import CliRunner

from radnest.cli import app
from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_one
from radnest.model.spread import outline_spread
from radnest.report.pages.prediction import prediction_page, prediction_view
from radnest.report.sections.feature_images import feature_images
from radnest.report.sections.robustness import robustness
from radnest.study.sharing.external import validate_externally
from radnest.study.steps.report import gather_evidence
from radnest.study.steps.train import StudyTraining
from tests.app.clicking import AppPage
from tests.features.cases import head
from tests.imaging.scan_files import dice, placed, save, zipped
from tests.report.studies import QUICK, words_of
from tests.studies import opened, result

pytestmark = pytest.mark.slow

IDS = [f"P{number}" for number in range(1, 33)]
READ_TWICE = IDS[:20]
SETTINGS = QUICK | {
    "table.outcome": "y",
    "table.site": "hospital",
    "scans.sequence": "all",
    "extraction.classes": ["firstorder"],
    "extraction.filters": ["original", "gradient"],
    "robustness.patients": 10,
    "robustness.perturbations": 2,
    "split.test_share": 0.2,
    "model.baselines": False,
}


def images(number):
    """Odd numbers have the event, and a bright tumour on T2."""
    (t1, mask, spacing), (t2, *_) = (
        head(seed, (20, 32, 32), (1.5, 1, 1), 5 + number % 5 / 2) for seed in (number, 100 + number)
    )
    second = ndimage.binary_dilation(mask) if number % 3 else np.roll(mask, 1, axis=2)
    arrays = {"T1": t1, "T2": t2 + 300 * mask * (number % 2), "mask": mask, "second": second}
    return {name: placed(voxels.astype(np.int16), spacing[::-1]) for name, voxels in arrays.items()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequences")
    for number, name in enumerate(IDS, 1):
        for kind, image in images(number).items():
            if kind != "second":
                save(image, folder / f"study/scans/{name}/{kind}.nii.gz")
            elif name in READ_TWICE:
                save(image, folder / f"study/second/{name}_reader2.nii.gz")
    sheet = {"id": IDS, "y": [1, 0] * 16, "z": [0, 0, 1, 1] * 8, "hospital": ["A", "B", "", "A"] * 8}
    pd.DataFrame(sheet).to_csv(folder / "study/sheet.csv", index=False)
    study, _ = opened(folder / "study", SETTINGS)
    study.use_table(folder / "study/sheet.csv")
    study.add_scans(folder / "study/scans")
    study.run("train")
    return study


@pytest.fixture
def folder(original, tmp_path):
    copy, _ = opened(shutil.copytree(original.folder.path, tmp_path / "study"))
    copy.patients()  # From now on it knows its own scans, not the original's.
    copy.save()
    return copy.folder.path


def rerun(folder, changes=None, second=None, until="train"):
    study, watch = opened(folder, changes)
    if second:
        study.use_second_masks(second)
    study.run(until)
    watch.jobs.pop("Looking at the files", None)
    return study, watch.jobs


def command(*words):
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return pd.read_csv(io.StringIO(done.stdout), float_precision="round_trip")


def side(study, name):
    return list(result(study, "split.csv").query("split == @name")["id"])


def test_a_test_patients_zip_gives_the_studys_features_and_probability(original, tmp_path):
    name, root = side(original, "test")[0], original.folder.path
    files = zipped(root / "scans" / name, tmp_path / f"{name}.zip")
    row = result(original, "features.csv").set_index("id").loc[name]
    assert command("measure", files, "--sequence", "T1", "--sequence", "T2").set_index("feature")["value"][
        "T2_original_firstorder_Mean"
    ] == pytest.approx(row["T2_original_firstorder_Mean"], rel=1e-12)
    predicted = command("predict", root, "--scan", files, "--perturbations", 3).iloc[0]
    expected = result(original, "results/predictions.csv").set_index("id").loc[name, "probability"]
    assert predicted["probability"] == pytest.approx(expected, abs=1e-9) and predicted["outlines"] == 3
    assert predicted["probability_low"] <= expected <= predicted["probability_high"]
    assert predicted["probability_low"] < predicted["probability_high"]


def test_prediction_checks_the_models_sequences(original, tmp_path):
    model = load_model(original.folder.path)
    assert model.card.sequences == {"T1": ["T1"], "T2": ["T2"]}
    files = shutil.copytree(original.folder.path / "scans/P1", tmp_path / "new")
    usual = predict_one(model, files, files)
    assert "slightly different outlines" in prediction_page(prediction_view(model, usual, ""))
    assert (
        outline_spread(model, usual, 2).low == outline_spread(model, predict_one(model, files, files), 2).low
    )
    (files / "T2.nii.gz").rename(files / "flair.nii.gz")
    with pytest.raises(InputError, match="no series called T2"):
        predict_one(model, files, files)
    renamed = predict_one(model.reading(sequence="T2=flair"), files, files)
    assert renamed.value == usual.value
    assert "T2: The scan is called flair, but the model learnt from T2." in renamed.doubts


def test_an_external_cohort_may_call_a_sequence_otherwise(original, folder, tmp_path):
    shutil.rmtree(folder / "scans")
    for number, name in enumerate(IDS[:10], 41):  # Other patients, under the same IDs.
        for kind, file_name in {"T1": "T1", "T2": "tse", "mask": "mask"}.items():
            save(images(number)[kind], folder / f"scans/{name}/{file_name}.nii.gz")
    changes, workers = {"scans.sequence": ["T2=tse"]}, original.workers
    validate_externally(
        folder, tmp_path / "out", folder / "sheet.csv", folder / "scans", None, changes, workers
    )
    assert pd.read_csv(tmp_path / "out/results/performance.csv").loc[
        0, ["n", "auc"]
    ].tolist() == pytest.approx([10, 1])


def test_the_models_own_scans_are_refused_as_an_external_cohort_under_other_ids(original, folder, tmp_path):
    for name in IDS[:10]:
        shutil.copytree(folder / "scans" / name, tmp_path / "renamed" / f"Case{name}")
    sheet = pd.read_csv(folder / "sheet.csv").head(10)
    sheet.assign(id="Case" + sheet["id"]).to_csv(tmp_path / "renamed.csv", index=False)
    with pytest.raises(InputError, match="10 of these 10 patients took part"):
        validate_externally(
            folder, tmp_path / "out", tmp_path / "renamed.csv", tmp_path / "renamed", workers=original.workers
        )


def test_a_patient_who_lacks_a_sequence_gets_the_reason(folder):
    (folder / "scans/P3/T2.nii.gz").unlink()
    save(images(73)["T1"], folder / "scans/P3/T1.nii.gz")  # So these are new files, and not what is left.
    study, jobs = rerun(folder, until="extract")
    assert jobs == {"Preparing": 1}
    assert "no series called T2" in result(study, "cohort.csv").set_index("id").loc["P3", "reason"]


def test_fewer_sequences_or_another_outcome_need_neither_files_nor_measuring(folder):
    before = result(opened(folder)[0], "features.csv")
    shutil.rmtree(folder / "scans")
    study, jobs = rerun(folder, {"table.outcome": "z"})
    assert list(jobs) == ["Training"] and load_model(folder).card.outcome_kind.target == "z: yes"
    study, jobs = rerun(folder, {"scans.sequence": "T2"}, until="extract")
    assert jobs == {}
    assert result(study, "features.csv")["gradient_firstorder_Mean"].equals(
        before["T2_gradient_firstorder_Mean"]
    )


def test_perturbing_needs_no_files_and_spares_the_test_set(folder):
    shutil.rmtree(folder / "scans")
    study, jobs = rerun(folder, {"robustness.patients": 12})
    assert list(jobs) == ["Trying other outlines", "Training"] and jobs["Trying other outlines"] == 2
    for name in ("outlines", "steadiness"):
        outlines = result(study, f"results/{name}.csv")
        assert len(outlines) == 24 and set(outlines["id"]) < set(side(study, "development"))
    assert set(result(study, "results/robustness.csv")["n"]) == {12}


def test_without_steadying_perturbed_outlines_leave_the_model_alone(original, folder):
    study, _ = rerun(folder, {"model.steadiness": 0})
    unsteadied = result(study, "results/predictions.csv")
    assert not unsteadied.equals(result(original, "results/predictions.csv"))
    study, jobs = rerun(folder, {"robustness.perturbations": 0})
    assert jobs == {} and result(study, "results/predictions.csv").equals(unsteadied)
    assert not (folder / "results/robustness.csv").exists()


def test_a_second_reader_gives_dice_icc_and_replicates(folder, tmp_path):
    save(placed(np.zeros((20, 32, 32), np.uint8)), folder / "second/P20_reader2.nii.gz")
    study, jobs = rerun(folder, second=folder / "second")
    assert jobs == {
        "Preparing": 20,
        "Measuring": 19,
    }  # They only judge the model, so nothing is trained again.
    assert load_model(folder).card.validation.steadiness.by_reader
    cohort = result(study, "cohort.csv").set_index("id")
    assert cohort.loc["P4", "dice"] == pytest.approx(
        dice(*(sitk.GetArrayFromImage(images(4)[kind]) for kind in ("mask", "second")))
    )
    assert cohort.loc["P20", "status"] == "included" and "empty" in cohort.loc["P20", "flags"]

    shutil.rmtree(folder / "scans"), shutil.rmtree(folder / "second")
    study.set({"selection.min_icc": 0.5})
    data = StudyTraining(study.patients()).development
    (second,) = data.replicates
    assert set(second.index) == set(IDS[:19]) & set(side(study, "development"))
    assert set(data.sites.dropna()) == {"A", "B"}
    column = "T2_original_firstorder_Mean"
    first, other = data.features.loc[second.index, column], second[column]
    between, error, n = 2 * ((first + other) / 2).var(), (first - other).var() / 2, len(first)
    readers = n * (first - other).mean() ** 2 / 2
    table = result(study, "results/robustness.csv").set_index("feature")
    assert table.loc[column, "icc"] == pytest.approx(
        (between - error) / (between + error + 2 * (readers - error) / n)
    )
    assert table.loc[column, "outlines"] == "second reader"


def test_a_second_reader_without_the_scans_is_refused_and_loses_nothing(folder):
    shutil.rmtree(folder / "scans")
    with pytest.raises(InputError, match="they or their scans are no longer there"):
        rerun(folder, second=folder / "second")
    assert rerun(folder)[1] == {}


def test_the_report_tells_what_was_done(folder):
    study, _ = rerun(folder, until="explain")
    evidence = gather_evidence(StudyTraining(study.patients()), study.workers)
    section, icc = robustness(evidence), result(study, "results/robustness.csv")["icc"]
    assert f"Of 72 image features, {(icc >= 0.9).sum()} had" in words_of(section)
    assert "perturbed 2 times" in section.main_methods[0].text
    assert section.answers["METRICS 14"].status == "Draft"
    assert not any(f"{name} " in words_of(section) for name in IDS)
    assert [block.name for block in feature_images(evidence).blocks] == ["feature_images"]


def test_the_notebook_asks_which_series_is_which_sequence(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = shutil.copytree(original.folder.path / "scans/P1", tmp_path / "new")
    (files / "T2.nii.gz").rename(files / "tse, axial.nii.gz")
    page = AppPage("05_predict", model=original.folder.path / "model.radnest")
    page.press("One patient")
    page.drop("scan", files)
    page.tick("tse, axial", nth=-1)
    page.press("Predict")
    assert "probability of “y: yes”" in page.text()


def test_other_outlines_keep_the_patients_site(folder):
    pd.read_csv(folder / "sheet.csv").fillna("B").to_csv(folder / "sheet.csv", index=False)
    study, _ = rerun(folder, {"model.combat": True})
    model, rows = load_model(folder), result(study, "results/outlines.csv")
    files = folder / "scans" / rows["id"][0]
    spread = outline_spread(model, predict_one(model, files, files, folder / "sheet.csv"), 2)
    in_study = rows.loc[rows["id"] == files.name, "probability"]
    assert model.predictor.sites and list(spread.values) == pytest.approx(list(in_study), abs=1e-9)
