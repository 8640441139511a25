from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from radnest.classifiers.sample import Sample
from radnest.learning.dataset import Dataset
from radnest.learning.selection.small_model import choose_few_terms
from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.limits import for_outcome
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.packing import pack
from radnest.protocol.models import Learner
from tests.learning.studies import of_kind, quick, synthetic, train


def small_model_of(data):
    protocol = for_outcome(quick(classifiers=[], baselines=False), data.outcome_kind)
    return evaluate(train(data, protocol), data, None, protocol).small.final_model


@pytest.mark.parametrize("seed", range(5))
def test_the_terms_are_those_of_forward_selection_by_least_squares(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(200, 12)) + 0.7 * random.normal(size=(200, 1))
    x -= x.mean(axis=0)
    y = x[:, :6] @ random.normal(size=6) + random.normal(size=200)
    expected = []
    for _ in range(5):
        others = [place for place in range(12) if place not in expected]
        expected.append(min(others, key=lambda place: sm.OLS(y, x[:, [*expected, place]]).fit().ssr))
    learner = Learner(classifier="linear_ridge", candidates=({"variance": 1e5},))
    assert list(choose_few_terms(Sample(x, y, np.arange(200), 0), learner, MeasuredOutcome())) == expected


@pytest.mark.parametrize(("rows", "most"), [(24, 1), (60, 2), (110, 4), (300, 5)])
def test_there_is_one_predictor_for_ten_events_and_never_a_sixth(rows, most):
    model = small_model_of(synthetic(rows, effect=3))
    assert len(model.columns) == most and "image0" in model.columns


def test_a_patients_many_lesions_are_one_event():
    data = synthetic(300)
    events_first = data.outcome.sort_values(ascending=False, kind="stable").index
    assert (
        len(small_model_of(replace(data, groups=pd.Series(np.arange(300) // 5, events_first))).columns) == 2
    )


@pytest.mark.parametrize("kind", ["yes/no", "time", "measurement"])
def test_it_finds_the_signal_and_takes_only_one_of_two_twins(kind):
    data = synthetic(150, effect=2)
    data = replace(data, features=data.features.assign(image1=3 * data.features.image0 + 1))
    columns = small_model_of(of_kind(data, kind)).columns
    assert "age" in columns and len({"image0", "image1"} & set(columns)) == 1


def test_held_out_patients_have_no_say_in_the_choice(monkeypatch):
    monkeypatch.setattr(Dataset, "shuffled", lambda self, seed: self)
    data = synthetic()
    task = next(task for task in plan_tasks(data, quick()) if task.name == "small-repeat1-fold1")
    held = pd.Series(task.fold.held_out, data.features.index)
    giveaway = data.features.image5.mask(held, 100 * data.outcome)
    changed = replace(
        data, features=data.features.assign(image5=giveaway), outcome=data.outcome.mask(held, 1)
    )
    results = [run_task(task, one, quick()) for one in (data, changed)]
    for result in results:
        next(iter(result["learners"].values())).pop("outer")
    assert pack(results[0]) == pack(results[1])
