"""The record of what ran, from which a report is written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from radnest.columns import readable_name
from radnest.errors import counted
from radnest.learning.candidate_models import CandidateModels
from radnest.learning.dataset import Dataset
from radnest.model.frozen import FrozenModel
from radnest.outcomes.kind import HeldOutPredictions
from radnest.protocol import Protocol
from radnest.protocol.reporting import Analysis
from radnest.report.figures.outlines import View


@dataclass(frozen=True, eq=False)
class Evidence:
    model: FrozenModel
    data: Dataset
    """Everyone who took part."""
    rows: pd.DataFrame
    """By ID, for the same patients: `split`, the sheet's facts, and what cohort.csv says of the scans."""
    exclusions: pd.DataFrame
    """`stage`, `reason` and `n`, in the order of the flow. A reason is given only if it names nobody."""
    scorings: pd.DataFrame
    """test_log.csv."""
    split_notes: list[str]
    training_notes: list[str]
    credit: str
    read: Callable[[str], pd.DataFrame | None]
    """``results/<name>.csv``, or None if the study has no such table."""
    figure: Callable[[str], bytes | None]
    """``results/<name>.png``, or None."""
    images: Callable[[str, str], tuple[View, View]] | None = None
    """For an ID and an image feature: its region's unfiltered image, and the one it was taken from."""
    steps_run: frozenset[str] = frozenset()
    """Of `icc` and `combat`, which a study may ask for and have to skip, those that the final fit had."""

    def table(self, name: str) -> pd.DataFrame:
        """A result that every finished study has."""
        found = self.read(name)
        if found is None:
            raise FileNotFoundError(2, "the study has not made it", f"results/{name}.csv")
        return found

    @property
    def protocol(self) -> Protocol:
        return self.model.protocol

    @cached_property
    def models(self) -> CandidateModels:
        """The models that the protocol asked for, as far as the study had columns for them."""
        return CandidateModels.of(self.development, self.protocol.model)

    @cached_property
    def development(self) -> Dataset:
        return self.data.subset(self.side("development"))

    @property
    def unrun(self) -> list[str]:
        """For each model that could not be run, a sentence that says why."""
        notes = self.table("performance").get("note", ())
        return list(dict.fromkeys(note for note in notes if isinstance(note, str) and note))

    def asks_for(self, analysis: Analysis) -> bool:
        return analysis in self.protocol.report.analyses

    @property
    def synthetic(self) -> bool:
        return self.model.card.synthetic

    @property
    def event(self) -> str:
        return self.model.card.outcome_kind.target

    @property
    def has_test_set(self) -> bool:
        return bool((self.rows["split"] == "test").any())

    @cached_property
    def patients(self) -> pd.Series:
        """By ID, a number for the row's patient."""
        return pd.Series(self.data.patients, self.data.features.index)

    @cached_property
    def has_repeated_patients(self) -> bool:
        return bool(self.data.patients.max() + 1 < len(self.data))

    @property
    def unit(self) -> str:
        """What a row is called."""
        return "case" if self.has_repeated_patients else "patient"

    @property
    def clinical(self) -> list[str]:
        return [name for name in self.data.features if self.data.records[name].is_clinical]

    @property
    def volume_name(self) -> str:
        if self.model.card.from_scans:
            return "Outlined tumour volume (cm³)"
        return "" if self.data.volume is None else readable_name(str(self.data.volume.name))

    @property
    def baselines(self) -> set[str]:
        return set(self.table("comparisons")["against"])

    def fact(self, name: str) -> pd.Series | None:
        """A column of `rows`, unless it is unknown for everyone."""
        if name not in self.rows:
            return None
        column = self.rows[name].mask(self.rows[name].isin([""]))
        return column if column.notna().any() else None

    def side(self, split: str) -> pd.Index:
        return self.rows.index[self.rows["split"] == split]

    def size(self, ids: pd.Index) -> str:
        """``99 patients``, or ``120 cases from 99 patients``."""
        patients = counted(len(set(self.data.subset(ids).patients)), "patient")
        return f"{counted(len(ids), 'case')} from {patients}" if self.has_repeated_patients else patients

    def scored(self, ids: pd.Index, model: str = "delivered") -> HeldOutPredictions:
        """Predictions by models that never saw these rows, with each repeat's folds pooled."""
        probability, threshold = (
            self._by_repeat[model][name].loc[ids].to_numpy().T for name in ("probability", "threshold")
        )
        data = self.data.subset(ids)
        return data.outcome_kind.held_out(
            "nested", data.y, data.patients, probability, threshold, np.ones(probability.shape, int)
        )

    @cached_property
    def _by_repeat(self) -> dict[str, pd.DataFrame]:
        """A test patient's one prediction stands in every repeat."""
        return {
            str(model): rows.pivot(index="id", columns="repeat", values=["probability", "threshold"]).ffill(
                axis=1
            )
            for model, rows in self.table("fold_predictions").groupby("model")
        }
