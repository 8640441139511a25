"""Lesson 9: reading SHAP values, on a model of invented patients in whom the dose has no effect."""

from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import expit, logit

from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.columns import readable_name
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.predictor import Predictor
from radnest.learning.transforms.encoding import fit_encoder
from radnest.lessons.experiments.experiment import Experiment, slider
from radnest.outcomes.yes_no.calibration import fit_logistic_link
from radnest.report.figures.importance import beeswarm_figure
from radnest.report.figures.style import GREEN, GREY, PURPLE, styled
from radnest.report.words import with_true_minus

VOLUME = "initial_volume_cm3"
DOSE = "total_margin_dose_gy"
SKEWNESS = "original_firstorder_Skewness"
AGE = "age"
_DECIMALS = {VOLUME: 1, DOSE: 1, SKEWNESS: 1, AGE: 0}

_PATIENTS_LEARNT_FROM = 1000
_PATIENTS_SHOWN = 60
_UNIFORM_LIMIT = 3**0.5
"""A uniform distribution from minus this to plus this has a variance of 1."""


class ShapExperiment(Experiment, frozen=True):
    """SHAP explains the model and not the tumour: it credits a useless dose once that goes with size."""

    patient: int = slider("Patient", start=1, low=1, high=_PATIENTS_SHOWN)
    confounding: int = slider("Bigger tumour, lower dose (%)", start=0, low=0, high=99)
    """Minus the correlation between the dose and the tumour's size, in percent."""

    def _invent_patients(self, count: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Give features and outcomes. Only size and skewness decide who responds."""
        random = np.random.default_rng(seed)
        size, skewness, age, dose_noise = random.uniform(-_UNIFORM_LIMIT, _UNIFORM_LIMIT, (4, count))
        correlation = self.confounding / 100
        dose = np.sqrt(1 - correlation**2) * dose_noise - correlation * size
        responds = random.random(count) < expit(0.7 * skewness - 1.2 * size - 1.2)
        in_units = {VOLUME: 8 + 4 * size, DOSE: 14 + 1.5 * dose, SKEWNESS: skewness / 2, AGE: 55 + 12 * age}
        return pd.DataFrame(in_units), responds.astype(int)

    @cached_property
    def model(self) -> Predictor:
        """A ridge logistic regression that is fitted to one set of patients, and calibrated on another."""
        patients = np.arange(_PATIENTS_LEARNT_FROM)
        features, y = self._invent_patients(_PATIENTS_LEARNT_FROM, seed=1)
        encoder, expanded = fit_encoder(features, patients)
        scorer = fit("logistic", {"c": 0.01}, Sample(encoder.scaled(expanded), y, patients, seed=0))
        pipeline = Pipeline(encoder, scorer)

        other_features, other_y = self._invent_patients(_PATIENTS_LEARNT_FROM, seed=2)
        link = fit_logistic_link(other_y, pipeline.score(other_features), patients, bounded=True)
        return Predictor((pipeline,), np.ones(1), link)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The features of the patients who are shown, whom the model has never seen."""
        features, _ = self._invent_patients(_PATIENTS_SHOWN, seed=3)
        return features

    @cached_property
    def shap_values(self) -> pd.DataFrame:
        """Their SHAP values in log-odds: patients by features."""
        return self.model.shap_values(self.features)

    @property
    def credit(self) -> pd.Series:
        """Each feature's mean |SHAP| as a fraction of the sum over all features, the largest first."""
        mean_abs_shap = self.shap_values.abs().mean()
        return (mean_abs_shap / mean_abs_shap.sum()).sort_values(ascending=False, kind="stable")

    @cached_property
    def running_probability(self) -> pd.Series:
        """The probability for the average patient, and then as each feature of this patient is added."""
        row = self.patient - 1
        contributions = self.shap_values.iloc[row][self.credit.index]
        patients_log_odds = logit(self.model.predict(self.features)[row])
        average_log_odds = patients_log_odds - contributions.sum()
        added_so_far = pd.concat([pd.Series({"start": 0.0}), contributions]).cumsum()
        return expit(average_log_odds + added_so_far)

    def sentences(self) -> list[str]:
        """Say how far this patient's features move the prediction, and how much credit the dose gets."""
        average = self.running_probability.iloc[0]
        own = self.running_probability.iloc[-1]
        return [
            f"The model gives a patient with average features a {average:.0%} chance of responding. "
            f"The features of patient {self.patient}, ringed below, make that {own:.0%}.",
            f"The dose has no effect in these invented patients. It gets {self.credit[DOSE]:.0%} of the "
            f"credit, and the volume {self.credit[VOLUME]:.0%}.",
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the report's beeswarm plot with this patient ringed, and this patient's own steps."""
        from shap import Explanation  # It is slow to import.

        names = list(self.shap_values.columns)
        values = self.features[names].to_numpy()
        explanation = Explanation(self.shap_values.to_numpy(), data=values, feature_names=names)
        beeswarm = beeswarm_figure(explanation, "log-odds", "Responder", ringed_row=self.patient - 1)
        return {
            "Every patient's SHAP values": beeswarm,
            "One patient's prediction, step by step": self._steps_figure(),
        }

    def _steps_figure(self) -> Figure:
        """Draw a waterfall in percent. shap's own is in log-odds, which a learner does not read."""
        percent = 100 * self.running_probability
        steps = percent.diff().iloc[1:]
        starts = percent.iloc[:-1]
        values = self.features.iloc[self.patient - 1]
        feature_labels = []
        step_labels = []
        # The labels are steps between whole percentages, so that they add up to what the sentence says.
        for name, step in percent.round().diff().iloc[1:].items():
            feature_label = f"{readable_name(name)}: {values[name]:.{_DECIMALS[name]}f}"
            feature_labels.append(feature_label.replace("-", "−"))
            step_labels.append(_signed(step))

        figure = Figure(figsize=(7, 2.3))
        axes = figure.subplots()
        axes.axvline(percent.iloc[0], color=GREY, linestyle=":", label="The average patient")
        axes.axvline(percent.iloc[-1], color="black", linewidth=1, zorder=0, label=f"Patient {self.patient}")
        bars = axes.barh(
            feature_labels, steps, height=0.6, left=starts, color=np.where(steps > 0, GREEN, PURPLE)
        )
        white_ground = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.bar_label(bars, step_labels, padding=4, bbox=white_ground)
        axes.set(xlim=(-6, 100), xlabel="Probability of responding (%), as each feature is added")
        axes.invert_yaxis()
        figure.legend(loc="outside upper right", ncols=2)
        return figure


def _signed(step: float) -> str:
    """Write a whole number with its sign. Zero has none."""
    if step == 0:
        return "0"
    return with_true_minus(f"{step:+.0f}")
