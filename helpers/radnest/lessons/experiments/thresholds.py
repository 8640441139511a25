"""Thresholds, calibration and net benefit: what the AUC does not say."""

from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field
from scipy.special import expit, logit

from radnest.lessons.experiments.cohorts import outcomes, separation
from radnest.lessons.experiments.experiment import Experiment, dial
from radnest.outcomes.yes_no.calibration import fit_logistic_link
from radnest.report.figures.probabilities import calibration_figure, decision_figure
from radnest.report.figures.style import RED, styled
from radnest.report.words import rounded
from radnest.stats.auc import auc
from radnest.stats.decision_curve import net_benefit, net_benefit_of_all

RAW, CALIBRATED = "As it comes", "Calibrated"
_PATIENTS, _SHARE = 1000, 0.25
_FAULTS = {"too high, as after SMOTE": (-logit(_SHARE), 1), "too sure, as after overfitting": (0, 3)}
"""What is added to the right log-odds, and by how much their spread is stretched."""


class Thresholds(Experiment, frozen=True):
    fault: Literal["too high, as after SMOTE", "too sure, as after overfitting", "right"] = Field(
        default="too high, as after SMOTE", title="The model's probabilities are"
    )
    threshold: int = dial("Act from this probability (%)", 40, 5, 90)
    true_auc: int = dial("True AUC (× 100)", 78, 55, 95)

    @property
    def y(self) -> np.ndarray:
        return outcomes(_PATIENTS, _SHARE)

    @cached_property
    def probabilities(self) -> dict[str, np.ndarray]:
        """The calibrator learns from other patients than those who are shown."""
        apart, (shift, stretch) = separation(self.true_auc / 100), _FAULTS.get(self.fault, (0, 1))
        marker = np.random.default_rng(0).standard_normal((2, _PATIENTS)) + apart * self.y
        earlier, shown = logit(_SHARE) + shift + stretch * apart * (marker - apart / 2)
        calibrator = fit_logistic_link(self.y, earlier, np.arange(_PATIENTS), bounded=True)
        return {RAW: expit(shown), CALIBRATED: calibrator.predict(shown)}

    def benefit(self, model: str) -> float:
        return net_benefit(self.y, self.probabilities[model], np.array([self.threshold / 100])).item()

    def sentences(self) -> list[str]:
        return [
            f"{self.y.sum()} of these {_PATIENTS:,} patients have the event. To act from {self.threshold}% "
            f"says that one patient rightly treated is worth {100 / self.threshold - 1:.2g} treated in vain."
        ]

    def table(self) -> pd.DataFrame:
        def row(name: str, area: str, acted: np.ndarray, benefit: float) -> tuple:
            hits = int(self.y[acted].sum())
            return name, area, hits, acted.sum() - hits, self.y.sum() - hits, rounded(benefit, 3)

        at = self.threshold / 100
        rows = [
            row(name, rounded(auc(self.y, probability)), probability >= at, self.benefit(name))
            for name, probability in self.probabilities.items()
        ]
        rows += [
            row("Act for everyone", "", self.y >= 0, net_benefit_of_all(self.y, np.array([at])).item()),
            row("Act for nobody", "", self.y < 0, 0),
        ]
        return pd.DataFrame(
            rows, columns=["", "AUC", "Rightly treated", "Treated in vain", "Missed", "Net benefit"]
        )

    @styled()
    def figures(self) -> dict[str, Figure]:
        calibration = calibration_figure({name: (self.y, one) for name, one in self.probabilities.items()})
        decision = decision_figure({"": (self.y, self.probabilities)})
        for figure, width in ((calibration, 3.5), (decision, 4.0)):
            figure.set_size_inches(width, 3.9)
            figure.axes[-1].axvline(self.threshold / 100, color=RED, linewidth=1)
        return {"Predicted against observed": calibration, "Net benefit at every threshold": decision}
