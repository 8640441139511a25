from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.learning.validation import training_set as training
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.packing import pack
from radnest.protocol import Protocol
from tests.learning.studies import quick, synthetic

DATA = synthetic()


def test_tasks_cover_every_fold_of_every_feature_set():
    tasks = plan_tasks(DATA, Protocol())
    assert len({task.name for task in tasks}) == len(tasks) == 7 * 16
    assert (sum(task.fold.held_out for task in tasks) == 7 * 3).all()


def test_held_out_rows_do_not_touch_what_a_fold_learns(monkeypatch):
    # The rows' order follows from their contents. It is fixed here, so that both runs have the same folds.
    monkeypatch.setattr(Dataset, "shuffled", lambda self, seed: self)
    task, other = plan_tasks(DATA, quick())[0], synthetic(seed=1, effect=50)
    held = pd.Series(task.fold.held_out, DATA.features.index)
    changed = replace(
        DATA,
        features=pd.concat([DATA.features[~held], other.features[held]]).sort_index(),
        outcome=DATA.outcome.mask(held, 1 - DATA.outcome),
    )
    before, after = run_task(task, DATA, quick()), run_task(task, changed, quick())
    for name, learned in before["learners"].items():
        assert not np.array_equal(learned.pop("outer"), after["learners"][name].pop("outer"))
    assert pack(before) == pack(after)


def test_selection_runs_once_in_each_training_fold_and_sees_only_its_rows(monkeypatch):
    seen, vote = [], training.vote

    def watched(x, *rest):
        seen.append(len(x))
        assert np.allclose(x.mean(axis=0), 0) and np.allclose(x.std(axis=0), 1)
        return vote(x, *rest)

    monkeypatch.setattr(training, "vote", watched)
    run_task(plan_tasks(DATA, quick())[0], DATA, quick())
    assert seen == [40, 40, 40, 60]


def test_a_task_ignores_row_order_column_order_and_ids():
    names = {old: f"x{number * 37 % 90}" for number, old in enumerate(DATA.features.index)}
    other = Dataset(
        DATA.features.iloc[::-1, ::-1].rename(index=names), DATA.outcome.rename(names), DATA.records
    )
    first, second = (run_task(plan_tasks(data, quick())[1], data, quick()) for data in (DATA, other))
    assert pack(first) == pack(second)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (replace(DATA, outcome=DATA.outcome * 0), "both outcomes"),
        (replace(DATA, outcome=DATA.outcome * (DATA.outcome.cumsum() <= 6)), "6 patients.*at least 7"),
        (replace(DATA, groups=pd.Series(np.arange(90) % 15, DATA.features.index)), "20 in all"),
        (replace(DATA, features=DATA.features[[]]), "no column"),
        (DATA.subset([]), "0 patients"),
    ],
)
def test_unworkable_studies_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        plan_tasks(data, Protocol())
