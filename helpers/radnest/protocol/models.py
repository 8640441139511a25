"""The four ways to describe one model: a learner, a grid of learners, an extension, and a stack."""

import math
import random
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, ValidationInfo, field_validator, model_validator

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS
from radnest.protocol.measuring import RegionName
from radnest.protocol.section import Settings

# A protocol accepts the name of any registered classifier. A type checker cannot read that list.
if TYPE_CHECKING:
    ClassifierName = str
else:
    ClassifierName = Literal[tuple(CLASSIFIERS)]

FeatureSet = Literal[
    "radiomics",
    "clinical",
    "fractal",
    "radiomics+clinical",
    "radiomics+fractal",
    "clinical+fractal",
    "radiomics+clinical+fractal",
    "all",
]
Balance = Literal["weights", "smote"]

VOTING_SELECTIONS = ("consensus", "weighted")
"""The selections for which the five selectors vote."""
BUILT_IN_SELECTIONS = (*VOTING_SELECTIONS, "none")
"""Any other name of a selection is that of a chain under `model.chains`."""


class Learner(Settings):
    """A single model: which columns it takes, how they are selected and scaled, and what is fitted."""

    classifier: ClassifierName
    """The classifier that is fitted."""
    features: FeatureSet | Literal["images", "volume"] = "all"
    """The kinds of column that it may use. `images` means every kind but the clinical."""
    region: RegionName | None = None
    """Use only this region's image features. When empty, every region's are used."""
    sequence: str | None = None
    """Use only the image features of the sequence with this label. When empty, every sequence's are used."""
    selection: str = "consensus"
    """`consensus` keeps the features that win the vote, `weighted` keeps all but favours those with more
    votes, and `none` keeps all. Any other name is that of a chain."""
    clinical_selection: str | None = None
    """When this is set, the clinical columns skip `selection` and are selected on their own in this way."""
    scaling: Literal["z", "clipped", "rank"] = "z"
    """The classifier gets z-scores of the values, of the values clipped to their middle 95%, or of ranks."""
    balance: Balance = "weights"
    """The two classes are made to count equally by weights, or by synthetic rows of the rarer one (SMOTE)."""
    candidates: tuple[Candidate, ...] = ()
    """The settings among which the inner folds choose. When empty, they are those of `model.candidates`."""
    search: dict[str, Annotated[tuple[float, ...], Field(min_length=1)]] = Field(default_factory=dict)
    """Instead of `candidates`: some values for each setting, from which `trials` combinations are drawn."""
    trials: int = Field(default=10, ge=1, le=10_000)
    """How many combinations of `search` are tried."""
    early_stopping: bool = False
    """For boosting: keep only as many trees as give the lowest log loss in the inner folds."""

    @property
    def votes(self) -> bool:
        """Tell whether its selection needs the vote of the five selectors."""
        return self.selection in VOTING_SELECTIONS

    def draw_candidates(self) -> tuple[Candidate, ...]:
        """Give `trials` different combinations of the values in `search`, or all if there are fewer.

        They depend on nothing else: not on the study's seed, nor on the order in which `search` is written.
        """
        if not self.search:
            return ()
        choices = {setting: sorted(set(self.search[setting])) for setting in sorted(self.search)}
        combinations = math.prod(len(values) for values in choices.values())
        wanted = min(self.trials, combinations)

        generator = random.Random(0)
        drawn: dict[tuple[float, ...], Candidate] = {}
        while len(drawn) < wanted:
            candidate = {}
            for setting, values in choices.items():
                # Of the generator's methods, only random() is promised to stay the same in later Pythons.
                candidate[setting] = values[int(generator.random() * len(values))]
            drawn[tuple(candidate.values())] = candidate
        return CLASSIFIERS[self.classifier].complete_candidates(tuple(drawn.values()))

    @field_validator("candidates")
    @classmethod
    def _complete_candidates(
        cls, candidates: tuple[Candidate, ...], info: ValidationInfo
    ) -> tuple[Candidate, ...]:
        if "classifier" not in info.data:  # The classifier was refused, and has an error of its own.
            return candidates
        return CLASSIFIERS[info.data["classifier"]].complete_candidates(candidates)

    @model_validator(mode="after")
    def _check_that_the_tuning_suits_the_classifier(self) -> Self:
        classifier = CLASSIFIERS[self.classifier]
        for setting, values in self.search.items():
            for value in values:
                classifier.check_setting(setting, value)
        if self.search and self.candidates:
            raise ValueError("a model takes candidates or search, not both")
        if self.early_stopping and not classifier.is_boosted:
            raise ValueError(f"early_stopping is for boosting, not for {self.classifier}")
        return self


class Grid(Settings):
    """Every combination of sequence, region, selection and classifier. The inner folds choose the best."""

    selections: tuple[str, ...] = Field(min_length=1)
    """The names of the chains that select the features."""
    classifiers: tuple[ClassifierName, ...] = Field(min_length=1)
    """The classifiers that are fitted after each selection."""
    balance: Balance = "weights"
    """The two classes are made to count equally by weights, or by synthetic rows of the rarer one (SMOTE)."""
    max_rsd: float = Field(default=0.1, gt=0)
    """A model is stable if the SD of its AUCs in the inner folds is under this fraction of their mean."""


class Extension(Settings):
    """Another model's features and classifier, fitted again with clinical predictors added."""

    extends: str
    """The name of a single model or a grid that is listed before this one."""
    clinical_selection: str = "none"
    """How the clinical predictors are selected."""


class Stack(Settings):
    """A logistic regression on other models' out-of-fold scores, perhaps with clinical predictors."""

    scores: tuple[str, ...] = Field(min_length=1)
    """The names of those models, which must be listed before this one."""
    clinical_selection: str | None = None
    """How the clinical predictors are selected. When empty, none is used."""


def _telltale_key(design: Any) -> str:
    """Give the key that shows which of the four designs this is, be it a dict or already an object."""
    if isinstance(design, dict):
        keys = design
    else:
        keys = getattr(design, "__dict__", {})
    for key in ("scores", "extends", "selections"):
        if key in keys:
            return key
    return "classifier"


Design = Annotated[
    Annotated[Learner, Tag("classifier")]
    | Annotated[Grid, Tag("selections")]
    | Annotated[Extension, Tag("extends")]
    | Annotated[Stack, Tag("scores")],
    Discriminator(_telltale_key),
]
"""Any of the four. They are told apart by their keys."""


def sources(design: Design) -> tuple[str, ...]:
    """Give the names of the models that the design is built on."""
    if isinstance(design, Stack):
        return design.scores
    if isinstance(design, Extension):
        return (design.extends,)
    return ()


def classifiers_of(design: Design) -> tuple[ClassifierName, ...]:
    """Give the classifiers that the design names itself, without those of the models that it is built on."""
    if isinstance(design, Grid):
        return design.classifiers
    if isinstance(design, Learner):
        return (design.classifier,)
    return ()


def selections_of(design: Design) -> tuple[str, ...]:
    """Give the selections that the design names itself, without those of the models that it is built on."""
    if isinstance(design, Grid):
        return design.selections
    names = []
    if isinstance(design, Learner):
        names.append(design.selection)
    if design.clinical_selection:
        names.append(design.clinical_selection)
    return tuple(names)
