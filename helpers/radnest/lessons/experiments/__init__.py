"""The experiments of the ten lessons. Each has a module, which is imported only when its lesson is opened.

They share `experiment` (what each must offer), `cohorts` and `tumours` (invented data), `own_data` (the
user's data) and `quick_model` (nested validation that takes a second).
"""

from importlib import import_module

from radnest.errors import InputError, listing
from radnest.lessons.experiments.experiment import Experiment

_CLASS_IN_MODULE = {
    "features": "FeaturesExperiment",
    "boxes": "BoxesExperiment",
    "log_time": "LogTimeExperiment",
    "leakage": "LeakageExperiment",
    "nesting": "NestingExperiment",
    "consensus": "ConsensusExperiment",
    "luck": "LuckExperiment",
    "thresholds": "ThresholdsExperiment",
    "shap_values": "ShapExperiment",
    "censoring": "CensoringExperiment",
}
NAMES = tuple(_CLASS_IN_MODULE)
"""The lessons in their order. Each is named as its module is."""


def load_experiment(name: str) -> type[Experiment]:
    """Import a lesson's module, and give the class of its experiment."""
    if name not in NAMES:
        raise InputError(f"There is no lesson called {name}. There are {listing(NAMES, len(NAMES))}.")
    module = import_module(f"{__name__}.{name}")
    return getattr(module, _CLASS_IN_MODULE[name])
