"""The lessons' experiments. A module is imported only when its lesson is opened."""

from importlib import import_module

from radnest.errors import InputError, listing
from radnest.lessons.experiments.experiment import Experiment

NAMES = (
    "features",
    "boxes",
    "log_time",
    "leakage",
    "nesting",
    "consensus",
    "luck",
    "thresholds",
    "shap_values",
)


def experiment(name: str) -> type[Experiment]:
    """Each module's experiment is the class of its own name: ``log_time.LogTime``."""
    if name not in NAMES:
        raise InputError(f"There is no lesson called {name}. There are {listing(NAMES, len(NAMES))}.")
    return getattr(import_module(f"{__name__}.{name}"), name.title().replace("_", ""))
