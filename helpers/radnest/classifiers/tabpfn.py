"""TabPFN, a pretrained network that takes the training rows as its input. It is compared, never delivered."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from radnest.classifiers.sample import Sample
from radnest.extras import install_command, is_installed
from radnest.fitted.scorers import Scorer
from radnest.packing import State

_SUREST = 1e-6


@dataclass(frozen=True, eq=False)
class InContext(Scorer):
    """Only a study's own work files hold one: a frozen model cannot load this kind."""

    kind = "tabpfn"
    holds_patient_rows = True
    rows: np.ndarray
    outcomes: np.ndarray
    members: int
    seed: int

    def score(self, x: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.zeros(0)
        with _silent():
            from tabpfn import TabPFNClassifier
            from tabpfn.constants import ModelVersion

            # Later weights are for non-commercial use, and need a login.
            model = TabPFNClassifier.create_default_for_version(
                ModelVersion.V2,
                n_estimators=self.members,
                random_state=self.seed,
                device="cpu",
                ignore_pretraining_limits=True,
            )
            p = model.fit(self.rows, self.outcomes).predict_proba(x)[:, 1].astype(float)
        p = p.clip(_SUREST, 1 - _SUREST)
        return np.log(p / (1 - p))

    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        raise TypeError("Only a delivered model is explained, and TabPFN is never delivered.")

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        return cls(state["rows"], state["outcomes"], state["members"], state["seed"])


def tabpfn(sample: Sample, members: float) -> Scorer:
    return InContext(sample.x, sample.y, int(members), sample.seed)


def obstacle() -> str:
    """Why TabPFN cannot run here; empty if it can. The first call may download its weights."""
    if not is_installed("tabpfn"):
        return f"it is not installed ({install_command('tabpfn')})"
    return _failure()


@cache
def _failure() -> str:
    rows = np.arange(10.0)[:, None]
    try:
        InContext(rows, np.arange(10) % 2, 1, 0).score(rows)
    except Exception as error:  # Torch, the hub and the network each raise their own types.
        return f"its version 2 weights could not be downloaded or loaded ({type(error).__name__})"
    return ""


@contextmanager
def _silent() -> Iterator[None]:
    """No usage reports leave the machine, and no library's remarks reach the user."""
    os.environ.update(TABPFN_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
