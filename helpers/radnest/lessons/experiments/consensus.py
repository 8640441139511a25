"""Lesson 6: one selector against the vote of five, and how steadily features are chosen."""

from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.learning.selection.consensus import vote
from radnest.learning.transforms.encoding import fit_encoder
from radnest.learning.validation.nested import outer_folds
from radnest.lessons.experiments.cohorts import invent_cohort, is_real
from radnest.lessons.experiments.experiment import Experiment, seed_slider, slider
from radnest.protocol import Protocol
from radnest.report.figures.style import BLUE, ORANGE, styled

VOTE = "The vote"
_SELECTOR_LABELS = {
    "mrmr": "mRMR",
    "nmi_mrmr": "mRMR (information)",
    "boruta": "Boruta",
    "l1": "L1 (lasso)",
    "elastic_net": "Elastic net",
}
_REAL_FEATURES = 4
_NOISE_FEATURES = 96
_HIGHEST_STABILITY = 25
"""Five votes in each of five folds."""
_MOST_SHOWN = 12


class ConsensusExperiment(Experiment, frozen=True):
    """Strict selection loses real features, lenient selection keeps noise, and noise can be stable."""

    votes_needed: int = slider("Votes needed, of five", start=3, low=1, high=5)
    patients: int = slider("Patients", start=150, low=60, high=240)
    real_auc: int = slider("AUC of a real feature (× 100)", start=66, low=50, high=85)
    seed: int = seed_slider()

    @cached_property
    def choices(self) -> dict[str, pd.DataFrame]:
        """For each selector, a table of folds by features: whether it chose that feature in that fold."""
        data = invent_cohort(self.patients, _NOISE_FEATURES, self.seed, _REAL_FEATURES, self.real_auc / 100)
        protocol = Protocol().changed({"validation.repeats": 1})
        *folds, _final_fit = outer_folds(data, protocol)
        votes_by_fold = []
        for fold in folds:
            training = ~fold.held_out
            encoder, expanded = fit_encoder(data.features[training], data.patients[training])
            x = encoder.scaled(expanded)
            votes_by_fold.append(vote(x, data.y[training], protocol.selection, seed=fold.number))

        choices = {}
        for selector, label in _SELECTOR_LABELS.items():
            chosen_by_fold = [votes.by_selector[selector] for votes in votes_by_fold]
            choices[label] = pd.DataFrame(chosen_by_fold, columns=data.features.columns)
        return choices

    @cached_property
    def votes(self) -> pd.DataFrame:
        """A table of folds by features: how many selectors chose that feature in that fold."""
        return pd.concat(self.choices.values()).groupby(level=0).sum()

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The `real` and `noise` features kept in an average fold: a row for each selector and the vote."""
        choices = self.choices | {VOTE: self.votes >= self.votes_needed}
        rows = {}
        for method, chosen in choices.items():
            fraction_of_folds = chosen.mean()
            sums = fraction_of_folds.groupby(is_real).sum()
            rows[method] = {"real": sums.get(True, 0.0), "noise": sums[False]}
        return pd.DataFrame.from_dict(rows, orient="index")

    @cached_property
    def stability(self) -> pd.Series:
        """Each feature's votes, added up over the folds in which it was kept, the highest first."""
        votes_where_kept = self.votes[self.votes >= self.votes_needed]
        return votes_where_kept.sum().sort_values(ascending=False, kind="stable")

    @property
    def has_real_features(self) -> bool:
        """Whether any feature has to do with the outcome. At an AUC of 0.5, none has."""
        return any(is_real(name) for name in self.votes.columns)

    def sentences(self) -> list[str]:
        """Say what the vote keeps, which selector is strictest, and how stable mere noise can look."""
        kept = self.kept.loc[VOTE]
        if not self.has_real_features:
            return [
                f"All {_REAL_FEATURES + _NOISE_FEATURES} features are noise, in {self.patients} patients. In "
                f"an average fold, the vote keeps {kept['noise']:.1f} of them.",
                self._describe_stability(),
            ]
        return [
            f"{_REAL_FEATURES} real features are hidden among {_NOISE_FEATURES} of noise, in {self.patients} "
            f"patients. In an average fold, the vote keeps {kept['real']:.1f} real ones and "
            f"{kept['noise']:.1f} of noise.",
            self._describe_strictest(),
            self._describe_stability(),
        ]

    def _describe_strictest(self) -> str:
        selectors = self.kept.drop(index=VOTE)
        strictest = selectors.sort_values(["noise", "real"], ascending=[True, False]).iloc[0]
        return (
            f"No selector lets in less noise than {strictest.name}: {strictest['noise']:.1f} features a "
            f"fold. It finds {strictest['real']:.1f} of the {_REAL_FEATURES} real ones."
        )

    def _describe_stability(self) -> str:
        real = self.stability.index.map(is_real).to_numpy(bool)
        steadiest_noise = self.stability[~real].max()
        if steadiest_noise == 0:
            return "No noise feature gets enough votes in any fold."
        sentence = (
            f"The steadiest noise feature reaches a stability of {steadiest_noise:.0f} out of "
            f"{_HIGHEST_STABILITY}."
        )
        if self.has_real_features:
            steadier = np.count_nonzero(self.stability[real] > steadiest_noise)
            sentence += f" Real features that do better: {steadier} of {_REAL_FEATURES}."
        return sentence

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw what each method keeps, beside the most stable features."""
        figure = Figure(figsize=(7.8, 3.4))
        left, right = figure.subplots(1, 2)
        self._draw_kept(left)
        self._draw_stability(right)
        figure.legend(loc="outside upper center", ncols=2)
        return {"Real and noise features kept by each selector, and their stability": figure}

    def _draw_kept(self, axes: Axes) -> None:
        kept = self.kept
        if self.has_real_features:
            axes.barh(kept.index, kept["real"], height=0.65, color=BLUE, label="Real features")
        axes.barh(kept.index, kept["noise"], height=0.65, left=kept["real"], color=ORANGE, label="Noise")
        label_of_vote = axes.get_yticklabels()[-1]
        label_of_vote.set_fontweight("bold")
        axes.set(title="What each method keeps", xlabel="Features kept in an average fold")
        axes.locator_params(axis="x", integer=True)
        axes.invert_yaxis()

    def _draw_stability(self, axes: Axes) -> None:
        shown = self.stability[self.stability > 0].head(_MOST_SHOWN)
        if shown.empty:
            axes.text(0.5, 0.5, "The vote keeps no feature", ha="center", transform=axes.transAxes)
            axes.set_yticks([])
        colours = np.where(shown.index.map(is_real), BLUE, ORANGE)
        axes.barh(shown.index, shown, height=0.7, color=colours)
        axes.set(title="The steadiest features", xlabel="Stability: votes in the folds that kept it")
        axes.set_xlim(0, _HIGHEST_STABILITY)
        axes.invert_yaxis()
