"""The ridge classifier: penalised least squares on outcomes of −1 and 1."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.scikit_learn import fit_linear_estimator
from radnest.fitted.scorers import Scorer


def fit_ridge_classifier(sample: Sample, alpha: float) -> Scorer:
    """Fit scikit-learn's RidgeClassifier, whose penalty is ``alpha × Σ coefficient²``."""
    from sklearn.linear_model import RidgeClassifier

    return fit_linear_estimator(RidgeClassifier(alpha), sample)


CLASSIFIER = Classifier(
    name="ridge_classifier",
    title="ridge classifier",
    fit=fit_ridge_classifier,
    candidates=({"alpha": 1},),  # The library's default.
)
