"""Ridge logistic regression whose penalty grows with the number of columns."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.logistic import fit_logistic_regression
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import Scorer


def fit_ridge(sample: Sample, variance: float) -> Scorer:
    """Fit a logistic regression whose log-odds have this prior variance, however many columns there are.

    The `c` of a logistic regression is the prior variance of one coefficient, so the columns divide it.
    """
    return fit_logistic_regression(sample, c=variance / sample.x.shape[1])


CLASSIFIER = Classifier(
    name="ridge",
    title="ridge logistic regression",
    fit=fit_ridge,
    candidates=tuple({"variance": variance} for variance in (0.3, 1, 3, 10)),
    steadying=1,
)
