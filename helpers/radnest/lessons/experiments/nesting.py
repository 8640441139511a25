"""Nested validation, drawn fold by fold."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from radnest.errors import counted
from radnest.lessons.experiments.cohorts import cohort
from radnest.lessons.experiments.experiment import Experiment, another_draw, dial
from radnest.lessons.experiments.miniature import FOLDS, MiniaturePipeline, Round, nested, nested_auc
from radnest.report.figures.style import BLUE, ORANGE, SKY, styled

_ROLES = {"Learnt from": SKY, "Judges the settings": BLUE, "Locked away": "#DDDDDD", "Tested on": ORANGE}
_LEARNS, _JUDGES, _LOCKED, _TESTED = range(4)
_RECIPES = [MiniaturePipeline(keep) for keep in (3, 10, 30)]
_PATIENTS, _REAL, _NOISE = 120, 5, 145


class Nesting(Experiment, frozen=True):
    fold: int = dial("Outer fold", 1, 1, FOLDS)
    real_auc: int = dial("AUC of a real feature (× 100)", 68, 50, 85)
    seed: int = another_draw()

    @cached_property
    def rounds(self) -> list[Round]:
        return nested(cohort(_PATIENTS, _NOISE, self.seed, _REAL, self.real_auc / 100), _RECIPES, self.seed)

    def sentences(self) -> list[str]:
        now = self.rounds[self.fold - 1]
        locked = int((now.inner < 0).sum())
        tried = ", ".join(f"{recipe.keep} give {auc:.2f}" for recipe, auc in now.inner_aucs.items())
        found = [
            f"Fold {self.fold} locks {locked} of {_PATIENTS} patients away. The other {_PATIENTS - locked} "
            f"take turns to judge how many features to keep, by their AUC: {tried}.",
            f"So a model with {counted(now.chosen.keep, 'feature')} is built on all {_PATIENTS - locked}. It "
            f"scores {now.training_auc:.2f} on them, and {now.held_out_auc:.2f} on the locked {locked}.",
        ]
        if self.fold < FOLDS:
            return found
        return [*found, f"The nested AUC is the mean of the five orange dots: {nested_auc(self.rounds):.2f}."]

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7.8, 3.3))
        roles, results = figure.subplots(1, 2, width_ratios=[1.7, 1])
        self._draw_roles(roles)
        done, numbers = self.rounds[: self.fold], range(1, self.fold + 1)
        results.axhline(0.5, color="grey", linestyle=":")
        results.plot(numbers, [one.training_auc for one in done], "s", color=SKY, label="Learnt from")
        results.plot(numbers, [one.held_out_auc for one in done], "o", color=ORANGE, label="Tested on")
        results.set(xlabel="Outer fold", ylabel="AUC", xticks=range(1, FOLDS + 1), title="Results so far")
        results.set(xlim=(0.5, FOLDS + 0.5), ylim=(0, 1.03))
        results.legend(loc="lower center", ncols=2, handletextpad=0, columnspacing=1)
        patches = [Patch(color=colour, label=role) for role, colour in _ROLES.items()]
        figure.legend(handles=patches, loc="outside upper left", ncols=len(patches))
        return {"Each patient's part in one outer fold, and the AUCs so far": figure}

    def _draw_roles(self, axes: Axes) -> None:
        locked, others = np.split(np.sort(self.rounds[self.fold - 1].inner), [_PATIENTS // FOLDS])
        inner = np.insert(others, (self.fold - 1) * len(locked), locked)
        turns = [np.select([inner < 0, inner == turn], [_LOCKED, _JUDGES], _LEARNS) for turn in range(FOLDS)]
        grid = [*turns, np.where(inner < 0, _TESTED, _LEARNS)]
        axes.pcolormesh(grid, cmap=ListedColormap(list(_ROLES.values())), vmin=-0.5, vmax=3.5)
        axes.hlines(range(1, len(grid)), 0, _PATIENTS, color="white", linewidth=[3] * (FOLDS - 1) + [10])
        names = [*(f"Inner turn {turn + 1}" for turn in range(FOLDS)), "Build and test"]
        axes.set_yticks(np.arange(len(grid)) + 0.5, names)
        axes.set(
            xlabel="Patients, sorted by their part",
            ylim=(len(grid), 0),
            title=f"Outer fold {self.fold}",
            frame_on=False,
        )
        axes.tick_params(length=0)
