"""Cox regression with an elastic-net penalty, for a time to an event. An `l1_ratio` of 1 is the LASSO."""

from functools import partial

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.penalised import ELASTIC_NET_LIMITS, cox_loss, fit_elastic_net

_STRENGTHS = (0.7, 0.5, 0.35, 0.25, 0.15, 0.08)

CLASSIFIER = Classifier(
    name="cox_elastic_net",
    title="elastic-net Cox regression",
    fit=partial(fit_elastic_net, cox_loss),
    candidates=tuple({"strength": strength, "l1_ratio": 0.5} for strength in _STRENGTHS),
    limits=ELASTIC_NET_LIMITS,
    outcomes=("time_to_event",),
    selects_as_it_fits=True,
    methods_sentence="The elastic net (Simon 2011) selects features as it fits. Its strength was a fraction "
    "of the weakest penalty that keeps none.",
    steadying=1 / 2,
)
