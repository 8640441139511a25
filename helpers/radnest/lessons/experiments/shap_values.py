"""Reading SHAP values, on a model of invented patients in whom the dose has no effect."""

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
from radnest.lessons.experiments.experiment import Experiment, dial
from radnest.outcomes.yes_no.calibration import fit_logistic_link
from radnest.report.figures.importance import beeswarm_figure
from radnest.report.figures.style import GREEN, GREY, PURPLE, styled

VOLUME, DOSE, SKEWNESS, AGE = (
    "initial_volume_cm3",
    "total_margin_dose_gy",
    "original_firstorder_Skewness",
    "age",
)
_LEARNT_FROM, _SHOWN = 1000, 60


class ShapValues(Experiment, frozen=True):
    patient: int = dial("Patient", 1, 1, _SHOWN)
    link: int = dial("Bigger tumour, lower dose (%)", 0, 0, 99)

    def _patients(self, count: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Only size and skewness decide who responds. `link` is the dose's correlation with size."""
        random, link = np.random.default_rng(seed), self.link / 100
        size, skewness, age, whim = random.uniform(-(3**0.5), 3**0.5, (4, count))
        dose = np.sqrt(1 - link**2) * whim - link * size
        columns = {VOLUME: 8 + 4 * size, DOSE: 14 + 1.5 * dose, SKEWNESS: skewness / 2, AGE: 55 + 12 * age}
        return pd.DataFrame(columns), (random.random(count) < expit(0.7 * skewness - 1.2 * size - 1.2)) * 1

    @cached_property
    def model(self) -> Predictor:
        (frame, y), (others, their_y) = (self._patients(_LEARNT_FROM, seed) for seed in (1, 2))
        patients = np.arange(len(y))
        encoder, x = fit_encoder(frame, patients)
        scorer = fit("logistic", {"c": 0.01}, Sample(encoder.scaled(x), y, patients, 0))
        pipeline = Pipeline(encoder, scorer)
        calibrator = fit_logistic_link(their_y, pipeline.score(others), patients, bounded=True)
        return Predictor((pipeline,), np.ones(1), calibrator)

    @cached_property
    def values(self) -> pd.DataFrame:
        return self._patients(_SHOWN, 3)[0]

    @cached_property
    def shap(self) -> pd.DataFrame:
        return self.model.shap_values(self.values)

    @cached_property
    def path(self) -> pd.Series:
        """The probability for the average patient, and then after each of this patient's features."""
        pushes = self.shap.iloc[self.patient - 1][self.shap.abs().mean().nlargest(4).index]
        start = logit(self.model.predict(self.values)[self.patient - 1]) - pushes.sum()
        return expit(start + pd.concat([pd.Series({"start": 0.0}), pushes]).cumsum())

    @property
    def credit(self) -> pd.Series:
        sizes = self.shap.abs().mean()
        return sizes / sizes.sum()

    def sentences(self) -> list[str]:
        return [
            f"The model gives the average patient a {self.path.iloc[0]:.0%} chance of responding. "
            f"The features of patient {self.patient}, ringed below, move that to {self.path.iloc[-1]:.0%}.",
            f"The dose has no effect in these invented patients. It gets {self.credit[DOSE]:.0%} of the "
            f"credit, and the volume {self.credit[VOLUME]:.0%}.",
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        from shap import Explanation  # It is slow to import.

        values = self.values[self.shap.columns].to_numpy()
        explanation = Explanation(self.shap.to_numpy(), data=values, feature_names=list(self.shap.columns))
        swarm = beeswarm_figure(explanation, "log-odds", "Responder", ringed_row=self.patient - 1)
        return {"Every patient's SHAP values": swarm, "One patient's prediction, step by step": self._steps()}

    def _steps(self) -> Figure:
        figure = Figure(figsize=(7, 2.3))
        axes, own = figure.subplots(), self.values.iloc[self.patient - 1]
        percent = 100 * self.path
        axes.axvline(percent.iloc[0], color=GREY, linestyle=":", label="The average patient")
        axes.axvline(percent.iloc[-1], color="black", linewidth=1, zorder=0, label=f"Patient {self.patient}")
        steps = percent.diff().iloc[1:]
        labels = [f"{readable_name(name)}: {own[name]:.{0 if name == AGE else 1}f}" for name in steps.index]
        colours = np.where(steps > 0, GREEN, PURPLE)
        bars = axes.barh([one.replace("-", "−") for one in labels], steps, 0.6, percent[:-1], color=colours)
        words = [f"{step:+z.0f}".replace("-", "−") for step in steps]
        axes.bar_label(bars, words, padding=4, bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5})
        axes.set(xlim=(-6, 100), xlabel="Probability of responding (%), as each feature is added")
        axes.invert_yaxis()
        figure.legend(loc="outside upper right", ncols=2)
        return figure
