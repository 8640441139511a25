from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from radnest.columns import record_columns
from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.learning.importance import explain
from radnest.learning.validation.evaluation import evaluate
from radnest.packing import pack
from radnest.protocol import Protocol
from tests.learning.studies import quick, synthetic, train

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::FutureWarning")

DATA = synthetic(130)
DEVELOPMENT, TEST = DATA.subset(DATA.features.index[:90]), DATA.subset(DATA.features.index[90:])
PRESETS = ["recommended", "gamma-knife-consensus"]


@pytest.fixture(scope="module", params=PRESETS)
def study(request):
    protocol = quick(request.param)
    results = train(DEVELOPMENT, protocol)
    return results, protocol, evaluate(results, DEVELOPMENT, TEST, protocol)


def nested_auc(data, protocol):
    return evaluate(train(data, protocol), data, None, protocol).performance.auc[0]


def test_table_2_is_whole_and_every_figure_lies_in_its_interval(study):
    _, protocol, evaluation = study
    table = evaluation.performance
    assert len(table) == 2 * (21 + 2 * protocol.model.baselines)
    assert not table.duplicated(["feature_set", "classifier", "split"]).any()
    for metric in ("auc", "accuracy", "balanced_accuracy", "mcc", "youden", "f1", "brier"):
        assert ((table[f"{metric}_low"] < table[metric]) & (table[metric] <= table[f"{metric}_high"])).all()


def test_the_planted_signal_is_found(study):
    table = study[2].performance
    assert (table.auc[table.feature_set.str.contains("radiomics")] > 0.7).all()
    assert "image0" in study[2].final_model.columns


def test_the_table_follows_from_the_predictions(study):
    evaluation = study[2]
    nested, test = evaluation.performance.query("classifier == 'delivered'").itertuples()
    folds = evaluation.fold_predictions.query("model == 'delivered' and split == 'nested'").groupby("fold")
    assert nested.auc == pytest.approx(np.mean([roc_auc_score(f.outcome, f.probability) for _, f in folds]))
    rows = evaluation.predictions.set_index("id")
    assert list(rows.split) == ["nested"] * 90 + ["test"] * 40
    assert list(rows.outcome) == list(DATA.outcome)
    assert list(rows.probability[90:]) == list(evaluation.final_model.predict(TEST.features))
    assert test.accuracy == pytest.approx((rows.predicted == rows.outcome)[90:].mean())


def test_the_test_set_changes_neither_the_model_nor_its_nested_figures(study):
    results, protocol, evaluation = study
    other = synthetic(130, effect=-3, seed=1).subset(TEST.features.index)
    changed = evaluate(results, DEVELOPMENT, other, protocol)
    assert pack(changed.final_model.to_state()) == pack(evaluation.final_model.to_state())
    assert changed.performance[::2].equals(evaluation.performance[::2])


def test_no_choice_looks_at_outer_scores(study):
    results, protocol, evaluation = study
    reversed_scores = {
        name: state
        | {"learners": {key: one | {"outer": -one["outer"]} for key, one in state["learners"].items()}}
        for name, state in results.items()
    }
    changed = evaluate(reversed_scores, DEVELOPMENT, TEST, protocol)
    assert changed.fold_predictions.threshold.equals(evaluation.fold_predictions.threshold)
    assert list(changed.performance.auc[::2]) == pytest.approx(list(1 - evaluation.performance.auc[::2]))


def test_a_test_set_of_one_class_has_no_auc(study):
    results, protocol, _ = study
    row = evaluate(results, DEVELOPMENT, replace(TEST, outcome=TEST.outcome * 0), protocol).performance.iloc[
        1
    ]
    assert np.isnan([row.auc, row.sensitivity, row.mcc]).all()
    assert row.specificity == row.accuracy


@pytest.mark.parametrize("study", ["recommended"], indirect=True)
def test_the_delivered_model_beats_the_baselines_and_does_not_depend_on_table_2(study):
    evaluation, alone = study[2], quick(classifiers=[], baselines=False)
    nested = evaluation.comparisons.query("split == 'nested'").set_index("against")
    assert list(nested.index) == ["clinical", "volume"]
    assert nested.difference_low["volume"] > 0 and nested.p["volume"] < 0.05
    assert evaluate(train(DEVELOPMENT, alone), DEVELOPMENT, TEST, alone).predictions.equals(
        evaluation.predictions
    )


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_noise_averages_chance_over_ten_seeds(preset):
    protocol = quick(preset, feature_sets=["all"], classifiers=["logistic", "naive_bayes"], baselines=False)
    assert 0.45 < np.mean([nested_auc(synthetic(120, 100, 0, seed), protocol) for seed in range(10)]) < 0.55


def test_a_patients_other_rows_do_not_give_the_answer_away():
    once, ids = synthetic(60, 30, effect=0), pd.Index([f"L{number}" for number in range(360)])
    copies = once.subset(once.features.index.repeat(6))
    lesions = Dataset(copies.features.set_axis(ids), copies.outcome.set_axis(ids), once.records)
    protocol = quick(classifiers=[])
    assert nested_auc(lesions, protocol) > 0.9
    assert nested_auc(replace(lesions, groups=pd.Series(copies.features.index, ids)), protocol) < 0.65


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("columns", [["sex"], ["age", "sex", "empty"]])
def test_the_smallest_study_of_clinical_columns_alone_runs(preset, columns):
    data, protocol = synthetic(20), Protocol(model=quick(preset).model).changed({"validation.repeats": 1})
    features = data.features.assign(empty=np.nan)[columns]
    data = Dataset(features, data.outcome, record_columns(dict.fromkeys(columns, "clinical")))
    results = train(data, protocol)
    evaluation = evaluate(results, data, None, protocol)
    assert set(evaluation.performance.feature_set) == {"clinical"}
    assert evaluation.predictions.probability.between(0, 1, "neither").all()
    assert ("empty" in columns) == ("No model uses empty" in " ".join(evaluation.notes))
    assert set(explain(results, data, None, protocol).table_3.feature) <= set(columns)


def test_a_rare_category_is_reported_and_not_stored():
    features, protocol = DEVELOPMENT.features.copy(), quick(classifiers=[], baselines=False)
    features.loc[["P001", "P002"], "sex"] = "intersex"
    data = replace(DEVELOPMENT, features=features)
    evaluation = evaluate(train(data, protocol), data, None, protocol)
    assert evaluation.final_model.members[0].encoder.categories == {"sex": ["female", "male"]}
    assert "In sex, a category" in evaluation.notes[0]


def test_constant_columns_are_refused():
    data = replace(DEVELOPMENT, features=DEVELOPMENT.features[["age"]] * 0)
    with pytest.raises(InputError, match="No predictor differs"):
        nested_auc(data, quick())
