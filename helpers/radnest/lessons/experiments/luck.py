"""Lesson 7: the luck of a small test set, and of picking the best of many models on it."""

import math
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.errors import counted
from radnest.lessons.experiments.cohorts import fixed_outcomes, separation_for
from radnest.lessons.experiments.experiment import Experiment, slider
from radnest.report.figures.style import BLUE, ORANGE, styled
from radnest.stats.auc import auc_by_column

_STUDIES = 1000
_FRACTION_RESPONDING = 0.2
_ERROR_CORRELATION = 0.5
"""The correlation between two models' errors, since they learn from the same patients."""
_BARS = 48
_NEAR = 0.1
"""A study counts as near the truth if its AUC lies within this of the true one."""
_NEARLY_ALL = 0.99
"""A fraction above this is not rounded up to 100%, since the picture would show the exceptions."""
_ROUNDING = 1e-9


class LuckExperiment(Experiment, frozen=True):
    """Equally good models spread widely on a small test set, and the best of them is flattered."""

    patients: int = slider("Patients in the test set", start=30, low=20, high=300)
    true_auc: int = slider("True AUC of every model (× 100)", start=70, low=50, high=90)
    models: int = slider("Models tried", start=20, low=1, high=40)

    @property
    def y(self) -> np.ndarray:
        """The outcomes in each study's test set."""
        return fixed_outcomes(self.patients, _FRACTION_RESPONDING)

    @cached_property
    def aucs(self) -> np.ndarray:
        """The AUC that each model gets in each study: models by studies.

        A score is the signal, plus an error that all models have in common, plus an error of the model's own.
        The variances of the two errors add up to 1.
        """
        y = self.y
        random = np.random.default_rng(0)
        patients_by_studies = (self.patients, _STUDIES)
        signal = separation_for(self.true_auc / 100) * y[:, None]
        common_error = _ERROR_CORRELATION**0.5 * random.standard_normal(patients_by_studies)
        common_score = signal + common_error
        aucs = []
        for _ in range(self.models):
            own_error = random.normal(0, (1 - _ERROR_CORRELATION) ** 0.5, patients_by_studies)
            aucs.append(auc_by_column(y, common_score + own_error))
        return np.array(aucs)

    @property
    def prespecified_aucs(self) -> np.ndarray:
        """Each study's AUC for a model that was named in advance."""
        return self.aucs[0]

    @property
    def best_aucs(self) -> np.ndarray:
        """Each study's highest AUC among all the models."""
        return self.aucs.max(axis=0)

    @property
    def fraction_near(self) -> float:
        """The fraction of the studies whose model, named in advance, scores near its true AUC."""
        errors = np.abs(self.prespecified_aucs - self.true_auc / 100)
        return float(np.mean(errors <= _NEAR + _ROUNDING))

    @property
    def middle_range(self) -> tuple[float, float]:
        """The range of the middle 95% of those studies. It is rounded outwards, so that it holds them all."""
        low, high = np.quantile(self.prespecified_aucs, [0.025, 0.975])
        return math.floor(100 * low + _ROUNDING) / 100, math.ceil(100 * high - _ROUNDING) / 100

    def sentences(self) -> list[str]:
        """Say how widely honest results spread, and how much picking the best model adds."""
        low, high = self.middle_range
        true_auc = self.true_auc / 100
        near = f"{self.fraction_near:.0%}"
        if _NEARLY_ALL < self.fraction_near < 1:
            near = f"over {_NEARLY_ALL:.0%}"
        picking = "With only one model there is nothing to pick, so both pictures are the same."
        if self.models > 1:
            picking = (
                f"Reporting the best of {self.models} models gives {self.best_aucs.mean():.2f} on average. "
                f"On the next patients the winner is back at {true_auc:.2f}, on average."
            )
        return [
            f"{_STUDIES:,} studies each test on {self.patients} new patients, of whom {self.y.sum()} "
            f"respond. Every model's true AUC is {true_auc:.2f}.",
            f"With one model named in advance, the middle 95% of the studies find between {low:.2f} and "
            f"{high:.2f}. Of all the studies, {near} land within {_NEAR} of the truth.",
            picking,
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the studies' AUCs for the model that was named in advance, above those for the best model."""
        figure = Figure(figsize=(7, 3.7))
        upper, lower = figure.subplots(2, sharex=True, sharey=True)
        self._draw_histogram(upper, self.prespecified_aucs, BLUE, "One model, named in advance")
        self._draw_histogram(lower, self.best_aucs, ORANGE, f"The best of {counted(self.models, 'model')}")
        upper.legend(loc="upper left")
        lower.set(xlabel=f"AUC found in a test set of {self.patients} patients")
        return {"The AUCs that many equal studies would report": figure}

    def _draw_histogram(self, axes: Axes, aucs: np.ndarray, colour: str, title: str) -> None:
        axes.hist(aucs, self._bin_edges().tolist(), color=colour, edgecolor="white", linewidth=0.4)
        axes.axvline(self.true_auc / 100, color="black", linestyle="--", label="The true AUC")
        axes.set_title(f"{title}: {aucs.mean():.2f} on average", loc="left")
        axes.set(ylabel="Studies", xlim=(0, 1.02))

    def _bin_edges(self) -> np.ndarray:
        """Give bins that each hold equally many of the possible AUCs, so that no bar stands out falsely.

        An AUC is a whole number of pairs of a responder and a non-responder, divided by all such pairs.
        """
        responders = self.y.sum()
        pairs = responders * (self.patients - responders)
        pairs_a_bar = max(1, round(pairs / _BARS))
        from_the_top = np.arange(pairs + 0.5, -pairs_a_bar, -pairs_a_bar)
        return from_the_top[::-1] / pairs
