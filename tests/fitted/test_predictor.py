import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from radnest.fitted.predictor import Predictor
from radnest.learning.validation.evaluation import evaluate
from radnest.packing import pack, unpack
from tests.learning.studies import quick, synthetic, train

DATA = synthetic()
EVERY_KIND = [{"classifier": name} for name in ("naive_bayes", "gaussian_process", "extra_trees", "sgd")]


def delivered(**model):
    protocol = quick(classifiers=[], baselines=False, **model)
    return evaluate(train(DATA, protocol), DATA, None, protocol).final_model


@pytest.fixture(scope="module")
def usual():
    return delivered()


@pytest.fixture(scope="module")
def mixed():
    return delivered(blend=EVERY_KIND, may_hold_patient_rows=True)


@pytest.fixture(params=["usual", "mixed"])
def predictor(request):
    return request.getfixturevalue(request.param)


def entries(state):
    """Every container and key in a state that leads to a plain value."""
    for key, value in state.items() if isinstance(state, dict) else enumerate(state):
        yield from entries(value) if isinstance(value, dict | list) else [(state, key)]


def test_stored_and_alone_a_patient_scores_the_same(predictor):
    stored, frame = Predictor.from_state(unpack(pack(predictor.to_state()))), DATA.features[:10]
    alone = [stored.predict(frame.loc[[row], stored.columns[::-1]])[0] for row in frame.index]
    assert alone == list(predictor.predict(frame))


def test_missing_unseen_and_absurd_values_give_a_probability(usual):
    frame = pd.DataFrame({name: [None, np.inf, 1e300] for name in usual.columns}).assign(
        sex=[None, "other", 3]
    )
    missing, unusable, huge = usual.predict(frame)
    assert missing == unusable
    assert 0.001 < huge < 0.999


def test_contributions_add_up_to_the_log_odds(predictor):
    frame = DATA.features[:20]
    contributions = predictor.shap_values(frame)
    assert np.ptp(logit(predictor.predict(frame)) - contributions.sum(axis=1)) < 1e-5
    assert contributions.abs().mean().idxmax() == "image0"


def test_state_gives_away_no_patient(usual, mixed):
    values = [np.ravel(holder[key]) for holder, key in entries(usual.to_state())]
    text = {str(item) for value in values if value.dtype.kind == "U" for item in value}
    numbers = np.concatenate([value for value in values if value.dtype.kind == "f"])
    assert not text & set(DATA.features.index)
    assert not np.isin(DATA.features.select_dtypes("number"), numbers).any()
    assert all(member.encoder.knots.shape[1] <= 20 for member in usual.members)
    assert (usual.holds_patient_rows, mixed.holds_patient_rows) == (False, True)


@pytest.mark.parametrize("damage", [None, "text", np.nan, np.zeros((2, 2, 2)), -1, {}])
def test_a_damaged_state_is_refused_or_still_gives_probabilities(mixed, damage):
    state, refused = copy.deepcopy(mixed.to_state()), 0
    for holder, key in list(entries(state)):
        sound, holder[key] = holder[key], damage
        try:
            loaded = Predictor.from_state(state)
        except ValueError:
            refused += 1
        else:
            assert np.isfinite(loaded.predict(DATA.features[:2].reindex(columns=loaded.columns))).all()
        holder[key] = sound
    assert refused > 40


def test_predicting_imports_nothing_heavy():
    code = "import sys, radnest.fitted.predictor; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "numba", "shap", "scipy"} & set(loaded.split())
