"""Logistic regression with a ridge (L2) penalty."""

import numpy as np

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.scikit_learn import fit_linear_estimator
from radnest.fitted.scorers import Linear, Scorer

_MOST_COLUMNS_FOR_NEWTON = 100


def fit_logistic_regression(sample: Sample, c: float) -> Scorer:
    """Minimise the weighted log loss plus ``Σ coefficient² / (2 × c)``. The intercept is not penalised.

    Newton's method is the faster on few columns, and scikit-learn's L-BFGS on many. Both reach one minimum.
    """
    rows, columns = sample.x.shape
    if columns > _MOST_COLUMNS_FOR_NEWTON:
        from sklearn.linear_model import LogisticRegression

        # Weights times c give the same fit as C=c, which scikit-learn 1.10 deprecates.
        return fit_linear_estimator(LogisticRegression(tol=1e-6, max_iter=1000), sample, weight_factor=c)

    from radnest.stats.logistic import fit_logistic

    # The intercept is the last column of the design.
    design = np.column_stack([sample.x, np.ones(rows)])
    penalties = np.append(np.full(columns, 1 / c), 0)
    coefficients, _ = fit_logistic(design, sample.y, sample.weights, penalties)
    return Linear(coefficients[:-1], float(coefficients[-1]))


CLASSIFIER = Classifier(
    name="logistic",
    title="logistic regression",
    fit=fit_logistic_regression,
    candidates=tuple({"c": c} for c in (0.003, 0.01, 0.03, 0.1, 1, 10)),
    short_title="Logistic",
    steadying=1,
)
