"""Fitting a scikit-learn estimator to a sample, for the classifiers that use one."""

import warnings
from typing import Any

from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import Linear


def fit_estimator(estimator: Any, sample: Sample, weight_factor: float = 1) -> None:
    """Fit the estimator in place, with the two classes weighted equally.

    The library's checks of data and settings are skipped: both have been checked already, and a study
    makes thousands of small fits. Every row's weight is multiplied by `weight_factor`.
    """
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The folds judge the fit as it is.
        warnings.simplefilter("ignore", DeprecationWarning)  # scikit-learn 1.6's call to SciPy 1.16.
        estimator.fit(sample.x, sample.y, sample_weight=weight_factor * sample.weights)


def fit_linear_estimator(estimator: Any, sample: Sample, weight_factor: float = 1) -> Linear:
    """Fit a linear estimator as `fit_estimator` does, and give its coefficients as a scorer."""
    fit_estimator(estimator, sample, weight_factor)
    return Linear(estimator.coef_.ravel(), estimator.intercept_.item())
