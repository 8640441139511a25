"""Linear regression with a ridge penalty, for a measured outcome. It keeps every column."""

from functools import partial

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.penalised import fit_ridge_regression, squared_loss

CLASSIFIER = Classifier(
    name="linear_ridge",
    title="ridge linear regression",
    fit=partial(fit_ridge_regression, squared_loss),
    candidates=tuple({"variance": variance} for variance in (0.03, 0.1, 0.3, 1, 3, 10)),
    outcomes=("measurement",),
    steadying=1,
)
