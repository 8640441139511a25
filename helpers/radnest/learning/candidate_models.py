"""Which models a protocol asks for, given the columns that there are."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from radnest.columns import origin
from radnest.errors import InputError
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import Dataset, feature_set
from radnest.learning.named_models import NamedModel
from radnest.learning.scope import may_use
from radnest.protocol.learning import ModelSettings
from radnest.protocol.models import Design, Extension, Grid, Learner, Stack, sources

Part = Learner | NamedModel
Options = Sequence[Sequence[Part]]
"""The inner folds choose one option. Each is a blend of parts, perhaps of one."""
_P = TypeVar("_P", bound=Part)

_VOLUME_ONLY = Learner(
    classifier="logistic", features="volume", selection="none", scaling="rank", candidates=({"c": 1},)
)


def key(part: Part) -> str:
    """Names a part of a task's result."""
    if isinstance(part, NamedModel):
        return f"named-{part.name}"
    return f"{part.classifier}-{hashlib.sha256(part.model_dump_json().encode()).hexdigest()[:12]}"


@dataclass(frozen=True, eq=False)
class CandidateModels:
    """Every learner here has its feature set and candidates spelt out."""

    table: list[Learner]
    """Table 2."""
    named: dict[str, NamedModel]
    """Those for which the study has columns."""
    options: Options
    """What may be delivered."""
    baselines: dict[str, Options]
    """The clinical one is the delivered procedure on clinical columns, so that only the images differ."""
    explained: Learner | None
    """Table 3's logistic model, where the selectors vote."""

    @classmethod
    def of(cls, data: Dataset, settings: ModelSettings) -> Self:
        columns = _Columns(data, settings)
        table = columns.spelt_out(
            Learner(
                classifier=name, features=features, selection=settings.selection, balance=settings.balance
            )
            for features in settings.feature_sets
            for name in settings.classifiers
        )
        named = columns.named()

        def options(instead: str | None = None) -> Options:
            if settings.delivered == "blend":
                return [columns.spelt_out(settings.blend, instead)]
            if settings.delivered == "best":
                return [
                    [one] for one in columns.spelt_out(table, instead) if settings.may_deliver(one.classifier)
                ]
            if instead:
                selection = getattr(settings.named[settings.delivered], "clinical_selection", None)
                return [[_clinical_regression(selection or "none")]]
            return [[named[settings.delivered]]] if settings.delivered in named else []

        if not any(options()):
            raise InputError(
                f"The model settings ask for columns that this study lacks: it has only {data.all_kinds}. "
                "Add the columns, or use the feature set called all."
            )
        baselines: dict[str, Options] = {}
        if settings.baselines and set(data.all_kinds.split("+")) > {"clinical"}:
            baselines["clinical"] = options("clinical")
        if settings.baselines and data.columns("volume").count().item() > 2 * FEWEST_PATIENTS:
            baselines["volume"] = [[_VOLUME_ONLY]]
        votes = any(one.votes for one in learners_in([*table, *(part for one in options() for part in one)]))
        explained = columns.spelt_out([Learner(classifier="logistic")])[0] if votes else None
        return cls(table, named, options(), baselines, explained)

    @property
    def deliverable(self) -> list[Part]:
        return parts_of(self.options)

    @property
    def explaining(self) -> list[Part]:
        """Those whose fitted pipelines the SHAP values need."""
        return [*filter(None, [self.explained]), *self.deliverable]

    @property
    def widest(self) -> Part:
        """One whose tasks see every column that the delivered model may use."""
        return max(self.explaining, key=lambda part: len(part.features))

    @property
    def others(self) -> dict[str, NamedModel]:
        """The named models that differ from the delivered one."""
        same = [part for part in self.deliverable if isinstance(part, NamedModel)]
        same += [model.sources[0] for model in same if _is_a_copy(model)]
        return {name: model for name, model in self.named.items() if model not in same}

    @property
    def parts(self) -> list[Part]:
        simple = [part for options in self.baselines.values() for part in parts_of(options)]
        return _distinct([*self.explaining, *self.named.values(), *self.table, *simple])


def parts_of(options: Options) -> list[Part]:
    return [part for option in options for part in option]


def learners_in(parts: Iterable[Part]) -> list[Learner]:
    return [
        learner
        for part in parts
        for learner in ([part] if isinstance(part, Learner) else [*part.learners, *learners_in(part.sources)])
    ]


class _Columns:
    """Fits the settings to one study's columns."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self._settings, self._kinds = settings, {name: data.kinds[name] for name in data.features}
        self._present = set(self._kinds.values())
        self._sets = {"all": data.all_kinds, "images": feature_set(self._present - {"clinical"})}

    def spelt_out(self, learners: Iterable[Learner], instead: str | None = None) -> list[Learner]:
        """Without those that would have no column, or lack a kind that they name."""
        complete = [
            learner.model_copy(
                update={
                    "features": instead or self._sets.get(learner.features, learner.features),
                    "candidates": self._settings.candidates_of(learner),
                }
            )
            for learner in learners
        ]
        return _distinct(
            learner
            for learner in complete
            if set(learner.features.split("+")) <= self._present
            and any(may_use(learner, *column) for column in self._kinds.items())
        )

    def named(self) -> dict[str, NamedModel]:
        found: dict[str, NamedModel] = {}
        for name, design in self._settings.named.items():
            built_on = tuple(found[source] for source in sources(design) if source in found)
            learners = self._learners(design)
            parts: list[Part] = [*built_on, *learners]
            kinds = {kind for part in parts for kind in part.features.split("+")}
            if isinstance(design, Extension) and built_on:
                kinds.add("clinical")
            model = NamedModel(name, design, feature_set(kinds & self._present), tuple(learners), built_on)
            if model.features and (name in self._needed or not _is_a_copy(model)):
                found[name] = model
        return found

    @property
    def _needed(self) -> set[str]:
        designs = self._settings.named.values()
        return {self._settings.delivered, *(source for design in designs for source in sources(design))}

    def _learners(self, design: Design) -> list[Learner]:
        if isinstance(design, Grid):
            return self._cells(design)
        if isinstance(design, Stack):
            clinical = _clinical_regression(design.clinical_selection or "none")
            return [clinical if design.clinical_selection else clinical.model_copy(update={"features": ""})]
        return self.spelt_out([design]) if isinstance(design, Learner) else []

    def _cells(self, grid: Grid) -> list[Learner]:
        """A table without image features makes one panel of all its columns."""
        origins = sorted({origin(name) for name, kind in self._kinds.items() if kind != "clinical"})
        scopes = [
            {"features": "images", "sequence": one.sequence or None, "region": one.region} for one in origins
        ]
        return self.spelt_out(
            Learner.model_validate(
                {"classifier": name, "selection": selection, "balance": grid.balance, **scope}
            )
            for scope in scopes or [{}]
            for selection in grid.selections
            for name in grid.classifiers
        )


def _clinical_regression(selection: str) -> Learner:
    return Learner(classifier="logistic", features="clinical", selection=selection, candidates=({"c": 1},))


def _is_a_copy(model: NamedModel) -> bool:
    """Whether, for lack of columns, it adds nothing to the one model that it is built on."""
    return len(model.sources) == 1 and model.features == model.sources[0].features


def _distinct(parts: Iterable[_P]) -> list[_P]:
    return list({key(part): part for part in parts}.values())
