"""The related workflows as whole studies: from a table to the report, and from scans to a new patient."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from radnest.examples.studies import use_example
from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans, predict_table
from radnest.report.contents import study_report
from radnest.report.document import parts as document
from radnest.report.figures import style
from radnest.report.sections.terms import stack_scores
from radnest.report.sections.yes_no import concordance
from radnest.report.sections.yes_no.nomogram import build_nomogram
from radnest.study.steps.report import gather_evidence
from radnest.study.steps.train import StudyTraining
from tests.learning.studies import RELATED, smaller
from tests.studies import opened, result

pytestmark = pytest.mark.slow

OUTPUTS = {
    "cyberknife-sfs": "fold_metrics.csv table_fold_means.csv fold_means.svg stability.svg",
    "invasion-nomogram": "scores.csv table_models.csv table_odds_together.csv table_scores.csv nomogram.svg "
    "splits.svg models_confusion.svg models_decision_curve.svg correlations_rim_selected.svg",
    "metastasis-velocity": "table_odds_alone.csv table_c_index.csv table_hosmer_lemeshow.csv nomogram.svg "
    "survival.svg table_survival.csv models_roc.svg factors_tumour.svg",
    "grade-grid": "grid.csv table_grid.csv grid_auc.svg grid_rsd.svg table_models.csv",
}
METHODS = {
    "cyberknife-sfs": ["Spearman |r| above 0.6", "one by one", "SMOTE", "CatBoost"],
    "invasion-nomogram": ["p ≤ 0.01 in the F-test", "stepwise", "out-of-fold log-odds", "split 7:3"],
    "metastasis-velocity": ["XGBoost", "lowest log loss", "specificity above 75%", "log-rank"],
    "grade-grid": ["RSD", "LASSO", "could not be chosen", "with the clinical predictors"],
}


def table(names, rows=90):
    random = np.random.default_rng(0)
    y = random.permutation(np.arange(rows) % 5 < 2).astype(int)
    values = random.normal(size=(rows, len(names))) + np.outer(y, np.arange(len(names)) % 10 < 2) * 1.2
    return pd.DataFrame(values, columns=names).assign(id=[f"P{number}" for number in range(rows)], y=y)


def run(folder, preset, sheet, changes, until):
    sheet.to_csv(folder / "sheet.csv", index=False)
    study, _ = opened(folder / "study")
    study.set(smaller(preset) | {"table.outcome": "y", "table.predictors": "all"} | changes, preset)
    study.use_table(folder / "sheet.csv")
    return study, study.run(until)


@pytest.fixture
def rough_pictures(monkeypatch):
    """Laying figures out, and the bootstrap, take most of a report's time."""
    from matplotlib.figure import Figure

    monkeypatch.setattr(concordance, "_RESAMPLES", 20)
    blank = style.as_png(Figure(figsize=(1, 1)))
    for module in (style, document):
        monkeypatch.setattr(module, "png_and_svg", lambda figure: (blank, blank))


@pytest.mark.parametrize("preset", RELATED)
def test_a_preset_gives_its_papers_outputs_and_says_what_ran(preset, tmp_path, rough_pictures):
    sheet = table([f"{region}original_glcm_F{at}" for region in ("", "rim_", "edge_") for at in range(10)])
    random = np.random.default_rng(1)
    sheet = sheet.assign(
        oedema=np.array(["none", "mild", "marked"])[
            np.digitize(random.normal(size=90) + 2 * sheet.y, [0, 1.5])
        ],
        cleft=np.where(random.random(90) < 0.15 + 0.6 * sheet.y, "yes", "no"),
        ratio=0.9 + 0.02 * random.normal(size=90),
        months=random.exponential(40 / (1 + 2 * sheet.y)).round(1),
        died=random.random(90) < 0.8,
    )
    survival = {
        "table.survival_time": "months",
        "table.survival_event": "died",
        "report.survival_subgroup": "cleft",
    }
    study, _ = run(tmp_path, preset, sheet, survival, "report")
    folder = study.folder.path
    assert [name for name in OUTPUTS[preset].split() if not (folder / "results" / name).is_file()] == []
    text = BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser").get_text(" ")
    assert [words for words in METHODS[preset] if words not in text] == []
    assert [words for words in ("onsensus", "voted", "Boruta", "ICC(2,1)", "P17") if words in text] == []
    assert ("ICC filter was skipped" in text) == (study.protocol.selection.min_icc is not None)

    assert ("per 0.01" in text) == ("odds_ratios" in study.protocol.report.analyses)

    evidence = gather_evidence(StudyTraining(study.patients()), study.workers)
    if (scores := evidence.read("scores")) is not None:
        out_of_fold = stack_scores(evidence, evidence.ids_in("development"))
        drawn = build_nomogram(evidence.model.predictor, out_of_fold, evidence.development.features)
        known = scores.query("split == 'test'").set_index("id").rename(columns=str.capitalize)
        patients = known.join(sheet.set_index("id")).join(
            result(study, "results/predictions.csv").set_index("id")
        )
        for name in out_of_fold:
            patients = patients[patients[name].between(*drawn.scales[name].index[[0, -1]])]
        risks = [drawn.prediction(sum(drawn.points(row).values())) for row in patients.to_dict("records")]
        assert len(risks) > 15 and {"oedema", "cleft"} <= set(drawn.scales)
        assert risks == pytest.approx(list(patients["probability"]), abs=1e-9)


@pytest.mark.parametrize("preset", RELATED)
def test_a_table_with_any_names_runs_and_says_what_was_skipped(preset, tmp_path, rough_pictures):
    sheet = table([f"Messung {number} <b>" for number in range(30)], rows=60)
    study, findings = run(tmp_path, preset, sheet, {"split.test_share": 0}, "explain")
    model = load_model(study.folder.path)
    assert model.card.validation.beats_chance
    assert np.isfinite([one.value for one in predict_table(model, tmp_path / "sheet.csv")]).all()
    notes = " ".join(findings["train"])
    assert ("Skipped, since the study lacks the columns" in notes) == (
        "nomogram" in study.protocol.model.named
    )
    assert ("no clinical predictors" in notes) == bool(study.protocol.model.named)
    labels = study_report(gather_evidence(StudyTraining(study.patients()), study.workers)).labels
    assert labels["table3"].startswith("Table S") and labels["performance"].startswith("Figure ")


@pytest.mark.parametrize("preset", RELATED)
def test_raw_scans_give_the_prediction_that_their_features_gave(preset, tmp_path):
    """With the preset's own preparation and regions. Fewer sequences, filters and features keep it quick."""
    study, _ = opened(tmp_path / "study")
    study.set(smaller(preset), preset)
    study.set(
        {
            "extraction.classes": ["firstorder"],
            "extraction.filters": study.protocol.extraction.filters[:2],
            "extraction.log_sigmas_mm": [1.0],
            "preparation.bias_grid_mm": 20,
            "selection.min_icc": None,
            "robustness.perturbations": 0,
            "scans.sequence": ["T1C", "T2"] if study.protocol.scans.wants_all else [],
            "model.classifiers": study.protocol.model.classifiers[-2:],
            "split.test_share": 0,
            "validation.random_splits": 0,
            "validation.outer_folds": 5,
        }
    )
    use_example(study, "synthetic", patients=28)
    study.run("train")
    model, features = load_model(study.folder.path), result(study, "features.csv").set_index("id")
    assert model.card.image_columns
    scans = tmp_path / "new"
    for name in features.index[:2]:
        shutil.copytree(study.folder.path / "example/scans" / name, scans / name)
    found = {one.id: one.value for one in predict_scans(model, scans, study.table_path)}
    expected = model.predictor.predict(features[:2])
    assert [found[name] for name in features.index[:2]] == pytest.approx(expected, abs=1e-9)
