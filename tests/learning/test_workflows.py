"""The related workflows on the engine: the no-leak tests of the main one, and what is particular to each."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from radnest.columns import record_columns
from radnest.errors import InputError
from radnest.fitted.predictor import Predictor
from radnest.learning.candidate_models import CandidateModels
from radnest.learning.dataset import Dataset
from radnest.learning.importance import explain
from radnest.learning.validation import limits
from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.learning.validation.results import NestedResults
from radnest.packing import pack, unpack
from radnest.protocol import from_yaml, load_preset
from tests.learning.studies import QUICK, RELATED, quick, small, synthetic, train, with_regions

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "error::FutureWarning", "error::UserWarning", "ignore::DeprecationWarning"
)

DATA = with_regions(synthetic(130))
DEVELOPMENT, TEST = DATA.subset(DATA.features.index[:90]), DATA.subset(DATA.features.index[90:])
CENTRES = {"model.combat": True, "selection.min_icc": 0.8}


@cache
def study(preset):
    protocol = small(preset, **CENTRES)
    results = train(DEVELOPMENT, protocol)
    return results, protocol, evaluate(results, DEVELOPMENT, TEST, protocol)


@pytest.mark.parametrize("preset", [*RELATED, "recommended"])
def test_held_out_rows_do_not_touch_what_a_fold_learns(preset, monkeypatch):
    """Not their features, outcomes, sites or second outlines."""
    monkeypatch.setattr(Dataset, "shuffled", lambda self, seed: self)
    protocol = small(preset, **CENTRES)
    task, other = plan_tasks(DATA, protocol)[0], with_regions(synthetic(130, seed=1, effect=50))
    held = pd.Series(task.fold.held_out, DATA.features.index)
    changed = replace(
        DATA,
        features=pd.concat([DATA.features[~held], other.features[held]]).sort_index(),
        outcome=DATA.outcome.mask(held, 1 - DATA.outcome),
        sites=DATA.sites.mask(held, "A"),
        replicates=(DATA.replicates[0].mask(held.iloc[::2], 99.0, axis=0),),
    )
    before, after = run_task(task, DATA, protocol), run_task(task, changed, protocol)
    outer = [[one.pop("outer") for one in state["learners"].values()] for state in (before, after)]
    assert not np.array_equal(*outer)
    assert pack(before) == pack(after)
    assert (before["fragile"], before["sites"]) == (["image5"], ["A", "B", "C"])


@pytest.mark.parametrize("preset", RELATED)
def test_neither_the_test_set_nor_the_outer_scores_have_a_say(preset):
    results, protocol, evaluation = study(preset)
    reversed_scores = {
        name: state
        | {"learners": {key: one | {"outer": -one["outer"]} for key, one in state["learners"].items()}}
        for name, state in results.items()
        if "learners" in state
    }
    other = with_regions(synthetic(130, effect=-3, seed=1)).subset(TEST.features.index)
    changed = evaluate(results | reversed_scores, DEVELOPMENT, other, protocol)
    assert pack(changed.final_model.to_state()) == pack(evaluation.final_model.to_state())
    assert changed.fold_predictions.threshold.equals(evaluation.fold_predictions.threshold)
    assert list(changed.performance.auc[::2]) == pytest.approx(list(1 - evaluation.performance.auc[::2]))


@pytest.mark.parametrize("preset", RELATED)
def test_the_signal_is_found_and_the_frozen_model_gives_the_reported_predictions(preset):
    results, protocol, evaluation = study(preset)
    frozen, rows = Predictor.from_state(unpack(pack(evaluation.final_model.to_state()))), TEST.with_sites()
    assert (evaluation.performance.auc[:2] > 0.65).all()
    assert list(evaluation.predictions.probability[90:]) == pytest.approx(frozen.predict(rows), abs=1e-12)
    assert "image5" not in frozen.columns and not frozen.holds_patient_rows
    found = explain(results, DEVELOPMENT, TEST, protocol)
    assert (found.table_3.feature[0], found.table_3.stability[0], found.logistic_shap) == ("image0", 3, None)
    if frozen.link.reach is None:
        assert (
            np.ptp(frozen.link.linear_predictor(frozen.score(rows)) - frozen.shap_values(rows).sum(axis=1))
            < 1e-9
        )


@pytest.mark.slow
@pytest.mark.parametrize("preset", RELATED)
def test_noise_averages_chance(preset):
    """Selecting or oversampling before the split would give about 0.8 here."""
    protocol = small(
        preset, **{"validation.random_splits": 0, "model.baselines": False, "validation.outer_folds": 2}
    )
    aucs = []
    for seed in range(4):
        data = synthetic(100, 200, 0, seed)
        aucs.append(evaluate(train(data, protocol), data, None, protocol).performance.auc[0])
    assert 0.41 < np.mean(aucs) < 0.59


def test_a_stack_is_a_regression_on_out_of_fold_scores():
    _, _, evaluation = study("invasion-nomogram")
    scores = (
        evaluation.further_tables["scores"].query("split == 'nested'").set_index("id").drop(columns="split")
    )
    tumour, rim, clinical = evaluation.final_model.members
    rows = DEVELOPMENT.with_sites().loc[scores.index]
    assert all(name.startswith("rim_") for name in rim.encoder.columns)
    assert not np.allclose(scores["tumour score"], tumour.score(rows), atol=0.01)
    terms = scale(np.column_stack([scores, clinical.encoder.transform(rows)]))
    expected = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(
        terms, DEVELOPMENT.outcome[scores.index]
    )
    weights = evaluation.final_model.weights
    found = [*(weights[:2] / weights[2] * scores.std(ddof=0)), *clinical.scorer.coefficients]
    assert found == pytest.approx(expected.coef_[0], abs=1e-6)
    assert set(evaluation.further_tables["model_comparisons"].against) == {
        "tumour score",
        "rim score",
        "tumour and rim",
    }
    assert evaluation.further_tables["splits"].groupby("model").size().to_dict() == dict.fromkeys(
        ["delivered", "tumour score", "rim score", "tumour and rim", "clinical", "volume"], 2
    )


def test_the_cut_off_keeps_its_specificity_in_the_inner_folds():
    results, protocol, _ = study("metastasis-velocity")
    for least in (0.75, 0.95):
        done = NestedResults(results, DEVELOPMENT, protocol.changed({"model.min_specificity": least}))
        model = done.model(done.final_fit, done.models.final_options)
        probability = model.link.predict(model.weights[0] * model.learned[0]["inner"])
        assert (probability < model.link.threshold)[done.y == 0].mean() > least


def test_early_stopping_keeps_few_trees_on_noise_and_more_on_a_signal():
    design = {"classifier": "xgboost", "selection": "none", "early_stopping": True}
    design["candidates"] = [{"trees": 60, "learning_rate": 0.1, "max_depth": 2}]
    protocol = quick(
        classifiers=[], baselines=False, small_model=False, named={"boost": design}, delivered="boost"
    )

    def trees(effect):
        data = synthetic(120, effect=effect)
        (learned,) = run_task(plan_tasks(data, protocol)[-1], data, protocol)["learners"].values()
        return len(learned["pipelines"][0]["scorer"]["roots"])

    assert trees(0) < 8 < 20 < trees(3)


def test_the_grid_takes_the_best_stable_model_that_may_be_delivered():
    _, _, evaluation = study("grade-grid")
    grid = evaluation.further_tables["grid"]
    assert len(grid) == 3 * 2 * 8
    assert np.allclose(grid.rsd, grid.sd / grid.auc)
    allowed = grid[(grid.rsd < 0.1) & ~grid.classifier.isin(["svm", "knn"])]
    assert grid.auc[grid.chosen == 1].item() == allowed.auc.max()
    assert "age" in evaluation.final_model.columns


def test_the_papers_grid_has_240_models():
    columns = [f"{one}_{part}original_glcm_Id" for one in ("T1", "T2", "T1C") for part in ("", "2d_")]
    data = Dataset(
        pd.DataFrame(0.0, [0], columns), pd.Series([0]), record_columns(dict.fromkeys(columns, "radiomics"))
    )
    assert (
        len(CandidateModels.of(data, load_preset("grade-grid").model).named["radiomic model"].learners) == 240
    )


@pytest.mark.parametrize("preset", RELATED)
@pytest.mark.parametrize("columns", [["image0", "image6"], ["age", "sex"]])
def test_a_small_study_of_one_kind_of_column_runs(preset, columns):
    whole = synthetic(30, effect=3)
    data, protocol = replace(whole, features=whole.features[columns], volume=None), small(preset)
    results = train(data, protocol)
    assert evaluate(results, data, None, protocol).performance.auc[0] > 0.6
    assert set(explain(results, data, None, protocol).table_3.feature) <= set(columns)


def test_an_svm_is_delivered_only_with_leave():
    settings = {"named": {"mine": {"classifier": "svm", "selection": "none"}}, "delivered": "mine"}
    with pytest.raises(InputError, match="may_hold_patient_rows"):
        quick(**settings)
    protocol = quick(**settings, classifiers=[], may_hold_patient_rows=True)
    assert evaluate(train(DEVELOPMENT, protocol), DEVELOPMENT, None, protocol).final_model.holds_patient_rows


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"selection": "lasso"}, "no selection called lasso"),
        ({"delivered": "mine"}, "no model called mine"),
        ({"named": {"a": {"scores": ["b"]}}}, "listed before it"),
        (
            {"named": {"a": {"classifier": "svm"}, "b": {"scores": ["a"]}, "c": {"scores": ["b"]}}},
            "other stack",
        ),
        ({"named": {"volume": {"classifier": "svm"}}}, "cannot be called"),
        ({"named": {"a": {"classifier": "tabpfn"}}}, "for comparison"),
        (
            {"delivered": "best", "classifiers": ["tabpfn"], "may_hold_patient_rows": True},
            "may be the final model",
        ),
        ({"named": {"a": {"classifier": "logistic", "early_stopping": True}}}, "for boosting"),
        ({"named": {"a": {"classifier": "xgboost", "search": {"depth": [1]}}}}, "no setting depth"),
        ({"min_sensitivity": 0.9, "min_specificity": 0.9}, "not both"),
    ],
)
def test_parts_that_do_not_fit_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        quick(**model)


def test_a_missing_library_is_named_with_its_command(monkeypatch):
    monkeypatch.setattr(limits, "is_installed", lambda package: package.module != "catboost")
    with pytest.raises(InputError, match=r'needs catboost.*Run: pip install "catboost"'):
        plan_tasks(DATA, load_preset("cyberknife-sfs"))


def test_clinical_predictors_must_earn_their_place_in_a_stack():
    data, protocol = synthetic(60, effect=3), small("invasion-nomogram")
    data = replace(data, features=data.features.assign(idle=data.features.groupby(data.y).cumcount() % 2.0))
    data = replace(
        data,
        features=data.features[["image0", "idle"]],
        records=data.records | record_columns({"idle": "clinical"}),
    )
    evaluation = evaluate(train(data, protocol), data, None, protocol)
    assert evaluation.final_model.columns == ["image0"]
    assert "No clinical predictor was selected for the final “nomogram”." in evaluation.notes
    alone = replace(data, features=data.features[["idle"]])
    with pytest.raises(InputError, match="related enough to the outcome"):
        evaluate(train(alone, protocol), alone, None, protocol)


def test_the_example_in_the_manual_runs():
    manual = (Path(__file__).parents[2] / "docs/presets.md").read_text(encoding="utf-8")
    protocol = from_yaml(manual.split("```yaml")[1].split("```")[0].encode(), "presets.md")
    few = {name: [{"trees": 5}] for name in ("random_forest", "lightgbm")}
    protocol = protocol.changed(QUICK | {"model.candidates": few, "validation.outer_folds": 2})
    names = {"image0": "T2_original_glcm_Id"}
    kinds = {names.get(name, name): record.group for name, record in DATA.records.items()}
    data = replace(
        DEVELOPMENT, features=DEVELOPMENT.features.rename(columns=names), records=record_columns(kinds)
    )
    evaluation = evaluate(train(data, protocol), data, None, protocol)
    assert evaluation.final_model.members[0].encoder.columns == ["T2_original_glcm_Id"]
    assert evaluation.performance.sensitivity[0] > 0.75


def test_a_model_that_learns_nothing_is_not_stable():
    """LightGBM finds no split in so few patients, and its AUC never varies."""
    design = {"selections": ["none"], "classifiers": ["lightgbm", "logistic"], "max_rsd": 1e-6}
    data, protocol = synthetic(36), quick(classifiers=[], named={"grid": design}, delivered="grid")
    grid = evaluate(train(data, protocol), data, None, protocol).further_tables["grid"]
    assert grid[["classifier", "stable", "chosen"]].to_numpy().tolist() == [
        ["lightgbm", 0, 0],
        ["logistic", 0, 1],
    ]
    assert grid.rsd[0] == 0
