"""TabPFN (Hollmann et al. 2025), a pretrained network that takes the training rows as part of its input.

It is compared with the other classifiers, but is never the final model: a network cannot be frozen into
plain arrays, and its weights may not be there to run at all.
"""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.extras import OptionalPackage, install_command, is_installed
from radnest.fitted.scorers import Scorer
from radnest.packing import State

_PACKAGE = OptionalPackage("tabpfn", "tabpfn>=6")
_LEAST_PROBABILITY = 1e-6
"""Probabilities are kept this far from 0 and 1, so that their log-odds are finite."""


@dataclass(frozen=True, eq=False)
class TabPFNScorer(Scorer):
    """The training rows, which the network reads each time that it scores.

    Only a study's own work files hold one. A model file cannot load this kind of scorer.
    """

    kind = "tabpfn"
    holds_patient_rows = True
    rows: np.ndarray
    outcomes: np.ndarray
    members: int
    """How many runs of the network are averaged."""
    seed: int

    def score(self, x: np.ndarray) -> np.ndarray:
        """Give the log-odds of the event for each row."""
        if len(x) == 0:
            return np.zeros(0)
        with _silenced():
            from tabpfn import TabPFNClassifier
            from tabpfn.constants import ModelVersion

            # Later weights are for non-commercial use, and need a login.
            network = TabPFNClassifier.create_default_for_version(
                ModelVersion.V2,
                n_estimators=self.members,
                random_state=self.seed,
                device="cpu",
                ignore_pretraining_limits=True,
            )
            network.fit(self.rows, self.outcomes)
            probability = network.predict_proba(x)[:, 1].astype(float)
        probability = probability.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.log(probability / (1 - probability))

    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        """Refuse to give SHAP values, which no study asks of it."""
        raise TypeError("Only the final model is explained, and TabPFN is never the final model.")

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        """Read the scorer from a work file."""
        return cls(state["rows"], state["outcomes"], state["members"], state["seed"])


def fit_tabpfn(sample: Sample, members: float) -> Scorer:
    """Keep the training rows. The network itself is not trained any further."""
    return TabPFNScorer(sample.x, sample.y, int(members), sample.seed)


def obstacle() -> str:
    """Give the reason why TabPFN cannot run here, or "". The first call may download its weights."""
    if not is_installed(_PACKAGE):
        return f"it is not installed ({install_command(_PACKAGE)})"
    return _try_the_network()


@cache
def _try_the_network() -> str:
    """Score a tiny table, once in each process, and give the reason if that fails."""
    rows = np.arange(10.0)[:, None]
    outcomes = np.arange(10) % 2
    try:
        TabPFNScorer(rows, outcomes, members=1, seed=0).score(rows)
    except Exception as error:  # Torch, the hub and the network each raise their own types.
        return f"its version 2 weights could not be downloaded or loaded ({type(error).__name__})"
    return ""


@contextmanager
def _silenced() -> Iterator[None]:
    """Let no usage reports leave the machine, and no library's remarks reach the user."""
    os.environ.update(TABPFN_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    level_before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level_before)


CLASSIFIER = Classifier(
    name="tabpfn",
    title="TabPFN",
    fit=fit_tabpfn,
    candidates=({"members": 8},),  # The library's default.
    limits={"members": (1, 32)},
    weighs_classes=False,
    holds_patient_rows=True,
    can_be_final=False,
    scorers=(TabPFNScorer,),
    package=_PACKAGE,
    obstacle=obstacle,
    methods_sentence="TabPFN (Hollmann 2025) used its version 2 weights, and could not be the final model.",
)
