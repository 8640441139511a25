"""Settings for the split, the validation and the models."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import listing
from radnest.protocol.models import (
    BUILT_IN_SELECTIONS,
    Balance,
    ClassifierName,
    Design,
    Extension,
    FeatureSet,
    Learner,
    Stack,
    classifiers_of,
    selections_of,
    sources,
)
from radnest.protocol.section import Settings
from radnest.protocol.selection import SelectionStep

_TAKEN_NAMES = {"blend", "best", "delivered", "baseline", "clinical", "volume", "id", "split", *CLASSIFIERS}


class SplitSettings(Settings):
    test_share: float | None = Field(default=None, ge=0, le=0.5)
    """Share of patients held out. When empty: 15%, if that gives 5 patients of each class, else none."""
    test_sites: tuple[str, ...] = ()
    """Hold out everyone from these sites instead of a share. It needs `table.site`."""

    @property
    def share(self) -> float:
        """The share that is aimed at."""
        return 0.15 if self.test_share is None else self.test_share


class ValidationSettings(Settings):
    outer_folds: int = Field(default=5, ge=2, le=20)
    """Folds that measure performance."""
    inner_folds: int = Field(default=5, ge=2, le=20)
    """Folds, within each training set, that choose settings, calibration and the threshold."""
    repeats: int = Field(default=3, ge=1, le=100)
    """How often the outer folds are drawn anew."""
    inner_repeats: int = Field(default=1, ge=1, le=20)
    """How often the inner folds are drawn anew."""
    random_splits: int = Field(default=0, ge=0, le=10_000)
    """Also split the development set 7:3 this often, to show how much one split's AUC is luck."""
    permutations: int = Field(default=0, ge=0, le=10_000)
    """Also validate this often on shuffled outcomes, as a test against chance. 99 can give p = 0.01."""


_BLEND = (
    Learner(classifier="ridge", selection="weighted", scaling="clipped", candidates=({"variance": 3},)),
    Learner(
        classifier="extra_trees",
        selection="none",
        scaling="rank",
        candidates=({"trees": 200, "min_leaf": 5, "max_depth": 8, "feature_power": 0.8},),
    ),
)


class ModelSettings(Settings):
    feature_sets: tuple[FeatureSet, ...] = ("radiomics", "radiomics+clinical", "radiomics+fractal", "all")
    """Table 2's feature sets. One whose columns are absent is left out."""
    classifiers: tuple[ClassifierName, ...] = (
        "naive_bayes",
        "gaussian_process",
        "extra_trees",
        "logistic",
        "sgd",
    )
    """Table 2's classifiers. An empty list skips the table, which makes training faster."""
    selection: str = "consensus"
    """What selects the features of Table 2's models: `consensus`, `none`, or a chain's name."""
    balance: Balance = "weights"
    """Table 2's models make the outcomes count equally by `weights`, or by synthetic rows (`smote`)."""
    candidates: dict[ClassifierName, tuple[Candidate, ...]] = Field(default={}, validate_default=True)
    """For each classifier, the settings among which the inner folds choose."""
    chains: dict[str, tuple[SelectionStep, ...]] = Field(default_factory=dict)
    """Ways to select features, by name. Each step sees what the one before it kept."""
    named: dict[str, Design] = Field(default_factory=dict)
    """Further models, by name: single ones, grids, extensions, and stacks of those listed before them."""
    delivered: str = "blend"
    """Deliver the `blend`, the `best` of Table 2 in the inner folds, or the named model of this name."""
    blend: tuple[Learner, ...] = Field(default=_BLEND, min_length=1)
    """The models whose scores the blend averages."""
    baselines: bool = True
    """Also fit a clinical-only and a volume-only model, and test the delivered model against each."""
    combat: bool = False
    """Even out the sites' image features with ComBat, within each fold. It needs `table.site`."""
    min_specificity: float = Field(default=0, ge=0, lt=1)
    """The threshold has the best Youden index among those whose specificity is above this."""
    min_sensitivity: float = Field(default=0, ge=0, lt=1)
    """Or among those whose sensitivity is above this."""
    may_hold_patient_rows: bool = False
    """Allow delivering a model that is made of patients' rows: a Gaussian process, an SVM or k-NN."""

    def may_deliver(self, classifier: ClassifierName) -> bool:
        is_barred = CLASSIFIERS[classifier].holds_patient_rows and not self.may_hold_patient_rows
        return not is_barred and CLASSIFIERS[classifier].can_be_final

    def candidates_of(self, learner: Learner) -> tuple[Candidate, ...]:
        return learner.candidates or learner.drawn() or self.candidates[learner.classifier]

    @property
    def all_classifiers(self) -> set[ClassifierName]:
        designs = [*self.named.values(), *(self.blend if self.delivered == "blend" else ())]
        return {*self.classifiers, *(name for design in designs for name in classifiers_of(design))}

    @field_validator("candidates")
    @classmethod
    def _complete(
        cls, given: dict[ClassifierName, tuple[Candidate, ...]]
    ) -> dict[ClassifierName, tuple[Candidate, ...]]:
        return {
            name: one.complete_candidates(given.get(name) or one.candidates)
            for name, one in CLASSIFIERS.items()
        }

    @model_validator(mode="after")
    def _has_one_cut_off_rule(self) -> Self:
        if self.min_specificity and self.min_sensitivity:
            raise ValueError("a threshold can promise min_specificity or min_sensitivity, not both")
        return self

    @model_validator(mode="after")
    def _selections_exist(self) -> Self:
        if taken := [name for name in self.chains if name in BUILT_IN_SELECTIONS]:
            raise ValueError(f"a chain cannot be called {taken[0]}")
        known = [*BUILT_IN_SELECTIONS, *self.chains]
        asked = [name for design in (*self.blend, *self.named.values()) for name in selections_of(design)]
        if unknown := [name for name in (self.selection, *asked) if name not in known]:
            raise ValueError(f"there is no selection called {unknown[0]}, only {listing(known, 20)}")
        return self

    @model_validator(mode="after")
    def _named_models_fit_together(self) -> Self:
        earlier: list[str] = []
        for name, design in self.named.items():
            if name in _TAKEN_NAMES or not name[:1].isalpha():
                raise ValueError(f"a model cannot be called {name!r}")
            if barred := [one for one in classifiers_of(design) if not CLASSIFIERS[one].can_be_final]:
                raise ValueError(f"{min(barred)} can only be listed under classifiers, for comparison")
            for source in sources(design):
                if source not in earlier:
                    raise ValueError(f"{name} is built on {source}, which must be listed before it")
                if isinstance(self.named[source], Stack | type(design)):
                    kinds = "a single model or a grid" if isinstance(design, Extension) else "no other stack"
                    raise ValueError(f"{name} cannot be built on {source}: it takes {kinds}")
            earlier.append(name)
        return self

    @model_validator(mode="after")
    def _can_deliver(self) -> Self:
        if self.delivered == "best":
            if not any(map(self.may_deliver, self.classifiers)):
                raise ValueError("to deliver the best model, list a classifier that may be delivered")
        elif self.delivered != "blend" and self.delivered not in self.named:
            known = listing(["blend", "best", *self.named], 20)
            raise ValueError(f"there is no model called {self.delivered} to deliver, only {known}")
        elif not all(
            map(
                self._is_deliverable,
                self.blend if self.delivered == "blend" else [self.named[self.delivered]],
            )
        ):
            raise ValueError(
                "the delivered model would be made of patients' rows, which needs may_hold_patient_rows "
                "(and TabPFN is never delivered)"
            )
        return self

    def _is_deliverable(self, design: Design) -> bool:
        if names := sources(design):
            return all(self._is_deliverable(self.named[name]) for name in names)
        return any(map(self.may_deliver, classifiers_of(design)))
