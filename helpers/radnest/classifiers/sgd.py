"""Logistic regression with an elastic net penalty, fitted by stochastic gradient descent (SGD)."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.scikit_learn import fit_linear_estimator
from radnest.fitted.scorers import Scorer


def fit_sgd(sample: Sample, alpha: float, l1_ratio: float) -> Scorer:
    """Fit scikit-learn's SGDClassifier. `alpha` is the penalty's strength, and `l1_ratio` its lasso part."""
    from sklearn.linear_model import SGDClassifier

    estimator = SGDClassifier(
        "log_loss", penalty="elasticnet", alpha=alpha, l1_ratio=l1_ratio, tol=1e-4, random_state=sample.seed
    )
    return fit_linear_estimator(estimator, sample)


CLASSIFIER = Classifier(
    name="sgd",
    title="logistic regression by SGD",
    fit=fit_sgd,
    candidates=(
        {"alpha": 0.3, "l1_ratio": 0},
        {"alpha": 0.3, "l1_ratio": 0.15},
        {"alpha": 0.03, "l1_ratio": 0},
        {"alpha": 0.03, "l1_ratio": 0.15},
        {"alpha": 0.003, "l1_ratio": 0},
        {"alpha": 0.003, "l1_ratio": 0.15},
    ),
    limits={"l1_ratio": (0, 1)},
)
