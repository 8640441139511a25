"""How well the final model did, and which estimate the verdict rests on."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from radnest.cohort.columns.leakage_checks import LeakageFindings
from radnest.columns import FINAL_MODEL
from radnest.migrations.earlier_results import EarlierResults
from radnest.model.steadiness import Steadiness
from radnest.outcomes.kind import OutcomeKind


class ValidationEstimate(BaseModel, frozen=True):
    """The final model's performance in nested validation or in the test set."""

    split: Literal["nested", "test"]
    rows: int
    patients: int
    """There are fewer patients than rows where some have several lesions."""
    rows_by_stratum: list[int]
    """For a yes/no outcome, the rows without the event and those with it."""
    fewest_in_a_stratum: int
    """For a yes/no outcome, the patients with the rarer outcome. See `OutcomeKind.scarcest`."""
    enough_for_a_verdict: int = OutcomeKind.enough_for_a_verdict
    """From this many of those on, the test set gives the verdict, and not nested validation."""
    measure_name: str
    chance: float
    value: float
    low: float
    high: float
    """With `value` and `low`, the main measure and its 95% interval."""
    further: dict[str, float]
    """The kind of outcome's further measures, such as the sensitivity."""

    @property
    def name(self) -> str:
        """The estimate's source, in words."""
        if self.split == "nested":
            return "nested cross-validation"
        return "the held-out test set"

    @property
    def size(self) -> str:
        """The number of patients, in words."""
        if self.patients == self.rows:
            return f"{self.patients} patients"
        return f"{self.rows} cases from {self.patients} patients"

    def __str__(self) -> str:
        interval = f"95% interval {self.low:z.2f} to {self.high:z.2f}"
        figures = f"{self.value:z.2f} ({interval})".replace("-", "−")
        return f"{self.measure_name} {figures} in {self.name} of {self.size}"


class Validation(BaseModel, frozen=True):
    """The validation figures that a model file carries."""

    estimates: list[ValidationEstimate]
    """The nested estimate, and then the test set's if that could give one."""
    quartiles: list[list[float]]
    """For each stratum, the rounded quartiles of the out-of-fold predictions."""
    warnings: list[str] = []
    """What makes the figures doubtful: predictors that were kept although they look like leaks, and sites."""
    site_alone: float | None = None
    """The measure that knowing the site alone reaches, where the outcome differs between sites."""
    misreadings: list[str] = []
    """What an earlier release got wrong in the model's sheet. Each is a reason not to rely on the model."""
    outcome_cautions: list[str] = []
    """Why the outcome, as it is defined, may mislead: it does not allow for the length of follow-up."""
    unbeaten_baselines: list[str] = []
    """The simpler models, "volume" and "clinical", that the model was not shown to be better than."""
    steadiness: Steadiness | None = None
    """How the predictions moved under other outlines, for a model from scans."""

    @classmethod
    def of(
        cls, kind: OutcomeKind, performance: pd.DataFrame, predictions: pd.DataFrame, patients: pd.Series
    ) -> Self:
        """Gather the figures from performance.csv and predictions.csv. `patients` says whose each ID is."""
        final = performance[performance["classifier"] == FINAL_MODEL].dropna(subset=kind.measure)
        estimates = []
        for figures in final.sort_values("split").to_dict("records"):
            rows = predictions[predictions["split"] == figures["split"]]
            y = kind.y_of(rows)
            whose = patients[rows["id"]].to_numpy()
            estimate = ValidationEstimate(
                split=figures["split"],
                rows=len(rows),
                patients=len(np.unique(whose)),
                rows_by_stratum=np.bincount(kind.strata(y), minlength=len(kind.labels)).tolist(),
                fewest_in_a_stratum=kind.scarcest(y, whose),
                enough_for_a_verdict=kind.enough_for_a_verdict,
                measure_name=kind.measure_name,
                chance=kind.chance,
                value=figures[kind.measure],
                low=figures[f"{kind.measure}_low"],
                high=figures[f"{kind.measure}_high"],
                further={name: figures[name] for name in kind.further_measures},
            )
            estimates.append(estimate)

        nested = predictions[predictions["split"] == "nested"]
        strata = kind.strata(kind.y_of(nested))
        quartiles = []
        for _, predicted in nested[kind.prediction_name].groupby(strata):
            quartiles.append(np.quantile(predicted, [0.25, 0.5, 0.75]).round(2).tolist())
        return cls(estimates=estimates, quartiles=quartiles)

    @property
    def deciding(self) -> ValidationEstimate:
        """The estimate behind the verdict: the test set's if that is large enough, else the nested."""
        if self.estimates[-1].fewest_in_a_stratum >= self.estimates[-1].enough_for_a_verdict:
            return self.estimates[-1]
        return self.estimates[0]

    def with_leakage(self, leakage: LeakageFindings) -> Self:
        """Give the figures with what the checks of the sheet found."""
        site_alone = leakage.site.value if leakage.site else None
        return self.model_copy(update={"warnings": leakage.warnings, "site_alone": site_alone})

    def with_comparisons(self, comparisons: pd.DataFrame, kind: OutcomeKind) -> Self:
        """Give the figures with what comparisons.csv says of the simpler models."""
        deciding = comparisons[comparisons["split"] == self.deciding.split]
        if deciding.empty:
            return self
        return self.model_copy(
            update={"unbeaten_baselines": list(unbeaten_rivals(deciding, kind)["against"])}
        )

    def with_review(self, review: EarlierResults) -> Self:
        """Give the figures of an earlier release with what this one finds."""
        misreadings = list(review.misreadings)
        warnings = list(filter(None, [review.site, *review.cautions]))
        findings = {"misreadings": misreadings, "warnings": warnings, "site_alone": review.site_alone}
        return self.model_copy(update=findings)

    @property
    def caveats(self) -> list[str]:
        """All that must be said wherever the figures are."""
        return self._doubts_from_misreadings + self.warnings

    @property
    def _doubts_from_misreadings(self) -> list[str]:
        if not self.misreadings:
            return []
        return [" ".join(["The model rests on a misreading by an earlier release.", *self.misreadings])]

    @property
    def may_rest_on_the_site(self) -> bool:
        """Whether the estimate lies above chance, but is not shown to lie above that of the site alone."""
        return self.site_alone is not None and self.deciding.chance < self.deciding.low <= self.site_alone

    @property
    def beats_chance(self) -> bool:
        """Whether the whole interval of the deciding estimate lies above chance, and the site is not why."""
        return self.deciding.low > self.deciding.chance and not self.may_rest_on_the_site

    @property
    def doubts(self) -> list[str]:
        """The reasons why none of the model's predictions can be relied on."""
        doubts = self._doubts_from_misreadings
        if self.may_rest_on_the_site:
            doubts.append(f"The model was {self.shortfall}: {self.deciding}.")
        elif not self.beats_chance:
            doubts.append(f"The model did no better than chance: {self.deciding}.")
        return doubts

    @property
    def shortfall(self) -> str:
        """For a model that does not beat chance, words that follow "was", or "is"."""
        if self.may_rest_on_the_site:
            return "not shown to do better than knowing the site alone"
        return "no better than chance"


def unbeaten_rivals(comparisons: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    """Give the comparisons in which the model's lead may be luck. A rival at chance or below sets no bar."""
    rivals = comparisons[comparisons[f"{kind.measure}_other"] > kind.chance]
    return rivals[~(rivals["difference_low"] > 0)]
