"""What the penalised Cox and linear regressions share. Neither has an intercept: the link supplies that."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import Linear, Scorer

if TYPE_CHECKING:
    from radnest.stats.penalised import Loss

LossOf = Callable[[np.ndarray], "Loss"]
"""A function that gives the loss for some rows' outcomes."""

ELASTIC_NET_LIMITS = {"strength": (0.001, 0.99), "l1_ratio": (0.01, 1)}
_STEP_ALONG_THE_PATH = 0.5
_TOLERANCE_A_ROW = 1e-6
_ROUGH_TOLERANCE_A_ROW = 1e-3


def cox_loss(y: np.ndarray) -> "Loss":
    """Give the partial likelihood of outcomes that are months and statuses."""
    from radnest.stats.cox import CoxLoss

    return CoxLoss(*y.T)


def squared_loss(y: np.ndarray) -> "Loss":
    """Give the squared error of the z-scored outcomes, so that no penalty depends on their unit."""
    from radnest.stats.penalised import SquaredLoss

    return SquaredLoss((y - y.mean()) / (y.std() or 1))


def fit_ridge_regression(loss_of: LossOf, sample: Sample, variance: float) -> Scorer:
    """Fit a regression whose score has this prior variance, however many columns there are."""
    from radnest.stats.penalised import ridge_coefficients

    prior_variance = variance / sample.x.shape[1] / sample.copies
    return Linear(ridge_coefficients(sample.x.T, loss_of(sample.y), prior_variance), 0.0)


def fit_elastic_net(loss_of: LossOf, sample: Sample, strength: float, l1_ratio: float) -> Scorer:
    """Fit an elastic net. `strength` is a fraction of the weakest penalty that would keep no column.

    Coming down from a stronger penalty is faster than starting from nothing, so each candidate goes on from
    the one that was last fitted to these rows.
    """
    from radnest.stats.penalised import ElasticNet

    rows = len(sample.y)
    loss = loss_of(sample.y)
    keeps_nothing = np.abs(loss.slopes(np.zeros(rows)) @ sample.x).max() / l1_ratio
    path = (loss_of, l1_ratio)
    if path not in sample.last_fits:
        sample.last_fits[path] = (ElasticNet(np.ascontiguousarray(sample.x.T), loss, l1_ratio), 1.0)
    net, reached = sample.last_fits[path]
    while reached * _STEP_ALONG_THE_PATH > strength:
        reached *= _STEP_ALONG_THE_PATH
        net.fit(reached * keeps_nothing, _ROUGH_TOLERANCE_A_ROW * rows)
    net.fit(strength * keeps_nothing, _TOLERANCE_A_ROW * rows)
    sample.last_fits[path] = (net, strength)
    return Linear(net.coefficients.copy(), 0.0)
