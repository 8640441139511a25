"""Lesson 8: thresholds, calibration and net benefit, which the AUC says nothing about."""

import math
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field
from scipy.special import expit, logit

from radnest.errors import counted
from radnest.lessons.experiments.cohorts import fixed_outcomes, separation_for
from radnest.lessons.experiments.experiment import Experiment, slider
from radnest.outcomes.yes_no.calibration import fit_logistic_link
from radnest.report.figures.probabilities import calibration_figure, decision_figure
from radnest.report.figures.style import RED, styled
from radnest.report.words import rounded
from radnest.stats.auc import auc
from radnest.stats.decision_curve import net_benefit, net_benefit_of_all

RAW = "As it comes"
CALIBRATED = "Calibrated"

_PATIENTS = 1000
_PREVALENCE = 0.25
_BENEFIT_DECIMALS = 3

Miscalibration = Literal["too high, as after SMOTE", "too sure, as after overfitting", "right"]
_SHIFT_AND_STRETCH: dict[Miscalibration, tuple[float, float]] = {
    "too high, as after SMOTE": (-logit(_PREVALENCE), 1),
    "too sure, as after overfitting": (0, 3),
    "right": (0, 1),
}
"""What is added to the right log-odds, and the factor by which their spread is stretched."""


class ThresholdsExperiment(Experiment, frozen=True):
    """At the same AUC, a miscalibrated model can do worse than no model."""

    fault: Miscalibration = Field(default="too high, as after SMOTE", title="The model's probabilities are")
    threshold: int = slider("Act from this probability (%)", start=40, low=5, high=90)
    true_auc: int = slider("True AUC (× 100)", start=78, low=55, high=95)

    @property
    def y(self) -> np.ndarray:
        """The patients' outcomes."""
        return fixed_outcomes(_PATIENTS, _PREVALENCE)

    @cached_property
    def probabilities(self) -> dict[str, np.ndarray]:
        """The model's probabilities as they come, and after a calibration that learnt from other patients."""
        random = np.random.default_rng(0)
        log_odds_of_others = self._draw_log_odds(random)
        log_odds = self._draw_log_odds(random)
        link = fit_logistic_link(self.y, log_odds_of_others, np.arange(_PATIENTS), bounded=True)
        return {RAW: expit(log_odds), CALIBRATED: link.predict(log_odds)}

    def _draw_log_odds(self, random: np.random.Generator) -> np.ndarray:
        """Draw the log-odds that the model gives to a fresh set of patients.

        Each has a normal marker, whose mean is d with the event and 0 without. By Bayes' rule, the right
        log-odds are then logit(prevalence) + d × (marker − d / 2).
        """
        separation = separation_for(self.true_auc / 100)
        marker = random.standard_normal(_PATIENTS) + separation * self.y
        shift, stretch = _SHIFT_AND_STRETCH[self.fault]
        return logit(_PREVALENCE) + shift + stretch * separation * (marker - separation / 2)

    def benefit(self, model: str) -> float:
        """Give the net benefit at the threshold, for `RAW` or for `CALIBRATED`."""
        return net_benefit(self.y, self.probabilities[model], np.array([self.threshold / 100])).item()

    @property
    def benefit_of_all(self) -> float:
        """The net benefit of acting for everyone."""
        return net_benefit_of_all(self.y, np.array([self.threshold / 100])).item()

    def sentences(self) -> list[str]:
        """Say which trade between benefit and harm the threshold stands for, and whether each model helps."""
        in_vain = 100 - self.threshold
        common = math.gcd(self.threshold, in_vain)
        return [
            f"{self.y.sum()} of these {_PATIENTS:,} patients have the event. To act from {self.threshold}% "
            f"says that {counted(self.threshold // common, 'patient')} rightly treated would just make up "
            f"for {in_vain // common} treated in vain.",
            f"As it comes, the model {self._judge(RAW)}. Calibrated, it {self._judge(CALIBRATED)}.",
        ]

    def _judge(self, model: str) -> str:
        """Compare a model with the better way to act without one, by the digits that the table shows."""
        benefit = round(self.benefit(model), _BENEFIT_DECIMALS)
        without_model = round(self.benefit_of_all, _BENEFIT_DECIMALS)
        policy = "acting for everyone"
        if without_model <= 0:
            without_model = 0
            policy = "acting for nobody"
        if benefit < without_model:
            return f"does worse than {policy}"
        if benefit == without_model:
            return f"does no better than {policy}"
        return "beats acting for everyone and for nobody"

    def table(self) -> pd.DataFrame:
        """Give what comes of acting on each model, for everyone, and for nobody."""
        threshold = self.threshold / 100
        rows = []
        for model, probability in self.probabilities.items():
            its_auc = rounded(auc(self.y, probability))
            rows.append(self._table_row(model, probability >= threshold, self.benefit(model), its_auc))
        everyone = np.ones(_PATIENTS, bool)
        rows.append(self._table_row("Act for everyone", everyone, self.benefit_of_all))
        rows.append(self._table_row("Act for nobody", ~everyone, benefit=0))
        return pd.DataFrame(rows)

    def _table_row(self, name: str, treated: np.ndarray, benefit: float, its_auc: str = "") -> dict:
        has_event = self.y == 1
        return {
            "": name,
            "AUC": its_auc,
            "Rightly treated": np.count_nonzero(treated & has_event),
            "Treated in vain": np.count_nonzero(treated & ~has_event),
            "Missed": np.count_nonzero(~treated & has_event),
            "Net benefit": rounded(benefit, _BENEFIT_DECIMALS),
        }

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the report's calibration plot and decision curves, each with a line at the threshold."""
        curves = {model: (self.y, probability) for model, probability in self.probabilities.items()}
        calibration = calibration_figure(curves)
        calibration.set_size_inches(3.5, 3.9)
        decision = decision_figure({"": (self.y, self.probabilities)})
        decision.set_size_inches(4.0, 3.9)
        for axes in calibration.axes + decision.axes:
            axes.axvline(self.threshold / 100, color=RED, linewidth=1)
        return {"Predicted against observed": calibration, "Net benefit at every threshold": decision}
