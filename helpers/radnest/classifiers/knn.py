"""k-nearest neighbours: a row is scored by the fraction of events among the training rows nearest to it."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import Neighbours, Scorer


def fit_knn(sample: Sample, neighbours: float) -> Scorer:
    """Keep the training rows and their outcomes. There is nothing else to learn."""
    return Neighbours(sample.x, sample.y.astype(float), int(neighbours))


CLASSIFIER = Classifier(
    name="knn",
    title="k-nearest neighbours",
    fit=fit_knn,
    candidates=({"neighbours": 5},),  # scikit-learn's default.
    limits={"neighbours": (1, 1000)},
    weighs_classes=False,
    holds_patient_rows=True,
    short_title="k-NN",
)
