"""The engine asks the kind of outcome. So a kind that it has never met, defined here, runs through it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.linear_model import Ridge

from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError
from radnest.fitted.links import LINKS, Link
from radnest.fitted.predictor import Predictor
from radnest.fitted.scorers import Linear
from radnest.learning.importance import explain
from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.split import draw_split
from radnest.model.validation import Validation
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.outcomes.registry import outcome_kind_from_state
from radnest.outcomes.yes_no.kind import YesNo
from radnest.packing import pack, unpack
from radnest.stats.intervals import Estimate
from tests.learning.studies import quick, synthetic, train


class IdentityLink(Link):
    kind, scale = "identity", "mm"

    def predict(self, score):
        return self.linear_predictor(score)


class Sizes(HeldOutPredictions):
    def metrics(self):
        found = pearsonr(self.y, self.prediction.mean(axis=0))
        return {"r": Estimate(found.statistic, *found.confidence_interval())}

    def compare(self, other):
        return {"difference": self.metrics()["r"].value - other.metrics()["r"].value}

    def fold_metrics(self, repeat, rows):
        return {"r": pearsonr(self.y[rows], self.prediction[repeat, rows]).statistic}

    def counts(self):
        return {"patients": len(set(self.patients))}


class Size(OutcomeKind):
    name, measure, measure_name, chance = "size", "r", "Correlation", 0.0
    further_measures, prediction_name, target = (), "value", "Size"

    def encode(self, outcome):
        return outcome.to_numpy(float)

    def strata(self, y):
        return np.digitize(y, [48, 54])

    def discrimination(self, y, score):
        return pearsonr(y, score).statistic

    def loss(self, y, scores):
        return (y - scores) ** 2

    def fit_link(self, y, score, patients, bounded, min_sensitivity=0, min_specificity=0):
        slope, intercept = np.polyfit(score, y, 1)
        return IdentityLink(intercept, slope, threshold=float(np.median(y)))

    def held_out(self, *arguments):
        return Sizes(*arguments)

    def describe_counts(self, patients_by_stratum):
        return f"{sum(patients_by_stratum)} patients"

    def describe_outcomes(self, y):
        return f"a mean of {y.mean():.0f} mm"


def fit_least_squares(sample, **settings):
    model = Ridge().fit(sample.x, sample.y)
    return Linear(model.coef_, model.intercept_)


KIND = Size(("Small", "Medium", "Large"))
PROTOCOL = quick(classifiers=[], blend=[{"classifier": "logistic", "selection": "none"}]).changed(
    {"validation.permutations": 2, "split.test_share": 0.25, "report.analyses": ["fold_means"]}
)


@pytest.fixture
def sizes():
    data = synthetic(160)
    noise = np.random.default_rng(1).normal(size=160)
    return replace(data, outcome=50 + 4 * data.features["image3"] + noise, outcome_kind=KIND)


def test_another_kind_is_split_trained_scored_explained_and_stored(sizes, monkeypatch):
    regression = replace(CLASSIFIERS["logistic"], fit=fit_least_squares, outcomes=("size",))
    monkeypatch.setitem(CLASSIFIERS, "logistic", regression)
    monkeypatch.setitem(LINKS, "identity", IdentityLink)
    sides = draw_split(KIND, sizes.outcome, None, None, PROTOCOL).assignment
    development, test = (sizes.subset(sides.index[sides == side]) for side in ("development", "test"))
    assert np.bincount(test.strata) == pytest.approx(np.bincount(sizes.strata) / 4, abs=0.5)

    results = train(development, PROTOCOL)
    found = evaluate(results, development, test, PROTOCOL)
    assert (found.performance.query("classifier == 'delivered'")["r_low"] > 0.9).all()
    assert (found.further_tables["permutations"]["r"].abs() > 0.9).tolist() == [True, False, False]
    assert np.abs(found.predictions["value"] - found.predictions["outcome"]).mean() < 1
    assert explain(results, development, test, PROTOCOL).final_table["feature"][0] == "image3"

    patients = pd.Series(sizes.patients, sizes.features.index)
    validation = Validation.of(KIND, found.performance, found.predictions, patients)
    assert validation.beats_chance and str(validation.deciding).startswith("Correlation 0.9")
    stored = Predictor.from_state(unpack(pack(found.final_model.to_state())))
    assert list(stored.predict(test.features)) == list(found.predictions["value"][len(development) :])


def test_a_classifier_is_refused_for_a_kind_that_it_does_not_fit(sizes):
    with pytest.raises(InputError, match="cannot be fitted to this kind of outcome"):
        train(sizes, PROTOCOL)


def test_a_kind_comes_back_from_a_model_file_as_it_was():
    kind = YesNo(("Stable", "Grew"))
    assert outcome_kind_from_state(unpack(pack(kind.to_state()))) == kind
