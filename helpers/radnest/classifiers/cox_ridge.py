"""Cox regression with a ridge penalty, for a time to an event. It keeps every column."""

from functools import partial

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.penalised import cox_loss, fit_ridge_regression

CLASSIFIER = Classifier(
    name="cox_ridge",
    title="ridge Cox regression",
    fit=partial(fit_ridge_regression, cox_loss),
    candidates=tuple({"variance": variance} for variance in (0.1, 0.3, 1, 3)),
    outcomes=("time_to_event",),
    steadying=1,
)
