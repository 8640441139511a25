import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from sklearn.metrics import roc_auc_score

import radnest
from radnest.app.jobs.joining_scans import join_exports
from radnest.app.jobs.new_outlines import draw_outlines
from radnest.errors import InputError
from radnest.imaging.outlines.edges import OFF_THE_EDGES
from radnest.model.frozen import load_model
from radnest.model.new_values import read_for_model
from radnest.model.predict import predict_one, predict_scans
from radnest.study.parallel import Workers
from radnest.study.sharing.bundle import write_bundle
from tests.app.clicking import AppPage, words_in
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series, write_visits
from tests.imaging.scan_files import blob, grey, placed, save
from tests.studies import QUICK, feature_table, opened

pytestmark = pytest.mark.slow


def export(folder, count, tumour, first_seed=0):
    """Write synthetic DICOM with two structures for each patient, and give their sheet."""
    rows = []
    for seed in range(first_seed, first_seed + count):
        name = f"P{seed}"
        structures = {"Cochlea": ball(CENTRE, 3, 2.0), tumour: ball(CENTRE, 5 + seed % 2 + seed % 5 / 5, 2.0)}
        write_series(folder / name, placed(grey(seed)), PatientID=name)
        write_rtstruct(folder / name / "rs.dcm", structures, PatientID=name)
        rows.append({"id": name, "age": 45 + 12 * (seed % 2) + seed % 17, "y": seed % 2})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rtstructs")
    settings = {
        "table.outcome": "y",
        "scans.structure": ["GTV"],
        "extraction.classes": ["firstorder"],
        "preparation.bias_correction": False,
    }
    study, _ = opened(folder / "study", QUICK | settings)
    study.use_table(export(folder / "scans", 42, "GTV"))
    study.add_scans(folder / "scans")
    study.run("train")
    return study.folder.path / "model.radnest"


@pytest.fixture(scope="module")
def colleague(model, tmp_path_factory):
    """Scans and a sheet under other names, with the outcomes and the right probabilities."""
    folder = tmp_path_factory.mktemp("colleague")
    sheet = export(folder / "scans", 20, "Tumor, links", first_seed=100)
    right = radnest.predict_scans(model, folder / "scans", sheet, structure="Tumor*", jobs=1).set_index("id")
    theirs = {
        "Nummer": sheet["id"],
        "Jahre": sheet["age"],
        "Ergebnis": np.where(sheet["y"], "gut", "schlecht"),
    }
    theirs["Vol change at 2y (%)"] = np.arange(20) - 10
    pd.DataFrame(theirs).to_csv(folder / "theirs.csv", index=False)
    return folder, sheet.set_index("id").assign(probability=right["probability"])


def give_files(page, task, folder):
    page.press("Continue")
    assert "scans and outlines first" in page.text()
    page.drop(f"{task} scans", folder / "scans")
    page.drop(f"{task} sheet", folder / "theirs.csv")
    assert "20 patients with a scan and an outline" in page.text()
    page.press("Continue")
    page.pick("Patient ID", "Nummer")
    page.pick("Age", "Jahre")


def test_a_batch_of_rtstructs_with_other_names_and_headers_is_predicted(model, colleague):
    folder, right = colleague
    page = AppPage("05_predict", model=model)
    page.press("Several patients")
    give_files(page, "several", folder)
    page.press("Continue")
    assert "In the model's study it was mostly called GTV" in page.text()
    assert not page.is_ticked("Cochlea") and not page.is_ticked("Tumor, links")
    page.tick("Tumor, links")
    page.press("Predict for all")
    assert "With other outlines" in page.text() and "Vol change" not in page.text()
    page.press("Download as CSV")
    found = pd.read_csv(io.BytesIO(page.downloaded()[1]), index_col="id")
    assert found["probability"].to_dict() == pytest.approx(right["probability"].to_dict(), abs=1e-3)
    page.press("Download for Excel")
    workbook = pd.read_excel(io.BytesIO(page.downloaded()[1]), dtype=str, keep_default_na=False)
    notes = " ".join(pd.read_excel(io.BytesIO(page.downloaded()[1]), "Note")["Note"])
    for words in (f"threshold of {load_model(model).predictor.link.threshold:.0%}", "rests on few patients"):
        assert words in page.text() and words in notes
    assert len(workbook) == 20 and " ".join(workbook.iloc[0]).strip() in page.text()

    page.press("Other patients")
    page.press("Empty everything")
    assert "Take out" not in page.labels()
    assert [path for path in page.panel.scratch.rglob("*") if path.is_file()] == []


def test_so_is_a_model_tested_and_another_structure_takes_the_result_away(model, colleague):
    folder, right = colleague
    page = AppPage("05_predict", model=model)
    page.press("Test the model")
    give_files(page, "test", folder)
    page.pick("The outcome's column", "Ergebnis")
    page.pick("The event to predict", "gut")
    page.press("Continue")
    page.tick("Tumor, links")
    page.press("Test the model")
    assert f"AUC {roc_auc_score(right['y'], right['probability']):.2f}" in page.text()
    assert "typical value" not in page.text() and "Nobody was left out" in page.text()
    assert "Sensitivity" in page.text() and "In its own study" in page.text()
    assert page.markup().count('class="rn-picture"') == 2
    page.press("Download the predictions")
    found = pd.read_csv(io.BytesIO(page.downloaded()[1]))
    assert sorted(found["probability"]) == pytest.approx(sorted(right["probability"]), abs=1e-3)

    page.go("Outlines")
    page.tick("Cochlea")
    page.go("Results")
    assert "AUC" not in page.text()


def leave_out_the_first(page, name):
    page.press("Leave out")
    page.pick("Why?", "The outline does not lie")
    page.press(f"Leave {name} out")


def test_those_left_out_are_counted_and_a_choice_after_a_test_is_told(model, colleague):
    folder, right = colleague
    for name in right.index:
        shutil.copytree(folder / "scans" / name, f"scans/DOE_{name}")
    theirs = pd.read_csv(folder / "theirs.csv")
    theirs.loc[19, "Ergebnis"] = None
    theirs.to_csv("theirs.csv", index=False)
    page = AppPage("05_predict", model=model)
    page.press("Test the model")
    give_files(page, "test", Path.cwd())
    page.pick("The outcome's column", "Ergebnis")
    page.pick("The event to predict", "gut")
    page.press("Continue")
    page.tick("Tumor, links")
    assert "P100" in page.text() and "DOE" not in page.text()
    leave_out_the_first(page, "P100")
    page.press("Test the model")
    scored = right.drop(index=["P100", "P119"])
    assert f"AUC {roc_auc_score(scored['y'], scored['probability']):.2f}" in page.text()
    assert "your cohort of 18 patients" in page.text() and "flatters" not in page.text()
    assert "P100 Left out by the investigator" in page.text() and "P119 No usable outcome" in page.text()

    page.go("Outlines")
    leave_out_the_first(page, "P101")
    page.press("Test the model")
    page.press("Download the report")
    report = words_in(page.downloaded()[1].decode())
    for shown in (page.text(), report):
        assert "2 by the investigator (“The outline does not lie on the tumour”: 2)" in shown
        assert "1 with no usable outcome" in shown and "flatters the figures" in shown
    assert "P100" not in report

    page.go("Outlines")
    page.press("Take back in", 1)
    page.go("Results")
    assert "AUC" not in page.text() and "There is no result yet" in page.text()


def test_a_patient_who_is_left_out_of_a_batch_gets_no_prediction(model, colleague):
    folder, right = colleague
    for name in ("P100", "P101"):
        shutil.copytree(folder / "scans" / name, f"scans/{name}")
    right.iloc[:2][["age"]].to_csv("two.csv")
    page = AppPage("05_predict", model=model, scans="scans", table="two.csv", structure="Tumor*")
    page.press("Several patients")
    page.go("Outlines")
    leave_out_the_first(page, "P100")
    page.press("Predict for all")
    assert "There is a prediction for 1 of 2" in page.text()
    assert "left out Left out by the investigator: The outline does not lie" in page.text()


def test_the_outline_gives_the_volume_whatever_else_the_sheet_has(model, colleague):
    folder, right = colleague
    frozen = load_model(model).reading(structure="Tumor*")
    right[["age"]].assign(**{"Tumour vol (cc)": 99}).to_csv("sheet.csv")
    files = folder / "scans" / "P100"
    prediction = predict_one(frozen, files, files, Path("sheet.csv"), "P100")
    assert prediction.row["initial_volume_cm3"].item() == prediction.scanned.measurement.volume_cm3
    assert "initial_volume_cm3" not in " ".join(prediction.doubts + prediction.notes)
    assert read_for_model(frozen, Path("sheet.csv"), with_scans=True).absent == {}
    without_scans = read_for_model(frozen, Path("sheet.csv"), with_scans=False)
    assert without_scans.absent["initial_volume_cm3"] == ["Tumour vol (cc)"]


def test_the_empty_sheet_once_filled_in_gives_the_predictions(trained_folder, small_cohort):
    page = AppPage("05_predict", model=trained_folder / "model.radnest")
    page.press("Several patients")
    page.press("Download an empty sheet")
    empty = pd.read_excel(io.BytesIO(page.downloaded()[1]))
    pd.read_csv(small_cohort.new_table)[empty.columns].to_excel("filled.xlsx", index=False)
    page.drop("several sheet", "filled.xlsx")
    page.drop("several scans", small_cohort.new_scans)
    page.go("Results")
    page.press("Predict for all")
    first = radnest.predict_scans(trained_folder, small_cohort.new_scans, "filled.xlsx", jobs=1).iloc[0]
    assert f"{first['id']} {first['probability']:.0%}" in page.text()


def test_a_colleague_tests_the_model_in_a_bundle(reported):
    mine = feature_table(seed=1)
    mine = mine.drop(columns="y").assign(Result=mine["y"].map({0: "poor", 1: "good"}))
    mine.to_csv("mine.csv", index=False)
    page = AppPage("05_predict", model=write_bundle(opened(reported)[0]))
    page.press("Test the model")
    page.drop("test sheet", Path("mine.csv"))
    page.press("Continue")
    assert "no column" in page.text().lower()
    page.pick("The outcome's column", "Result")
    page.pick("The event to predict", "good")
    page.press("Test the model")
    auc = roc_auc_score(mine["Result"] == "good", load_model(reported).predictor.predict(mine))
    assert f"AUC {auc:.2f}" in page.text()


def test_an_outline_beside_its_tumour_comes_first_among_new_patients(model):
    blank = placed(grey())
    places = sitk.GetArrayFromImage(
        sitk.PhysicalPointSource(
            sitk.sitkVectorFloat64, blank.GetSize(), blank.GetOrigin(), blank.GetSpacing()
        )
    )
    for seed in range(6):
        tumour_at = CENTRE + np.array([7, 7, 0]) * (seed == 4)
        is_tumour = np.linalg.norm(places - tumour_at, axis=-1) < 5
        folder = Path("scans", f"P{seed}")
        scan = placed((grey(seed) + 600 * is_tumour).astype(np.int16))
        write_series(folder, scan, PatientID=folder.name, SeriesDescription="t2_tse" if seed == 1 else "t1")
        write_rtstruct(folder / "rs.dcm", {"GTV": ball(CENTRE, 5, 2.0)}, PatientID=folder.name)
    cards = draw_outlines(Workers(1, say=print), load_model(model), Path("scans"), None)
    assert [name for name, card in cards.items() if OFF_THE_EDGES in card.doubts] == ["P4"] == list(cards)[:1]
    assert [name for name, card in cards.items() if "called t2_tse" in card.doubts] == ["P1"]


def test_a_further_export_adds_patients_and_corrects_one(model, colleague):
    folder, right = colleague
    for name, source in {
        "first/P100": "P100",
        "first/P101": "P107",
        "P101": "P101",
        "third/P102": "P102",
    }.items():
        shutil.copytree(folder / "scans" / source, name)
    right.loc[["P100", "P101", "P102"], ["age"]].to_csv("new.csv")
    page = AppPage("05_predict", model=model)
    page.press("Several patients")
    page.drop("several sheet", "new.csv")
    page.drop("several scans", shutil.make_archive("first", "zip", "first"))
    page.drop("several more scans", "P101")
    assert "The new files are now used for P101" in page.text()
    page.drop("several more scans", shutil.make_archive("third", "zip", "third"))
    assert "3 patients with a scan and an outline" in page.text()
    page.go("Outlines")
    page.tick("Tumor, links")
    page.press("Predict for all")
    page.press("Download as CSV")
    found = pd.read_csv(io.BytesIO(page.downloaded()[1])).set_index("id")["probability"]
    assert found.to_dict() == pytest.approx(right["probability"].head(3).to_dict())
    assert len(list(page.panel.scratch.rglob("rs.dcm"))) == 3


def test_exports_with_images_and_masks_in_folders_of_their_own_are_joined():
    for export, numbers in {"one": (1, 2), "other": (2, 3)}.items():
        for number in numbers:
            save(grey(number + 10 * (export == "other")), Path(export, "images", f"P{number}.nii.gz"))
            save(blob(), Path(export, "masks", f"P{number}.nii.gz"))
    names, replaced = join_exports(Workers(1, say=print), Path("one"), Path("other"), Path("joined"))
    assert list(names) == ["P1", "P2", "P3"] and replaced == ["P2"]
    assert Path("joined/P2/images/P2.nii.gz").read_bytes() == Path("other/images/P2.nii.gz").read_bytes()


def test_a_prediction_from_the_earlier_of_two_visits_is_not_to_be_relied_on(model):
    folder = Path("scans/P1")
    for prefix, day, uid in [("A", "20210304", "1.2.3.1"), ("B", "20190304", "1.2.3.2")]:
        write_series(folder, placed(grey()), prefix, StudyDate=day, SeriesInstanceUID=uid)
    write_rtstruct(folder / "rs.dcm")
    for series, is_doubted in {"t1_mprage #1": False, "t1_mprage #2": True}.items():
        found = predict_one(load_model(model).reading(sequence=[series]), folder, folder, {"age": "55"})
        assert any("later visit" in doubt for doubt in found.doubts) == is_doubted


def test_a_new_patient_is_measured_at_the_latest_visit_and_a_treated_one_at_the_first(model):
    folder = write_visits(Path("scans/P1"), ["20190304", "20210304"])
    frozen = load_model(model)
    new = predict_one(frozen, folder, folder, {"age": "55"})
    treated = predict_one(replace(frozen, is_under_test=True), folder, folder, {"age": "55"})
    assert new.scanned.measurement.volume_cm3 > 1.4 * treated.scanned.measurement.volume_cm3
    assert any("an earlier visit too, 731 days before" in note for note in new.notes)
    assert not any("visit" in doubt for doubt in new.doubts + treated.doubts)


def test_a_wild_value_in_a_batch_is_shown_before_anything_is_predicted(model, colleague):
    folder, sheet = colleague
    sheet = sheet[["age"]].copy()
    sheet.loc["P103", "age"] = 610
    sheet.to_csv("new.csv")
    page = AppPage("05_predict", model=model)
    page.press("Several patients")
    page.press("Continue")
    page.drop("several scans", folder / "scans")
    page.drop("several sheet", Path("new.csv"))
    page.press("Continue")
    assert "Unusual values: 1 patient" in page.text() and "P103: " in page.text()


@pytest.mark.parametrize("is_under_test", [False, True])
def test_a_new_sheets_treatment_date_picks_the_visit(model, is_under_test):
    folder = write_visits(Path("scans/P1"), ["20180101", "20190304", "20210304"])
    Path("new.csv").write_text("id,age,Date of SRS\nP1,55,2019-03-05\n")
    frozen = replace(load_model(model), is_under_test=is_under_test)
    (in_a_batch,) = predict_scans(frozen, Path("scans"), Path("new.csv"))
    for prediction in (in_a_batch, predict_one(frozen, folder, folder, Path("new.csv"))):
        assert "an earlier visit too, 427 days before" in prediction.full_note
        assert "a later visit too, 731 days after" in prediction.full_note


def test_the_wrong_sheet_for_a_batch_is_suspected_before_any_outline_is_drawn(model, colleague):
    Path("new.csv").write_text("id,age\nQ1,55\nQ2,60\n")
    with pytest.raises(InputError, match="Is this the sheet for these scans"):
        draw_outlines(Workers(1, say=print), load_model(model), colleague[0] / "scans", Path("new.csv"))
