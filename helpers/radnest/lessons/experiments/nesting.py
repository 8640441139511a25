"""Lesson 5: nested validation, drawn fold by fold."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from radnest.errors import counted
from radnest.lessons.experiments.cohorts import invent_cohort
from radnest.lessons.experiments.experiment import Experiment, seed_slider, slider
from radnest.lessons.experiments.quick_model import (
    FOLDS,
    HELD_OUT,
    QuickFold,
    QuickModel,
    nested_auc,
    validate_nested,
)
from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.figures.style import BLUE, ORANGE, SKY, styled

_PATIENTS = 120
_REAL_FEATURES = 5
_NOISE_FEATURES = 145
_CANDIDATES = (QuickModel(keep=3), QuickModel(keep=10), QuickModel(keep=30))

_ROLE_COLOURS = {
    "Learnt from": SKY,
    "Judges the settings": BLUE,
    "Locked away": "#DDDDDD",
    "Tested on": ORANGE,
}
# In the picture, a patient's role is its place among those colours.
_LEARNT_FROM = 0
_JUDGES = 1
_LOCKED_AWAY = 2
_TESTED_ON = 3


class NestingExperiment(Experiment, frozen=True):
    """Inner folds choose a setting, and the model is tested on patients who had no part in that choice."""

    fold: int = slider("Outer fold", start=1, low=1, high=FOLDS)
    real_auc: int = slider("AUC of a real feature (× 100)", start=68, low=50, high=85)
    seed: int = seed_slider()

    @cached_property
    def folds(self) -> list[QuickFold]:
        """The results of all outer folds."""
        data = invent_cohort(_PATIENTS, _NOISE_FEATURES, self.seed, _REAL_FEATURES, self.real_auc / 100)
        return validate_nested(data, _CANDIDATES, self.seed)

    @property
    def current(self) -> QuickFold:
        """The result of the outer fold at which the slider stands."""
        return self.folds[self.fold - 1]

    def sentences(self) -> list[str]:
        """Tell what happens in the current fold. After the last fold, give the nested AUC too."""
        current = self.current
        locked = np.count_nonzero(current.inner_fold == HELD_OUT)
        training = _PATIENTS - locked
        tried = ", ".join(f"{model.keep} give {auc:.2f}" for model, auc in current.inner_aucs.items())
        sentences = [
            self._describe_truth(),
            f"Fold {self.fold} locks {locked} of {_PATIENTS} patients away. The other {training} take turns "
            f"to judge how many features to keep, by their AUC: {tried}.",
            f"So a model with {counted(current.chosen.keep, 'feature')} is built on all {training}. It "
            f"scores {current.training_auc:.2f} on them, and {current.held_out_auc:.2f} on the locked "
            f"{locked}.",
        ]
        if self.fold == FOLDS:
            mean = nested_auc(self.folds)
            sentences.append(f"The nested AUC is the mean of the five orange dots: {mean:.2f}.")
        return sentences

    def _describe_truth(self) -> str:
        features = _REAL_FEATURES + _NOISE_FEATURES
        real_auc = self.real_auc / 100
        if real_auc == YesNo.chance:
            return (
                f"All {features} features are noise, so every model's true AUC is 0.50. An orange dot misses "
                "that only by luck, which can be large with so few patients."
            )
        return f"{_REAL_FEATURES} of the {features} features are real, each with an AUC of {real_auc:.2f}."

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw each patient's role in the current fold, beside the AUCs of the folds up to it."""
        figure = Figure(figsize=(7.8, 3.3))
        left, right = figure.subplots(1, 2, width_ratios=[1.7, 1])
        self._draw_roles(left)
        self._draw_aucs(right)
        patches = [Patch(color=colour, label=role) for role, colour in _ROLE_COLOURS.items()]
        figure.legend(handles=patches, loc="outside upper left", ncols=len(patches))
        return {"Each patient's part in one outer fold, and the AUCs so far": figure}

    def _draw_roles(self, axes: Axes) -> None:
        """Draw a row for each inner fold and one for the test, with a column for each patient."""
        # Patients are sorted by inner fold. Those held out form a block that moves right with the outer fold.
        by_fold = np.sort(self.current.inner_fold)
        block = by_fold[by_fold == HELD_OUT]
        inner_fold = np.insert(by_fold[by_fold != HELD_OUT], (self.fold - 1) * len(block), block)
        held_out = inner_fold == HELD_OUT

        rows = {}
        for turn in range(FOLDS):
            roles = np.where(held_out, _LOCKED_AWAY, _LEARNT_FROM)
            roles[inner_fold == turn] = _JUDGES
            rows[f"Inner turn {turn + 1}"] = roles
        rows["Build and test"] = np.where(held_out, _TESTED_ON, _LEARNT_FROM)

        colours = ListedColormap(list(_ROLE_COLOURS.values()))
        axes.pcolormesh(list(rows.values()), cmap=colours, vmin=_LEARNT_FROM - 0.5, vmax=_TESTED_ON + 0.5)
        # White lines part the inner turns, and a thicker one sets the test apart from them.
        axes.hlines(range(1, FOLDS), 0, _PATIENTS, color="white", linewidth=3)
        axes.hlines(FOLDS, 0, _PATIENTS, color="white", linewidth=10)
        axes.set_yticks(np.arange(len(rows)) + 0.5, list(rows))
        axes.set(title=f"Outer fold {self.fold}", xlabel="Patients, sorted by their part")
        axes.set(ylim=(len(rows), 0), frame_on=False)
        axes.tick_params(length=0)

    def _draw_aucs(self, axes: Axes) -> None:
        done = self.folds[: self.fold]
        numbers = range(1, self.fold + 1)
        axes.axhline(YesNo.chance, color="grey", linestyle=":")
        axes.plot(
            numbers, [fold.training_auc for fold in done], "s", color=SKY, label="Learnt from", markersize=8
        )
        axes.plot(numbers, [fold.held_out_auc for fold in done], "o", color=ORANGE, label="Tested on")
        axes.set(title="Results so far", xlabel="Outer fold", ylabel="AUC", xticks=range(1, FOLDS + 1))
        axes.set(xlim=(0.5, FOLDS + 0.5), ylim=(0, 1.03))
        axes.legend(loc="lower center", ncols=2, handletextpad=0, columnspacing=1)
