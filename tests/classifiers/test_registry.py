"""One battery of checks for every registered classifier, so that a new one is tested at once."""

import subprocess
import sys

import numpy as np
import pytest

from radnest.classifiers.registry import CLASSIFIERS, fit, quick_score, work_file_scorers
from radnest.classifiers.sample import Sample
from radnest.errors import InputError
from radnest.extras import is_installed
from radnest.fitted.scorers import SCORERS, Boosted
from radnest.packing import pack, unpack
from radnest.protocol import Protocol
from radnest.stats.auc import auc
from tests.classifiers.outcomes import outcomes_for

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(220, 4))
Y = (2 * X[:, 0] + RANDOM.normal(size=220) > 0.7).astype(int)
NEW, NEW_Y = X[120:], Y[120:]


def fitted(classifier):
    (candidate,) = classifier.complete_candidates(classifier.candidates[-1:])
    y = outcomes_for(classifier.name, Y[:120])
    return fit(classifier.name, candidate, Sample(X[:120], y, np.arange(120), seed=3))


@pytest.fixture(scope="module", params=CLASSIFIERS)
def classifier(request):
    classifier = CLASSIFIERS[request.param]
    if classifier.package and not is_installed(classifier.package):
        pytest.skip(f"{classifier.name} is optional")
    if classifier.obstacle():
        pytest.skip(classifier.obstacle())
    return classifier


@pytest.fixture(scope="module")
def scorer(classifier):
    return fitted(classifier)


def test_a_higher_score_means_a_likelier_event(scorer):
    assert auc(NEW_Y, scorer.score(NEW)) > 0.75


def test_fitting_again_gives_the_same_model(classifier, scorer):
    assert np.array_equal(fitted(classifier).score(NEW), scorer.score(NEW))


def test_a_patient_scores_the_same_alone_as_in_a_batch(classifier, scorer):
    alone = [scorer.score(row[None])[0] for row in NEW[:5]]
    tolerance = 0 if classifier.can_be_final else 1e-4
    assert np.abs(alone - scorer.score(NEW)[:5]).max() <= tolerance


def test_a_stored_model_scores_as_before(classifier, scorer):
    kinds = SCORERS if classifier.can_be_final else work_file_scorers()
    restored = kinds[scorer.kind].from_state(unpack(pack(scorer.to_state())), X.shape[1])
    assert np.array_equal(restored.score(NEW), scorer.score(NEW))


def test_the_quick_score_is_the_score(scorer):
    assert np.array_equal(quick_score(scorer, NEW), scorer.score(NEW))


def test_the_declaration_is_true_of_the_fitted_model(classifier, scorer):
    assert scorer.holds_patient_rows == classifier.holds_patient_rows
    assert isinstance(scorer, Boosted) == classifier.is_boosted


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_protocol_takes_the_classifier_and_checks_its_settings(name):
    declared = CLASSIFIERS[name]
    protocol = Protocol().changed({"model.classifiers": [name]})
    assert protocol.model.candidates[name] == declared.complete_candidates(declared.candidates)
    assert set(declared.limits) <= set(declared.candidates[0])
    with pytest.raises(InputError, match=f"{name} has no setting nonsense"):
        protocol.changed({f"model.candidates.{name}": [{"nonsense": 1}]})
    for setting in declared.candidates[0]:
        with pytest.raises(InputError, match=f"{setting} of {name} must lie between"):
            protocol.changed({f"model.candidates.{name}": [{setting: -1e9}]})


def test_a_protocol_refuses_an_unknown_classifier_and_lists_the_known_ones():
    with pytest.raises(InputError, match=r"cannot be 'oracle'.*'naive_bayes'.*'tabpfn'"):
        Protocol().changed({"model.classifiers": ["oracle"]})


def test_without_columns_every_row_scores_zero():
    scorer = fit("svm", {"c": 1}, Sample(X[:, :0], Y, np.arange(len(Y)), seed=0))
    assert scorer.score(NEW[:2, :0]).tolist() == [0, 0]


def test_listing_the_classifiers_loads_no_large_library():
    code = "import sys, radnest.classifiers.registry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"sklearn", "numba", "pandas", "scipy"} & set(loaded.stdout.split())
