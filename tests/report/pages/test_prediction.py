import re
import zipfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

from radnest.model.frozen import load_model, load_quietly
from radnest.model.predict import predict_one, predict_table
from radnest.model.prediction import Spread
from radnest.report.feature_meanings import meaning_of
from radnest.report.pages.batch import batch_table
from radnest.report.pages.bundle_readme import bundle_readme
from radnest.report.pages.prediction import prediction_fragment, prediction_page, prediction_view
from tests.studies import radnest

FORMAT_1 = Path(__file__).parents[2] / "formats/v1"


@pytest.fixture(scope="module")
def model(trained_folder):
    return load_model(trained_folder)


@pytest.fixture(scope="module")
def view(model, small_cohort):
    folder = small_cohort.new_scans / "SYNTHETIC-NEW-2"
    prediction = predict_one(model, folder / "T1C.nii.gz", folder / "mask.nii.gz", small_cohort.new_table)
    dates = {"trained_on": date(2024, 3, 4), "predicted_on": date(2025, 11, 30)}
    return prediction_view(model, prediction, "<i>P7</i>", scan_name="P7.zip", model_name="Ours", **dates)


def words(html):
    page = BeautifulSoup(html, "html.parser")
    return " ".join(page.get_text().split())


def people(html, kind):
    return [path["d"].count("M") for path in BeautifulSoup(html, "html.parser").select(f".rp-{kind}")]


@pytest.mark.parametrize(
    ("probability", "filled", "said"),
    [(0.724, 72, "72"), (0.001, 1, "fewer than 1"), (0.999, 99, "more than 99")],
)
def test_the_probability_is_shown_as_people_beside_the_studys_rate(view, probability, filled, said):
    html = prediction_fragment(replace(view, prediction=replace(view.prediction, value=probability)))
    study = view.card.validation.estimates[0]
    in_the_study = round(100 * study.rows_by_stratum[1] / study.rows)
    assert people(html, "with") == [filled, in_the_study]
    assert people(html, "without") == [100 - filled, 100 - in_the_study]
    assert f"the model expects {said} to be “Responder”" in words(html)


def test_the_screen_has_the_outline_the_spread_and_each_reason_with_its_meaning(view):
    html = prediction_fragment(view)
    text = words(html)
    assert f"{view.prediction.value:.0%} probability of “Responder”" in text
    assert f"runs from {view.spread.low:.0%} to {view.spread.high:.0%}" in text
    assert "trained on patients like this one" in text and html.count("<image") == 3
    assert len(view.reasons) == 6
    for reason in view.reasons:
        assert f"{meaning_of(reason.column)} {reason.value} {reason.standing.words}" in text
    assert f"Age: {view.prediction.row['age'].iloc[0]:g} years" in text


def test_the_fragment_can_stand_in_any_page(view):
    html = prediction_fragment(view)
    fragment = BeautifulSoup(html, "html.parser")
    assert not fragment.select("script, [id], i") and len(html) < 100_000
    selectors = re.findall(r"([^{}]+)\{", fragment.style.string)
    assert all(".rn-prediction" in selector or "@media" in selector for selector in selectors)


def test_the_printed_page_says_when_for_whom_from_what_and_by_which_model(view):
    text = words(prediction_page(view))
    for fact in [
        "30 November 2025",
        "Prediction for <i>P7</i>",
        "P7.zip MRI, series “T1C”, voxels of",
        f"Label 1 of the outline's file, {view.prediction.scanned.measurement.volume_cm3:.2f} cm³",
        "Ours. Trained on 4 March 2024",
        f"on 51 patients. {view.card.validation.deciding}",
        "A responder (the event) was a tumour whose",
        "not for clinical decisions",
    ]:
        assert fact in text


@pytest.mark.parametrize("show", [prediction_fragment, prediction_page])
def test_an_unreliable_prediction_does_not_look_reliable(model, view, show):
    doubt = "The sheet has no column bed_gy. If 'BED' is meant, say --column \"BED: bed_gy\"."
    doubted = replace(view.prediction, doubts=[doubt], spread=view.spread)
    html = show(prediction_view(model, doubted, ""))
    text = words(html)
    assert text.index("Do not rely on this prediction") < text.index("% probability of")
    assert not BeautifulSoup(html, "html.parser").select(".rp-good, .rp-number, .rp-with")
    assert "so the predicted class is" not in text and "trained on patients like this one" not in text
    for shown in (text, batch_table(model, [doubted]).iloc[0, -1]):
        assert "no column “Biologically effective dose (Gy)”" in shown and "--" not in shown


def test_a_class_that_depends_on_the_outline_is_pointed_out(view):
    spread = Spread(np.array([0.3, 0.6]), low=0.3, high=0.6, other_calls=1, dice=0.9)
    text = words(prediction_fragment(replace(view, spread=spread)))
    assert "depends on how the outline is drawn" in text and "from 30% to 60%" in text


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.radnest")), ids=lambda path: path.stem)
def test_a_model_of_format_1_gets_the_page_from_a_table(path):
    model = load_quietly(path)
    prediction = predict_table(model, FORMAT_1 / "rows.csv")[0]
    text = words(prediction_page(prediction_view(model, prediction, "")))
    assert (
        "Most: " in text and f"Trained with radnest {model.card.made_with}" in text and "outline" not in text
    )


def test_a_model_of_format_1_gets_the_page_from_a_scan(tmp_path):
    with zipfile.ZipFile(FORMAT_1 / "study.zip") as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("model.radnest")]
        model = load_quietly(archive.extract(name, tmp_path))
    folder = FORMAT_1 / "new_scans/SYNTHETIC-50"
    prediction = predict_one(model, folder / "T1.nii.gz", folder / "mask.nii.gz", FORMAT_1 / "new.csv")
    html = prediction_page(prediction_view(model, prediction, ""))
    assert html.count("<image") == 3 and "Most: " in words(html) and "_" not in words(html)


def test_a_volume_that_the_outline_supplies_is_not_asked_for(model, trained_folder):
    assert model.recipe.from_mask and "initial_volume_cm3" in model.sheet_columns
    for needs in (radnest("predict", trained_folder).stderr, bundle_readme(model, "")):
        assert "selectivity" in needs and "initial_volume_cm3" not in needs
