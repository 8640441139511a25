import tracemalloc

import numpy as np
import pytest

from radnest.features.glcm import glcm_features
from radnest.features.levels import GreyLevels
from radnest.features.neighbours import Neighbourhood
from radnest.protocol.measuring import ExtractionSettings


def measured(values, spacing=(1, 1, 1), **settings):
    settings = ExtractionSettings(**settings)
    neighbourhood = Neighbourhood(np.ones(values.shape, bool), settings)
    return glcm_features(GreyLevels(values.ravel(), neighbourhood, settings), spacing, settings)


def test_a_direction_whose_weight_all_but_vanishes_leaves_no_gap():
    values = np.random.default_rng(0).normal(0, 900, (8, 12, 12))
    found = measured(values, (8, 0.8, 0.8), direction_weights="manhattan", distances=(1, 2, 3))
    assert np.isfinite(list(found.values())).all()


def test_directions_give_the_same_together_as_one_by_one(monkeypatch):
    values = np.random.default_rng(0).normal(0, 90, (5, 6, 7))
    together = measured(values)
    monkeypatch.setattr("radnest.features.glcm._CELLS_AT_ONCE", 1)
    assert measured(values) == pytest.approx(together, rel=1e-12)


def test_a_wide_range_of_levels_is_not_held_for_all_directions_at_once():
    values = np.random.default_rng(0).uniform(0, 25 * 200_000, (4, 4, 4))
    tracemalloc.start()
    measured(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 13 * 400_000 * 8
