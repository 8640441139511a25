"""Which models a protocol asks for, given the columns that there are."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.protocol.learning import FEWEST_PATIENTS, Learner, ModelSettings

Options = Sequence[Sequence[Learner]]
"""The inner folds choose one option. Each is a blend of learners, perhaps of one."""

_VOLUME_ONLY = Learner(
    classifier="logistic", features="volume", selection="none", scaling="rank", candidates=({"c": 1},)
)


def key(learner: Learner) -> str:
    """Names a learner's part of a task's result."""
    return f"{learner.classifier}-{hashlib.sha256(learner.model_dump_json().encode()).hexdigest()[:12]}"


@dataclass(frozen=True, eq=False)
class Lineup:
    """Every learner here has its feature set and candidates spelt out."""

    table: list[Learner]
    """Table 2."""
    options: Options
    """What may be delivered."""
    baselines: dict[str, Options]
    """The clinical one is the delivered procedure on clinical columns, so that only the images differ."""
    explained: Learner
    """Table 3's logistic model."""

    @classmethod
    def of(cls, data: Dataset, settings: ModelSettings) -> Self:
        everything = data.all_kinds
        present = set(everything.split("+"))

        def spelt_out(learners: Iterable[Learner], instead: str | None = None) -> list[Learner]:
            complete = [
                learner.model_copy(
                    update={
                        "features": instead or {"all": everything}.get(learner.features, learner.features),
                        "candidates": learner.candidates or settings.candidates[learner.classifier],
                    }
                )
                for learner in learners
            ]
            return _distinct(learner for learner in complete if set(learner.features.split("+")) <= present)

        table = spelt_out(
            Learner(classifier=classifier, features=features)
            for features in settings.feature_sets
            for classifier in settings.classifiers
        )

        def options(instead: str | None = None) -> Options:
            if settings.delivered == "blend":
                return [spelt_out(settings.blend, instead)]
            return [[one] for one in spelt_out(table, instead) if settings.may_deliver(one.classifier)]

        if not any(options()):
            raise InputError(
                f"The model settings ask for columns that this study lacks: it has only {everything}. "
                "Add the columns, or use the feature set called all."
            )
        baselines: dict[str, Options] = {}
        if settings.baselines and present > {"clinical"}:
            baselines["clinical"] = options("clinical")
        if settings.baselines and data.columns("volume").count().item() > 2 * FEWEST_PATIENTS:
            baselines["volume"] = [[_VOLUME_ONLY]]
        return cls(table, options(), baselines, spelt_out([Learner(classifier="logistic")])[0])

    @property
    def deliverable(self) -> list[Learner]:
        return [learner for option in self.options for learner in option]

    @property
    def learners(self) -> list[Learner]:
        simple = [learner for options in self.baselines.values() for option in options for learner in option]
        return _distinct([self.explained, *self.deliverable, *self.table, *simple])


def _distinct(learners: Iterable[Learner]) -> list[Learner]:
    return list({key(learner): learner for learner in learners}.values())
