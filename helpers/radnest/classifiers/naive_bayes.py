"""Gaussian naive Bayes: within each class, the columns are taken to be independent and normal."""

import numpy as np

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import NaiveBayes, Scorer


def fit_naive_bayes(sample: Sample, smoothing: float) -> Scorer:
    """Estimate each column's mean and variance in each class. The classes get equal priors.

    As in scikit-learn, `smoothing` times the largest variance of any column is added to every variance.
    """
    largest_variance = sample.x.var(axis=0).max()
    if largest_variance == 0:
        largest_variance = 1
    means = []
    variances = []
    for label in (0, 1):
        rows = sample.x[sample.y == label]
        means.append(rows.mean(axis=0))
        variances.append(rows.var(axis=0) + smoothing * largest_variance)
    return NaiveBayes(np.array(means), np.array(variances))


CLASSIFIER = Classifier(
    name="naive_bayes",
    title="Gaussian naive Bayes",
    fit=fit_naive_bayes,
    candidates=tuple({"smoothing": smoothing} for smoothing in (3, 1, 0.3, 0.1, 0.01, 1e-9)),
    bounded_scores=False,  # A column that hardly varies within a class gives it scores of any size.
    short_title="Naive Bayes",
)
