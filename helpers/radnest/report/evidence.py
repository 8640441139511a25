"""The record of what ran, from which a report is written."""

import errno
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from radnest.columns import FINAL_MODEL, SMALL_MODEL, readable_name
from radnest.errors import counted
from radnest.fitted.links import Link
from radnest.imaging.preparation.patch import Patch
from radnest.learning.candidate_models import CandidateModels
from radnest.learning.dataset import Dataset
from radnest.measuring.maps import MappableScan
from radnest.model.frozen import FrozenModel
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.protocol import Protocol
from radnest.protocol.modalities import intensity_units
from radnest.protocol.reporting import Analysis
from radnest.report.figures.feature_images import ImageWithMask

_BOUNDS = ["low", "high"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a finished study knows. A section of the report reads nothing else."""

    model: FrozenModel
    data: Dataset
    """The predictors and outcomes of everyone who took part."""
    rows: pd.DataFrame
    """By ID, for the same patients: `split`, the sheet's facts, and what cohort.csv says of the scans."""
    exclusions: pd.DataFrame
    """`stage`, `reason` and `n`, in the order of the flow. A reason is given only if it names nobody."""
    scorings: pd.DataFrame
    """Every scoring of a test set, from test_log.csv."""
    split_notes: list[str]
    training_notes: list[str]
    credit: str
    """The words in which the source of the data asks to be credited."""
    read: Callable[[str], pd.DataFrame | None]
    """It gives ``results/<name>.csv``, or None if the study has no such table."""
    figure: Callable[[str], bytes | None]
    """It gives ``results/<name>.png``, or None if no earlier step drew that."""
    images: Callable[[str, str], tuple[ImageWithMask, ImageWithMask]] | None = None
    """For an ID and an image feature, it gives the region's unfiltered image and the one measured."""
    steps_run: frozenset[str] = frozenset()
    """Of `icc`, `combat` and `steadying`, which a study may have to skip, those that the final fit had."""
    volumes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By ID, each follow-up scan's `months` and relative `change` in volume."""
    small_model: FrozenModel | None = None
    other_outlines: pd.DataFrame | None = None
    """The out-of-fold predictions under other outlines, as in steadiness.csv."""
    patch: Callable[[str], Patch | None] = lambda name: None
    """For an ID, it gives the part of the first sequence around the tumour, if the study still has that."""
    mappable_scan: Callable[[str, str], MappableScan | None] = lambda name, column: None
    """For an ID and an intensity or texture feature, it gives what that feature's map is made from."""

    # The study

    @property
    def protocol(self) -> Protocol:
        """The settings under which the model was trained."""
        return self.model.protocol

    def asks_for(self, analysis: Analysis) -> bool:
        """Tell whether the protocol asks for one of the optional analyses."""
        return analysis in self.protocol.report.analyses

    @property
    def outcome_kind(self) -> OutcomeKind:
        """The kind of outcome, with this study's words for it."""
        return self.model.card.outcome_kind

    @property
    def link(self) -> Link:
        """The final model's link from score to prediction, with its threshold."""
        return self.model.predictor.link

    @property
    def synthetic(self) -> bool:
        """Whether the data were invented, which every figure and table must then say."""
        return self.model.card.synthetic

    # The patients

    def ids_in(self, split: str) -> pd.Index:
        """Give the IDs of the "development" set or of the "test" set."""
        return self.rows.index[self.rows["split"] == split]

    @property
    def ids_by_validation(self) -> dict[str, pd.Index]:
        """The rows that "nested" cross-validation predicted, and those of the "test" set if there is one."""
        ids = {"nested": self.ids_in("development")}
        if self.has_test_set:
            ids["test"] = self.ids_in("test")
        return ids

    @property
    def has_test_set(self) -> bool:
        """Whether any patient was held out."""
        return len(self.ids_in("test")) > 0

    @cached_property
    def development(self) -> Dataset:
        """The predictors and outcomes of the development set."""
        return self.data.subset(self.ids_in("development"))

    @cached_property
    def patients(self) -> pd.Series:
        """By ID, a number for the row's patient."""
        return pd.Series(self.data.patients, self.data.features.index)

    def count_patients(self, ids: pd.Index) -> int:
        """Count the patients to whom these rows belong."""
        return self.patients.loc[ids].nunique()

    @cached_property
    def has_repeated_patients(self) -> bool:
        """Whether some patient has several rows, as with several lesions."""
        return self.patients.nunique() < len(self.data)

    @property
    def unit(self) -> str:
        """The word for a row."""
        if self.has_repeated_patients:
            return "case"
        return "patient"

    def describe_size(self, ids: pd.Index) -> str:
        """Give ``99 patients``, or ``120 cases from 99 patients``."""
        patients = counted(self.count_patients(ids), "patient")
        if self.has_repeated_patients:
            return f"{counted(len(ids), 'case')} from {patients}"
        return patients

    def describe_set(self, split: str) -> str:
        """Give words such as ``the test set of 18 patients``, for "development" or "test"."""
        return f"the {split} set of {self.describe_size(self.ids_in(split))}"

    def outcomes_of(self, ids: pd.Index) -> np.ndarray:
        """Give `y` for these rows."""
        return self.outcome_kind.encode(self.data.outcome.loc[ids])

    def by_stratum(self, ids: pd.Index) -> list[tuple[str, pd.Index]]:
        """Give each stratum's label with its IDs among these, the highest stratum (the event) first."""
        strata = self.outcome_kind.strata(self.outcomes_of(ids))
        groups = []
        for stratum, label in enumerate(self.outcome_kind.labels):
            groups.append((label, ids[strata == stratum]))
        return groups[::-1]

    def fact(self, name: str) -> pd.Series | None:
        """Give a column of `rows`, with empty text as missing. It is None if unknown for everyone."""
        if name not in self.rows:
            return None
        column = self.rows[name]
        column = column.mask(column.isin([""]))
        if column.isna().all():
            return None
        return column

    # The predictors

    @cached_property
    def clinical(self) -> list[str]:
        """The names of the clinical predictors."""
        return [name for name in self.data.features if self.data.records[name].is_clinical]

    @property
    def has_image_features(self) -> bool:
        """Whether any predictor is other than clinical."""
        return len(self.clinical) < self.data.features.shape[1]

    def name_of(self, column: str) -> str:
        """Give a predictor's name for a reader, with HU or SUV where its values have that unit."""
        return readable_name(column, intensity_units(self.protocol))

    @property
    def volume_name(self) -> str:
        """The heading for the tumours' volumes. It is empty if they are not known."""
        if self.model.card.from_scans:
            return "Outlined tumour volume (cm³)"
        if self.data.volume is None:
            return ""
        return readable_name(str(self.data.volume.name))

    # The results

    def table(self, name: str) -> pd.DataFrame:
        """Give a table of results that every finished study has."""
        table = self.read(name)
        if table is None:
            raise FileNotFoundError(errno.ENOENT, "the study has not made it", f"results/{name}.csv")
        return table

    @cached_property
    def models(self) -> CandidateModels:
        """The models that the protocol asked for, as far as the study had columns for them."""
        return CandidateModels.of(self.development, self.protocol.model)

    @property
    def baselines(self) -> set[str]:
        """The simpler models that the final one was compared with: "clinical", "volume", both or neither."""
        return set(self.table("comparisons")["against"])

    @property
    def models_compared(self) -> list[str]:
        """The final model and the simpler ones, as fold_predictions.csv names them."""
        models = [FINAL_MODEL]
        if self.small_model:
            models.append(SMALL_MODEL)
        return models + sorted(self.baselines)

    @property
    def notes_on_models_not_run(self) -> list[str]:
        """For each model that could not be run, a sentence that says why."""
        notes = []
        for note in self.table("performance").get("note", ()):
            if isinstance(note, str) and note and note not in notes:
                notes.append(note)
        return notes

    def held_out(self, ids: pd.Index, model: str = FINAL_MODEL) -> HeldOutPredictions:
        """Give these rows' predictions by models that never saw them, with each repeat's folds pooled.

        The rows must all be in the development set, or all in the test set.
        """
        (side,) = set(self.rows.loc[ids, "split"])
        split = "test" if side == "test" else "nested"
        by_repeat = self._predictions_by_repeat[model, split]
        prediction = by_repeat[self.outcome_kind.prediction_name].loc[ids].to_numpy().T
        threshold = by_repeat["threshold"].loc[ids].to_numpy().T
        one_fold = np.ones(prediction.shape, int)
        y = self.outcomes_of(ids)
        patients, _ = pd.factorize(self.patients.loc[ids].to_numpy())  # They are numbered from 0 anew.
        bounds = {end: by_repeat[end].loc[ids].to_numpy().T for end in _BOUNDS if end in by_repeat}
        return self.outcome_kind.held_out(split, y, patients, prediction, threshold, one_fold, bounds)

    @cached_property
    def _predictions_by_repeat(self) -> dict[tuple, pd.DataFrame]:
        """By model and split, the predictions and thresholds: a row for each ID, a column for each repeat."""
        table = self.table("fold_predictions")
        values = [self.outcome_kind.prediction_name, "threshold", *table.columns.intersection(_BOUNDS)]
        by_model = {}
        for model_and_split, rows in table.groupby(["model", "split"]):
            by_model[model_and_split] = rows.pivot(index="id", columns="repeat", values=values)
        return by_model
