"""The ways to describe one model: a learner, a grid of learners, an extension, and a stack."""

import math
import random
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, ValidationInfo, field_validator, model_validator

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS
from radnest.protocol.measuring import RegionName
from radnest.protocol.section import Settings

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

VOTING = ("consensus", "weighted")
BUILT_IN_SELECTIONS = (*VOTING, "none")


class Learner(Settings):
    """A way to get from columns to a score, described in full."""

    classifier: ClassifierName
    """What is fitted."""
    features: FeatureSet | Literal["images", "volume"] = "all"
    """The kinds of column that it may use. `images` is every kind but the clinical."""
    region: RegionName | None = None
    """Only this region's image features. When empty, every region's."""
    sequence: str | None = None
    """Only this sequence's image features, by the first word of their names. When empty, all."""
    selection: str = "consensus"
    """`consensus` keeps the vote's winners; `weighted` favours them; `none` keeps all; or a chain's name."""
    clinical_selection: str | None = None
    """When set, the clinical columns skip `selection` and go through this on their own."""
    scaling: Literal["z", "clipped", "rank"] = "z"
    """Z-scores of the values, of the values clipped to their middle 95%, or of their ranks."""
    balance: Balance = "weights"
    """Make the two outcomes count equally by weights, or by synthetic rows of the rarer one (SMOTE)."""
    candidates: tuple[Candidate, ...] = ()
    """Settings among which the inner folds choose. When empty, those under `model.candidates`."""
    search: dict[str, Annotated[tuple[float, ...], Field(min_length=1)]] = Field(default_factory=dict)
    """Instead of `candidates`: values for each setting, of which `trials` combinations are drawn."""
    trials: int = Field(default=10, ge=1, le=10_000)
    """How many combinations of `search` are tried."""
    early_stopping: bool = False
    """For boosting: keep only as many trees as give the lowest log loss in the inner folds."""

    @field_validator("candidates")
    @classmethod
    def _complete(cls, candidates: tuple[Candidate, ...], info: ValidationInfo) -> tuple[Candidate, ...]:
        if "classifier" not in info.data:
            return candidates
        return CLASSIFIERS[info.data["classifier"]].complete_candidates(candidates)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        CLASSIFIERS[self.classifier].complete_candidates(
            tuple({name: one} for name, all_ in self.search.items() for one in all_)
        )
        if self.search and self.candidates:
            raise ValueError("a model takes candidates or search, not both")
        if self.early_stopping and not CLASSIFIERS[self.classifier].is_boosted:
            raise ValueError(f"early_stopping is for boosting, not for {self.classifier}")
        return self

    @property
    def votes(self) -> bool:
        return self.selection in VOTING

    def drawn(self) -> tuple[Candidate, ...]:
        """The combinations of `search` that are tried. They depend on nothing else, not even the seed."""
        if not self.search:
            return ()
        choices = {name: sorted(set(self.search[name])) for name in sorted(self.search)}
        count, draws = min(self.trials, math.prod(map(len, choices.values()))), random.Random(0)
        tried: dict[tuple[float, ...], None] = {}
        while len(tried) < count:
            tried[tuple(values[int(draws.random() * len(values))] for values in choices.values())] = None
        return CLASSIFIERS[self.classifier].complete_candidates(
            tuple(dict(zip(choices, one, strict=True)) for one in tried)
        )


class Grid(Settings):
    """Each sequence and region, selection and classifier together; the inner folds pick the best."""

    selections: tuple[str, ...] = Field(min_length=1)
    """Names of chains."""
    classifiers: tuple[ClassifierName, ...] = Field(min_length=1)
    """What is fitted to each selection."""
    balance: Balance = "weights"
    """As for a single model."""
    max_rsd: float = Field(default=0.1, gt=0)
    """A model is stable if the SD of its inner folds' AUCs is under this share of their mean."""


class Extension(Settings):
    """Another model's features and classifier, with clinical predictors added."""

    extends: str
    """The name of a single model or a grid."""
    clinical_selection: str = "none"
    """What selects the clinical predictors."""


class Stack(Settings):
    """A logistic regression on other models' out-of-fold scores, perhaps with clinical predictors."""

    scores: tuple[str, ...] = Field(min_length=1)
    """The names of those models."""
    clinical_selection: str | None = None
    """What selects the clinical predictors. When empty, none is used."""


def _kind(given: Any) -> str:
    keys = given if isinstance(given, dict) else getattr(given, "__dict__", {})
    return next((key for key in ("scores", "extends", "selections") if key in keys), "classifier")


Design = Annotated[
    Annotated[Learner, Tag("classifier")]
    | Annotated[Grid, Tag("selections")]
    | Annotated[Extension, Tag("extends")]
    | Annotated[Stack, Tag("scores")],
    Discriminator(_kind),
]
"""Any of the four, told apart by their keys."""


def sources(design: Design) -> tuple[str, ...]:
    """The names of the models that it is built on."""
    if isinstance(design, Stack):
        return design.scores
    return (design.extends,) if isinstance(design, Extension) else ()


def classifiers_of(design: Design) -> tuple[ClassifierName, ...]:
    if isinstance(design, Grid):
        return design.classifiers
    return (design.classifier,) if isinstance(design, Learner) else ()


def selections_of(design: Design) -> tuple[str, ...]:
    if isinstance(design, Grid):
        return design.selections
    own = (design.selection,) if isinstance(design, Learner) else ()
    return own + ((design.clinical_selection,) if design.clinical_selection else ())
