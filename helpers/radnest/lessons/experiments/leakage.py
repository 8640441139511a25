"""Lesson 4: leakage, shown by doing the same steps before cross-validation and inside it.

The wrong pipelines are wrong on purpose. They exist only here, where no protocol can reach them.
"""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.errors import InputError, counted
from radnest.learning.dataset import Dataset
from radnest.learning.transforms.encoding import fit_encoder
from radnest.learning.transforms.smote import smote
from radnest.learning.validation.limits import refuse_unworkable
from radnest.lessons.experiments.cohorts import invent_cohort
from radnest.lessons.experiments.experiment import Experiment, seed_slider, slider
from radnest.lessons.experiments.quick_model import (
    QuickFold,
    QuickModel,
    best_features,
    nested_auc,
    validate_nested,
)
from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol import Protocol
from radnest.report.figures.style import BLUE, GREY, RED, styled

NO_LEAK = "Right: everything inside the folds"
SELECTED_FIRST = "Wrong: features chosen first"
OVERSAMPLED_FIRST = "Wrong: SMOTE first"
BOTH_FIRST = "Wrong: both first"

_MOST_PATIENTS = 300
_MOST_FEATURES = 1000
_INNER_FOLDS = 3
_CANDIDATE_CS = (0.03, 1)
_SURPRISING_LUCK = 0.1
"""An honest AUC that lies this far from chance is explained."""


class _LeakageComparison(Experiment, frozen=True):
    """The right pipeline and three wrong ones, on the patients that a subclass gives."""

    keep: int = slider("Features kept", start=20, low=2, high=50)

    @abstractmethod
    def data_and_seed(self) -> tuple[Dataset, int]:
        """Give the patients, and the seed of their folds."""

    @cached_property
    def folds(self) -> dict[str, list[QuickFold]]:
        """Each pipeline's outer folds. All four are validated alike, and differ in what was done before."""
        data, seed = self.data_and_seed()
        selected = _select_before_splitting(data, self.keep)
        data_by_pipeline = {
            NO_LEAK: data,
            SELECTED_FIRST: selected,
            OVERSAMPLED_FIRST: _oversample_before_splitting(data, seed),
            BOTH_FIRST: _oversample_before_splitting(selected, seed),
        }
        candidates = [QuickModel(self.keep, oversample=True, c=c) for c in _CANDIDATE_CS]
        folds = {}
        for pipeline, its_data in data_by_pipeline.items():
            folds[pipeline] = validate_nested(its_data, candidates, seed, _INNER_FOLDS)
        return folds

    @property
    def aucs(self) -> dict[str, float]:
        """Each pipeline's cross-validated AUC."""
        return {pipeline: nested_auc(folds) for pipeline, folds in self.folds.items()}

    def _describe_aucs(self) -> list[str]:
        aucs = self.aucs
        sentences = [
            f"Done right, the AUC is {aucs[NO_LEAK]:.2f}. With the features chosen before cross-validation "
            f"it is {aucs[SELECTED_FIRST]:.2f}, with SMOTE before it {aucs[OVERSAMPLED_FIRST]:.2f}, and with "
            f"both {aucs[BOTH_FIRST]:.2f}."
        ]
        data, _ = self.data_and_seed()
        _, columns = _scale(data).shape
        if columns <= self.keep:
            sentences.append("All the features are kept, so choosing them first cannot leak here.")
        return sentences

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw a row for each pipeline, with the AUC of each fold and their mean."""
        figure = Figure(figsize=(7, 2.7))
        axes = figure.subplots()
        axes.axvline(YesNo.chance, color=GREY, linestyle=":", label="A coin toss")
        for row, (pipeline, folds) in enumerate(self.folds.items()):
            if pipeline == NO_LEAK:
                _draw_folds(axes, row, folds, BLUE)
                # Made now, the legend explains the marks once and not for every row.
                figure.legend(loc="outside upper right", ncols=3)
            else:
                _draw_folds(axes, row, folds, RED)
        axes.set_yticks(range(len(self.folds)), list(self.folds))
        lowest_shown = min(axes.get_xlim()[0], 0.3)
        axes.set(xlabel="Cross-validated AUC", xlim=(lowest_shown, 1.01), ylim=(3.4, -0.6))
        return {"The AUC of the right pipeline and of three wrong ones": figure}


class LeakageExperiment(_LeakageComparison, frozen=True):
    """Pure noise gets a high AUC if feature selection or SMOTE comes before the split."""

    patients: int = slider("Patients", start=120, low=60, high=_MOST_PATIENTS)
    features: int = slider("Features of pure noise", start=1000, low=50, high=_MOST_FEATURES)
    seed: int = seed_slider()

    def data_and_seed(self) -> tuple[Dataset, int]:
        """Give invented patients whose features are all noise, and the seed of their folds."""
        return invent_cohort(self.patients, noise=self.features, seed=self.seed), self.seed

    def sentences(self) -> list[str]:
        """Say what the true AUC is, and what each pipeline makes of it."""
        data, _ = self.data_and_seed()
        sentences = [
            f"{self.patients} patients, of whom {data.y.sum()} respond, have {self.features:,} random "
            "numbers each. Nothing can be predicted: the true AUC is 0.50.",
            *self._describe_aucs(),
        ]
        if abs(self.aucs[NO_LEAK] - YesNo.chance) >= _SURPRISING_LUCK:
            sentences.append(
                "That the right way misses 0.50 is luck and no leak: over many draws of patients, it is too "
                "low about as often as too high."
            )
        return sentences


class OwnLeakageExperiment(_LeakageComparison, frozen=True):
    """The same comparison on the user's own patients."""

    data: Dataset
    invented: bool = False
    seed: int = seed_slider("Another draw of the folds")

    @property
    def synthetic(self) -> bool:
        """Whether the user's data are themselves invented, as those of the synthetic example are."""
        return self.invented

    def data_and_seed(self) -> tuple[Dataset, int]:
        """Give the user's patients, and the seed of their folds.

        A large table is sampled, without a look at its values, so that the answer comes in seconds.
        """
        features = self.data.features
        random = np.random.default_rng(0)
        rows = np.sort(random.permutation(len(features))[:_MOST_PATIENTS])
        columns = np.sort(random.permutation(len(features.columns))[:_MOST_FEATURES])
        sample = replace(self.data, features=features.iloc[:, columns]).subset(features.index[rows])
        refuse_unworkable(sample, Protocol())
        return sample, self.seed

    def sentences(self) -> list[str]:
        """Say how much of the table was used, and what each pipeline makes of it."""
        sample, _ = self.data_and_seed()
        rows, columns = sample.features.shape
        all_rows, all_columns = self.data.features.shape
        size = f"{counted(rows, 'row')} and {counted(columns, 'feature')}"
        if rows < all_rows or columns < all_columns:
            size += f", taken at random from {all_rows:,} and {all_columns:,}"

        return [
            f"Your data: {size}.",
            *self._describe_aucs(),
            "This is a quick model for teaching. Report your study's own result.",
        ]


def _select_before_splitting(data: Dataset, keep: int) -> Dataset:
    """Keep the best features. The leak: patients who will be held out help to choose them."""
    x = _scale(data)
    kept = best_features(x, data.y, keep)
    return replace(data, features=pd.DataFrame(x[:, kept], data.features.index).rename(columns=str))


def _oversample_before_splitting(data: Dataset, seed: int) -> Dataset:
    """Apply SMOTE. The leak: blends of patients who will be held out pass as new, and are learnt from."""
    filled = smote(_scale(data), data.y, seed)
    numbers_of_blends = np.arange(len(data), len(filled.y))
    patients = np.concatenate([data.patients, numbers_of_blends])
    features = pd.DataFrame(filled.x).rename(columns=str)
    return Dataset(features, pd.Series(filled.y), records={}, groups=pd.Series(patients))


def _scale(data: Dataset) -> np.ndarray:
    """Give the features as z-scores, with categories coded and missing values filled in."""
    encoder, expanded = fit_encoder(data.features, data.patients)
    if not encoder.terms:
        raise InputError("No column of this table differs enough between patients to learn from.")
    return encoder.scaled(expanded)


def _draw_folds(axes: Axes, row: int, folds: list[QuickFold], colour: str) -> None:
    aucs = [fold.held_out_auc for fold in folds]
    mean = nested_auc(folds)
    axes.plot(aucs, np.full(len(aucs), row), "o", color=colour, markersize=4, alpha=0.4, label="One fold")
    axes.plot(mean, row, "D", color=colour, markersize=8, label="Their mean", clip_on=False)
    axes.text(mean, row - 0.22, f"{mean:.2f}", ha="center", fontweight="bold")
