"""Models that are trained to ignore what other outlines change."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.learning.dataset import Dataset
from radnest.learning.transforms.steadying import with_shifted_copies
from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.limits import for_outcome
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.learning.validation.steadiness import other_outlines_out_of_fold
from radnest.packing import pack
from tests.learning.studies import of_kind, quick, synthetic, train

IMAGES = [f"image{number}" for number in range(8)]


def redrawn(data, seed):
    """Another outline moves image0, which carries the signal, and image1 by the same amount."""
    shift = np.random.default_rng(seed).normal(size=len(data))
    return data.features[IMAGES].assign(image0=lambda x: x.image0 + shift, image1=lambda x: x.image1 + shift)


def with_outlines(data):
    return replace(data, perturbed=tuple(redrawn(data, seed).iloc[:45] for seed in (1, 2)))


def protocol_for(data, **model):
    return for_outcome(quick(classifiers=[], baselines=False, **model), data.outcome_kind)


@pytest.mark.parametrize("count", [20, 60])
def test_for_a_linear_regression_the_copies_are_a_penalty_on_the_shifts(count):
    random = np.random.default_rng(count)
    x, shifts, y = random.normal(size=(20, 4)), random.normal(size=(count, 4)), random.normal(size=20)
    copies = with_shifted_copies(Sample(x, y, np.arange(20), seed=0), shifts)
    penalty = 20 * shifts.T @ shifts / count + np.eye(4) * 4 / 2
    expected = np.linalg.solve(x.T @ x + penalty, x.T @ (y - y.mean()) / y.std())
    assert fit("linear_ridge", {"variance": 2}, copies).coefficients == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("width", [5, 120])
def test_copies_without_a_shift_count_as_one_row(width):
    random = np.random.default_rng(width)
    sample = Sample(random.normal(size=(30, width)), np.arange(30) % 3 // 2, np.arange(30), seed=0)
    copies = with_shifted_copies(sample, np.zeros((70, width)))
    once, copied = (fit("ridge", {"variance": 3}, one).coefficients for one in (sample, copies))
    assert copied == pytest.approx(once, abs=1e-4)
    assert set(zip(copies.patients, copies.y, strict=True)) == set(
        zip(sample.patients, sample.y, strict=True)
    )


@pytest.mark.parametrize("kind", ["yes/no", "time", "measurement"])
def test_new_patients_predictions_move_less_and_still_hold_the_signal(kind):
    def with_a_steady_twin(data):  # It tells a little less than image0.
        return replace(data, features=data.features.assign(image2=data.features.image2 + 1.5 * data.outcome))

    data = with_outlines(of_kind(with_a_steady_twin(synthetic(120, effect=2)), kind))
    new = with_a_steady_twin(synthetic(400, effect=2, seed=1))
    other = new.features.assign(**redrawn(new, 3))
    disagreement = {}
    for steadiness in (0, 4):
        protocol = protocol_for(data, steadiness=steadiness, small_model=False)
        model = evaluate(train(data, protocol), data, None, protocol).final_model
        drawn, again = model.predict(new.features), model.predict(other)
        disagreement[steadiness] = 1 - np.corrcoef(drawn, again)[0, 1]
        assert roc_auc_score(new.y, again) > 0.78
    assert disagreement[4] < disagreement[0] / 2


@pytest.mark.parametrize("kind", ["yes/no", "time", "measurement"])
def test_no_outline_of_a_held_out_patient_reaches_the_fold(kind, monkeypatch):
    monkeypatch.setattr(Dataset, "shuffled", lambda self, seed: self)
    data = with_outlines(of_kind(synthetic(), kind))
    ids = data.features.index
    data = replace(data, groups=pd.Series(np.arange(90) % 60, ids), sites=pd.Series(["A", "B"] * 45, ids))
    protocol = protocol_for(data, combat=True)

    def spoilt(rows):
        tables = [table.mul(np.where(table.index.isin(ids[rows]), -7, 1), axis=0) for table in data.perturbed]
        return replace(data, perturbed=tuple(tables))

    tasks = [task for task in plan_tasks(data, protocol) if task.name.endswith("repeat1-fold1")]
    assert len(tasks) == 2  # The final model's, and the small model's.
    for task in tasks:
        learned = pack(run_task(task, data, protocol))
        assert pack(run_task(task, spoilt(task.fold.held_out), protocol)) == learned
        assert pack(run_task(task, spoilt(~task.fold.held_out), protocol)) != learned


def test_noise_stays_at_chance_although_every_patient_has_copies():
    final, small = [], []
    for seed in range(8):
        data = with_outlines(synthetic(effect=0, seed=seed))
        protocol = protocol_for(data)
        evaluation = evaluate(train(data, protocol), data, None, protocol)
        final.append(evaluation.performance.auc[0])
        small.append(evaluation.small.performance.auc[0])
    assert np.mean(final) == pytest.approx(0.5, abs=0.06) and np.mean(small) == pytest.approx(0.5, abs=0.06)


def test_steadiness_is_judged_by_the_model_that_held_the_patient_out():
    data = with_outlines(synthetic())
    protocol = protocol_for(data)
    evaluation = evaluate(train(data, protocol), data, None, protocol)
    nested = evaluation.nested
    table = other_outlines_out_of_fold(nested, nested.models.final_options, data.perturbed)
    scored = evaluation.fold_predictions.query("model == 'delivered'").set_index("id").loc[table.id]
    assert len(table) == 90
    assert table.probability_as_drawn.to_numpy() == pytest.approx(scored.probability.to_numpy())
    classes = table[["probability_as_drawn", "probability"]].ge(scored.threshold.to_numpy(), axis=0)
    assert list(table.changed) == list(classes.probability != classes.probability_as_drawn)


def test_without_other_outlines_the_setting_changes_nothing():
    data = synthetic()
    assert pack(train(data, protocol_for(data))) == pack(train(data, protocol_for(data, steadiness=0)))
