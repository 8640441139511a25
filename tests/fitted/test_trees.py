import numpy as np
import pytest

from radnest.fitted.trees import Trees
from radnest.packing import pack, unpack

STATE = {
    "roots": [0, 5],
    "feature": [0, -1, 2, -1, -1, -1],
    "threshold": [1.0, 0, -1, 0, 0, 0],
    "left": [1, -1, 3, -1, -1, -1],
    "right": [2, -1, 4, -1, -1, -1],
    "value": [0.4, 0.1, 0.7, 0.5, 0.9, 0.3],
}
ROWS = np.array([[1.0, 9, 9], [2, 9, -1], [2, 9, 0]])


def test_a_worked_example_survives_packing():
    trees = Trees.from_state(unpack(pack(Trees.from_state(STATE).to_state())))
    assert trees.mean(ROWS) == pytest.approx([0.2, 0.4, 0.6])
    assert trees.mean(ROWS[:0]).shape == (0,)


def test_a_row_scores_the_same_alone_as_in_a_large_batch():
    trees = Trees.from_state(STATE)
    alone = [trees.mean(row[None])[0] for row in ROWS]
    assert (trees.mean(np.tile(ROWS, (200_000, 1))) == np.tile(alone, 200_000)).all()


@pytest.mark.parametrize(
    "damage",
    [
        {"left": [0, -1, 3, -1, -1, -1]},
        {"right": [2, -1, 5, -1, -1, -1]},
        {"right": [2, -1, 3, -1, -1, -1]},
        {"left": [1.5, -1, 3, -1, -1, -1]},
        {"feature": [0, -2, 2, -1, -1, -1]},
        {"roots": [0, 6]},
        {"roots": [1, 5]},
        {"roots": []},
        {"value": [0.5]},
        {"value": [np.nan] * 6},
        {"threshold": "high"},
        {"value": None},
    ],
)
def test_damage_is_refused(damage):
    with pytest.raises(ValueError, match="trees"):
        Trees.from_state({**STATE, **damage})
