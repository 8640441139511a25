"""Which models a protocol asks for, given the columns that a study has.

The terms, from small to large, with the default protocol as the example:

- A *candidate* is one choice of a classifier's settings, such as ``{"c": 0.1}``.
- A *learner* is a classifier with its columns, selection, scaling and candidates, such as "ridge regression
  on all columns, clipped".
- A *named model* is one that the protocol lists under `model.named`. Its *design* is a single learner, a grid
  of learners, an extension of another model, or a stack of other models' scores. The default has none.
- A *part* is a learner or a named model: whatever the engine fits as a whole. Once fitted, it has one
  *member* for each pipeline, which means just one unless it is a stack.
- A *blend* is one or more parts whose scores are averaged. The default's final model is the blend of a ridge
  regression and ExtraTrees.
- *Options* are the blends among which the inner folds choose. The default has only that one; under
  `model.delivered: best`, each learner of Table 2 is an option.
- The *small model* is a regression on at most five terms, which is fitted beside the final model.

Table 2 and Table 3 are the main paper's: each classifier's performance on each feature set, and the features
ranked by stability and SHAP value.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import ColumnRecord
from radnest.errors import InputError
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import Dataset, feature_set
from radnest.protocol.keyed import keyed_json
from radnest.protocol.learning import ModelSettings
from radnest.protocol.models import Design, Extension, Grid, Learner, sources

FEW_TERMS = "the small model's few terms"
"""The name of the small model's selection."""
_STEADYING_OF_THE_SMALL_MODEL = 1 / 3
"""See `Classifier.steadying`. So few terms leave no room for one to cancel another's error."""


class SteadiedLearner(Learner):
    """A learner that is taught to ignore what perturbed outlines change. See `transforms/steadying.py`."""

    enlargement: float
    """The factor by which those changes are enlarged in training."""


@dataclass(frozen=True, eq=False)
class NamedModel:
    """A model under `model.named`, as far as the study has columns for it."""

    name: str
    design: Design
    features: str
    """The feature set that it uses."""
    learners: tuple[Learner, ...] = ()
    """A single model's one learner, a grid's cells, or the learner that prepares a stack's clinical terms."""
    sources: tuple["NamedModel", ...] = ()
    """The models that a stack or an extension is built on."""

    @property
    def is_a_copy(self) -> bool:
        """Whether, for lack of columns, it adds nothing to the one model that it is built on."""
        return len(self.sources) == 1 and self.features == self.sources[0].features


Part = Learner | NamedModel
"""Something that the engine fits as a whole, and that gives one score for each row."""
Blend = Sequence[Part]
"""One part, or several whose scores are averaged."""
Options = Sequence[Blend]
"""One blend, or several among which the inner folds choose."""
_SomePart = TypeVar("_SomePart", bound=Part)


@dataclass(frozen=True, eq=False)
class CandidateModels:
    """All the models of a study. Every learner here has its feature set and its candidates spelt out."""

    table_2: list[Learner]
    """Each classifier on each feature set."""
    named: dict[str, NamedModel]
    final_options: Options
    """What the final model may be."""
    baselines: dict[str, Options]
    """The volume alone, and the final model's own procedure on the clinical columns alone."""
    table_3_model: Learner | None
    """The logistic model whose SHAP values Table 3 gives. It is None unless the selectors vote."""
    small: Learner | None
    """The small model, if the protocol asks for one."""

    @classmethod
    def of(cls, data: Dataset, settings: ModelSettings) -> Self:
        """Fit the protocol's wishes to the columns that there are."""
        planner = _Planner(data, settings)
        final_options = planner.final_options()
        if not any(final_options):
            raise InputError(
                "The model settings ask for columns that this study lacks: it has only "
                f"{data.full_feature_set}. Add the columns, or use the feature set called all."
            )
        regression = data.outcome_kind.simple_regression
        baselines: dict[str, Options] = {}
        has_clinical_and_images = "clinical" in planner.groups and len(planner.groups) > 1
        if settings.baselines and has_clinical_and_images:
            baselines["clinical"] = planner.clinical_baseline()
        if settings.baselines and data.columns("volume").count().item() > 2 * FEWEST_PATIENTS:
            baselines["volume"] = [
                [Learner(features="volume", selection="none", scaling="rank", **regression)]
            ]
        small = None
        if settings.small_model:
            (small,) = planner.spell_out([Learner(selection=FEW_TERMS, scaling="clipped", **regression)])
            small = planner.steadied(small)
        table_3_model = None
        if any(learner.votes for learner in learners_in([*planner.table_2, *parts_of(final_options)])):
            (table_3_model,) = planner.spell_out([Learner(classifier="logistic")])
        return cls(planner.table_2, planner.named, final_options, baselines, table_3_model, small)

    @property
    def final_parts(self) -> list[Part]:
        """The parts that may be in the final model."""
        return parts_of(self.final_options)

    @property
    def explained_parts(self) -> list[Part]:
        """The parts whose fitted pipelines the SHAP values need."""
        if self.table_3_model is None:
            return self.final_parts
        return [self.table_3_model, *self.final_parts]

    @property
    def widest(self) -> Part:
        """A part whose tasks see every column that the final model may use."""
        # The longest name of a feature set, such as "radiomics+clinical", has the most groups.
        return max(self.explained_parts, key=lambda part: len(part.features))

    @property
    def other_named(self) -> dict[str, NamedModel]:
        """The named models that differ from the final one."""
        same_as_final = []
        for part in self.final_parts:
            if isinstance(part, NamedModel):
                same_as_final.append(part)
                if part.is_a_copy:
                    same_as_final.append(part.sources[0])
        return {name: model for name, model in self.named.items() if model not in same_as_final}

    @property
    def parts(self) -> list[Part]:
        """Everything that has to be fitted, each once."""
        parts = [*self.explained_parts, *self.named.values(), *self.table_2]
        for options in self.baselines.values():
            parts += parts_of(options)
        if self.small:
            parts.append(self.small)
        return distinct(parts)


def part_key(part: Part) -> str:
    """Give the name under which a task's result holds this part."""
    if isinstance(part, NamedModel):
        return f"named-{part.name}"
    digest = hashlib.sha256(keyed_json(part).encode()).hexdigest()
    return f"{part.classifier}-{digest[:12]}"


def enlargement_of(part: Part) -> float:
    """Give the factor by which the changes between outlines are enlarged for a part, or 0 if unsteadied."""
    if isinstance(part, SteadiedLearner):
        return part.enlargement
    return 0.0


def distinct(parts: Iterable[_SomePart]) -> list[_SomePart]:
    """Give each part once, in the order of first appearance."""
    by_key = {part_key(part): part for part in parts}
    return list(by_key.values())


def parts_of(options: Options) -> list[Part]:
    """Give the parts of all the blends."""
    parts: list[Part] = []
    for blend in options:
        parts.extend(blend)
    return parts


def learners_in(parts: Iterable[Part]) -> list[Learner]:
    """Give every learner that is fitted for these parts, also for the models that they are built on."""
    learners = []
    for part in parts:
        if isinstance(part, Learner):
            learners.append(part)
        else:
            learners.extend(part.learners)
            learners.extend(learners_in(part.sources))
    return learners


def may_use(learner: Learner, column: ColumnRecord) -> bool:
    """Tell whether a learner may use a column. Its region and its sequence bind image features only."""
    if learner.features != "all" and column.group not in learner.features.split("+"):
        return False
    if column.is_clinical:
        return True
    if learner.region and learner.region != column.origin.region:
        return False
    return not learner.sequence or learner.sequence.casefold() == column.origin.sequence.casefold()


class _Planner:
    """Turns the protocol's descriptions of models into learners that suit one study's columns."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self._settings = settings
        self._has_perturbed_outlines = bool(data.perturbed)
        self._records = {data.records[name] for name in data.features}
        self.groups: set[str] = {record.group for record in self._records}
        self._meaning = {"all": feature_set(self.groups), "images": feature_set(self.groups - {"clinical"})}
        self.table_2 = self._table_2()
        self.named = self._named()

    def spell_out(self, learners: Iterable[Learner], features: str | None = None) -> list[Learner]:
        """Give the learners with their feature set and candidates filled in; `features` replaces the set.

        A learner is left out if the study lacks a group that it names, or it would have no column.
        """
        usable = []
        for learner in learners:
            own_set = features or self._meaning.get(learner.features, learner.features)
            candidates = self._settings.candidates_of(learner)
            learner = learner.model_copy(update={"features": own_set, "candidates": candidates})
            has_every_group = set(own_set.split("+")) <= self.groups
            if has_every_group and any(may_use(learner, record) for record in self._records):
                usable.append(learner)
        return distinct(usable)

    def steadied(self, learner: Learner) -> Learner:
        """Give the learner as a steadied one, if that is wanted and it has image features to be steady in."""
        fraction = CLASSIFIERS[learner.classifier].steadying
        if learner.selection == FEW_TERMS:
            fraction = _STEADYING_OF_THE_SMALL_MODEL
        enlargement = fraction * self._settings.steadiness
        can_be_steadied = learner.features != "clinical" and learner.balance == "weights"
        if not (enlargement and can_be_steadied and self._has_perturbed_outlines):
            return learner
        return SteadiedLearner(**dict(learner, search={}), enlargement=enlargement)

    def final_options(self, features: str | None = None) -> Options:
        """Give what `model.delivered` asks for: a fixed blend, the best of Table 2, or a named model."""
        settings = self._settings
        if settings.delivered == "blend":
            return [[self.steadied(learner) for learner in self.spell_out(settings.blend, features)]]
        if settings.delivered == "best":
            learners = self.spell_out(self.table_2, features)
            return [[learner] for learner in learners if settings.may_be_final(learner.classifier)]
        if settings.delivered in self.named:
            return [[self.named[settings.delivered]]]
        return []

    def clinical_baseline(self) -> Options:
        """Give the final model's procedure on the clinical columns, so that only the images differ."""
        if self._settings.delivered in ("blend", "best"):
            return self.final_options("clinical")
        design = self._settings.named[self._settings.delivered]
        return [[_clinical_regression(getattr(design, "clinical_selection", None))]]

    def _table_2(self) -> list[Learner]:
        settings = self._settings
        learners = []
        for features in settings.feature_sets:
            for classifier in settings.classifiers:
                learner = Learner(
                    classifier=classifier,
                    features=features,
                    selection=settings.selection,
                    balance=settings.balance,
                )
                learners.append(learner)
        return self.spell_out(learners)

    def _named(self) -> dict[str, NamedModel]:
        """Give the named models that have columns. A mere copy stays only if it is final or built upon."""
        needed = {self._settings.delivered}
        for design in self._settings.named.values():
            needed.update(sources(design))

        models: dict[str, NamedModel] = {}
        for name, design in self._settings.named.items():
            built_on = tuple(models[source] for source in sources(design) if source in models)
            learners = tuple(self._learners_of(design))
            groups = set()
            for part in built_on + learners:
                groups.update(part.features.split("+"))
            if isinstance(design, Extension) and built_on:
                groups.add("clinical")
            model = NamedModel(name, design, feature_set(groups & self.groups), learners, built_on)
            if model.features and (name in needed or not model.is_a_copy):
                models[name] = model
        return models

    def _learners_of(self, design: Design) -> list[Learner]:
        if isinstance(design, Learner):
            return self.spell_out([design])
        if isinstance(design, Grid):
            return self._cells_of(design)
        if isinstance(design, Extension):
            return []
        clinical = _clinical_regression(design.clinical_selection)
        if design.clinical_selection:
            return [clinical]
        return [clinical.model_copy(update={"features": ""})]  # Without columns, it carries the intercept.

    def _cells_of(self, grid: Grid) -> list[Learner]:
        """Give a learner for each sequence and region, selection and classifier."""
        origins = {record.origin for record in self._records if not record.is_clinical}
        panels: list[dict] = []
        for sequence, region in sorted(origins):
            panels.append({"features": "images", "sequence": sequence or None, "region": region})
        if not panels:  # A table without image features makes one panel of all its columns.
            panels.append({})
        cells = []
        for panel in panels:
            for selection in grid.selections:
                for classifier in grid.classifiers:
                    cells.append(
                        Learner(classifier=classifier, selection=selection, balance=grid.balance, **panel)
                    )
        return self.spell_out(cells)


def _clinical_regression(selection: str | None) -> Learner:
    return Learner(
        classifier="logistic", features="clinical", selection=selection or "none", candidates=({"c": 1},)
    )
