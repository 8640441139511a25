"""One selector against the vote of five, and how steadily features are chosen."""

from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.learning.selection.consensus import SELECTORS, vote
from radnest.learning.transforms.encoding import fit_encoder
from radnest.learning.validation.nested import outer_folds
from radnest.lessons.experiments.cohorts import cohort, is_real
from radnest.lessons.experiments.experiment import Experiment, another_draw, dial
from radnest.protocol import Protocol
from radnest.report.figures.style import BLUE, ORANGE, styled

VOTE = "The vote"
REAL, NOISE = 4, 96
_WORDS = ("mRMR", "mRMR (information)", "Boruta", "L1 (lasso)", "Elastic net")
_MOST_SHOWN = 12


class Consensus(Experiment, frozen=True):
    votes_needed: int = dial("Votes needed, of five", 3, 1, 5)
    patients: int = dial("Patients", 150, 60, 240)
    real_auc: int = dial("AUC of a real feature (× 100)", 66, 50, 85)
    seed: int = another_draw()

    @cached_property
    def ballots(self) -> dict[str, pd.DataFrame]:
        """For each selector, folds by features: whether it chose that feature in that fold."""
        data = cohort(self.patients, NOISE, self.seed, REAL, self.real_auc / 100)
        protocol = Protocol().changed({"validation.repeats": 1})
        polls = []
        for fold in outer_folds(data, protocol)[:-1]:
            rows = ~fold.held_out
            encoder, x = fit_encoder(data.features[rows], data.patients[rows])
            polls.append(vote(encoder.scaled(x), data.y[rows], protocol.selection, fold.number).by_selector)
        return {
            words: pd.DataFrame([poll[name] for poll in polls], columns=data.features.columns)
            for name, words in zip(SELECTORS, _WORDS, strict=True)
        }

    @cached_property
    def votes(self) -> pd.DataFrame:
        return pd.concat(self.ballots.values()).groupby(level=0).sum()

    @cached_property
    def kept(self) -> pd.DataFrame:
        """Real and noise features kept in an average fold, by each selector and by the vote."""
        chosen = self.ballots | {VOTE: self.votes >= self.votes_needed}
        counts = {name: table.mean().groupby(is_real).sum() for name, table in chosen.items()}
        return pd.DataFrame(counts).T.rename(columns={True: "real", False: "noise"})

    @cached_property
    def stability(self) -> pd.Series:
        """Folds in consensus × mean votes in those folds."""
        return self.votes[self.votes >= self.votes_needed].sum().sort_values(ascending=False, kind="stable")

    def sentences(self) -> list[str]:
        real, noise = self.kept.loc[VOTE, ["real", "noise"]]
        impostor = self.stability[~self.stability.index.map(is_real).to_numpy(bool)].max()
        return [
            f"{REAL} real features are hidden among {NOISE} of noise, in {self.patients} patients. In an "
            f"average fold, the vote keeps {real:.1f} real ones and {noise:.1f} of noise.",
            f"The steadiest noise feature reaches a stability of {impostor:.0f} out of 25.",
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7.8, 3.4))
        kept, steady = figure.subplots(1, 2)
        real = kept.barh(self.kept.index, self.kept["real"], 0.65, color=BLUE, label="Real")
        noise = kept.barh(self.kept.index, self.kept["noise"], 0.65, self.kept["real"], color=ORANGE)
        kept.get_yticklabels()[-1].set_fontweight("bold")
        kept.set(title="What each method keeps", xlabel="Features kept in an average fold")
        kept.locator_params(axis="x", integer=True)
        top = self.stability[self.stability > 0].head(_MOST_SHOWN)
        steady.barh(top.index, top, 0.7, color=np.where(top.index.map(is_real), BLUE, ORANGE))
        steady.set(title="The steadiest features", xlabel="Stability: folds × votes", xlim=(0, 25))
        for axes in (kept, steady):
            axes.invert_yaxis()
        figure.legend([real, noise], ["Real features", "Noise"], loc="outside upper center", ncols=2)
        return {"Real and noise features kept by each selector, and their stability": figure}
