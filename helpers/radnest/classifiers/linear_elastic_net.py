"""Linear regression with an elastic-net penalty, for a measured outcome. An `l1_ratio` of 1 is the LASSO."""

from functools import partial

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.penalised import ELASTIC_NET_LIMITS, fit_elastic_net, squared_loss

_STRENGTHS = (0.7, 0.5, 0.35, 0.25, 0.15, 0.08, 0.04)

CLASSIFIER = Classifier(
    name="linear_elastic_net",
    title="elastic-net linear regression",
    fit=partial(fit_elastic_net, squared_loss),
    candidates=tuple({"strength": strength, "l1_ratio": 0.5} for strength in _STRENGTHS),
    limits=ELASTIC_NET_LIMITS,
    outcomes=("measurement",),
    selects_as_it_fits=True,
    methods_sentence="The elastic net (Zou 2005) selects features as it fits. Its strength was a fraction of "
    "the weakest penalty that keeps none.",
    steadying=1 / 2,
)
