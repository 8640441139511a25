"""Which models a protocol asks for, given the columns that there are."""

import hashlib
from dataclasses import dataclass
from typing import Self

from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.protocol.learning import FEWEST_PATIENTS, Learner, ModelSettings


def key(learner: Learner) -> str:
    """Names a learner's part of a task's result."""
    return f"{learner.classifier}-{hashlib.sha256(learner.model_dump_json().encode()).hexdigest()[:12]}"


@dataclass(frozen=True, eq=False)
class Lineup:
    """Every learner here has its feature set and candidates spelt out."""

    table: list[Learner]
    """Table 2."""
    baselines: list[Learner]
    options: list[list[Learner]]
    """What may be delivered: each option is a blend, perhaps of one. The inner folds choose among them."""
    explained: Learner
    """Table 3's logistic model."""

    @classmethod
    def of(cls, data: Dataset, settings: ModelSettings) -> Self:
        everything = data.all_kinds

        def spelt_out(learners: list[Learner]) -> list[Learner]:
            complete = [
                learner.model_copy(
                    update={
                        "features": everything if learner.features == "all" else learner.features,
                        "candidates": learner.candidates or settings.candidates[learner.classifier],
                    }
                )
                for learner in learners
            ]
            return list(
                {key(learner): learner for learner in complete if _has(data, learner.features)}.values()
            )

        table = spelt_out(
            [
                Learner(classifier=classifier, features=features)
                for features in settings.feature_sets
                for classifier in settings.classifiers
            ]
        )
        simple = [
            Learner(classifier="ridge", features=features, selection="none", scaling="rank")
            for features in ("clinical", "volume")
            if settings.baselines and features != everything
        ]
        if settings.delivered == "blend":
            options = [spelt_out(list(settings.blend))]
        else:
            options = [[learner] for learner in table if settings.may_deliver(learner.classifier)]
        if not any(options):
            raise InputError(
                f"The model settings ask for columns that this study lacks: it has only {everything}. "
                "Add the columns, or use the feature set called all."
            )
        return cls(table, spelt_out(simple), options, spelt_out([Learner(classifier="logistic")])[0])

    @property
    def deliverable(self) -> list[Learner]:
        return [learner for option in self.options for learner in option]

    @property
    def learners(self) -> list[Learner]:
        everyone = [self.explained, *self.deliverable, *self.table, *self.baselines]
        return list({key(learner): learner for learner in everyone}.values())


def _has(data: Dataset, feature_set: str) -> bool:
    if feature_set == "volume":
        return data.columns("volume").count().item() > 2 * FEWEST_PATIENTS
    return set(feature_set.split("+")) <= set(data.all_kinds.split("+"))
