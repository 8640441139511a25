import numpy as np
import pytest

from radnest.learning.validation.training_set import TrainingSet
from radnest.protocol import Protocol
from radnest.protocol.models import Learner
from tests.learning.studies import synthetic


def test_votes_shift_a_ridges_prior_variance_without_adding_to_it():
    data = synthetic(width=30)
    training = TrainingSet(
        data.features, data.y, data.patients, Protocol(), 0, data.records, data.outcome_kind
    )
    encoder, sample = training.prepare(Learner(classifier="ridge", selection="weighted"))
    variances, votes = sample.x.var(axis=0), training.votes.votes
    assert encoder.columns[variances.argmax()] == "image0"
    assert variances.mean() == pytest.approx(1)
    assert np.unique(variances[votes == 0].round(9)) == [0.5]
