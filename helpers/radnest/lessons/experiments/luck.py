"""The luck of a small test set, and of picking the best of many models on it."""

from functools import cached_property

import numpy as np
from matplotlib.figure import Figure

from radnest.errors import counted
from radnest.lessons.experiments.cohorts import outcomes, separation
from radnest.lessons.experiments.experiment import Experiment, dial
from radnest.report.figures.style import BLUE, ORANGE, styled
from radnest.stats.auc import auc_by_column

_STUDIES = 1000
_RESPONDERS = 0.2
_SHARED = 0.5
"""The correlation between two models' errors, since they learn from the same patients."""


class Luck(Experiment, frozen=True):
    patients: int = dial("Patients in the test set", 30, 20, 300)
    true_auc: int = dial("True AUC of every model (× 100)", 70, 50, 90)
    models: int = dial("Models tried", 20, 1, 40)

    @cached_property
    def aucs(self) -> np.ndarray:
        """Models by studies."""
        y, random = outcomes(self.patients, _RESPONDERS), np.random.default_rng(0)
        size = len(y), _STUDIES
        common = separation(self.true_auc / 100) * y[:, None] + _SHARED**0.5 * random.standard_normal(size)
        own = (1 - _SHARED) ** 0.5
        return np.array([auc_by_column(y, common + random.normal(0, own, size)) for _ in range(self.models)])

    @property
    def fixed(self) -> np.ndarray:
        return self.aucs[0]

    @property
    def best(self) -> np.ndarray:
        return self.aucs.max(axis=0)

    def sentences(self) -> list[str]:
        low, high = np.quantile(self.fixed, [0.025, 0.975])
        return [
            f"{_STUDIES:,} studies each test on {self.patients} new patients, of whom "
            f"{outcomes(self.patients, _RESPONDERS).sum()} respond. Every model's true AUC is "
            f"{self.true_auc / 100:.2f}.",
            f"With one model named in advance, 95% of the studies find between {low:.2f} and {high:.2f}.",
            f"Reporting the best of {counted(self.models, 'model')} gives {self.best.mean():.2f} on average. "
            f"On the next patients the winner is back at {self.true_auc / 100:.2f}.",
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7, 3.7))
        panels = {
            "One model, named in advance": (self.fixed, BLUE),
            f"The best of {counted(self.models, 'model')}": (self.best, ORANGE),
        }
        column = figure.subplots(2, sharex=True, sharey=True)
        for axes, (title, (aucs, colour)) in zip(column, panels.items(), strict=True):
            axes.hist(aucs, np.linspace(0, 1, 49) + 1e-9, color=colour, edgecolor="white", linewidth=0.4)
            axes.axvline(self.true_auc / 100, color="black", linestyle="--", label="The true AUC")
            axes.set_title(f"{title}: {aucs.mean():.2f} on average", loc="left")
            axes.set(ylabel="Studies", xlim=(0.2, 1))
        column[0].legend(loc="upper left")
        column[1].set(xlabel=f"AUC found in a test set of {self.patients} patients")
        return {"The AUCs that many equal studies would report": figure}
