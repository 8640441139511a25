"""Settings for the split, the validation and the models."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import SMALL_MODEL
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

_USUAL_TEST_FRACTION = 0.15
_MOST_NAMES_IN_A_MESSAGE = 20
_TAKEN_NAMES = {"blend", "best", "delivered", "baseline", "clinical", "volume", "id", "split", *CLASSIFIERS}
"""These already mean something in `model.delivered` or in the result files, so no model may take one."""

BEFORE_THEY_EXISTED: dict[str, Any] = {"steadiness": 0, "small_model": False}
"""For the settings of `model` whose default is not what release 0.2.0 did, the value that does that."""
_SETTINGS_IN_A_WRITTEN_FILE = 12
"""radnest writes out every setting, so it wrote any `model` section that has at least this many."""

_DEFAULT_BLEND = (
    Learner(classifier="ridge", selection="weighted", scaling="clipped", candidates=({"variance": 3},)),
    Learner(
        classifier="extra_trees",
        selection="none",
        scaling="rank",
        candidates=({"trees": 200, "min_leaf": 5, "max_depth": 8, "feature_power": 0.8},),
    ),
)


class SplitSettings(Settings):
    """These settings say which patients are set aside as the test set before any learning."""

    test_share: float | None = Field(default=None, ge=0, le=0.5)
    """The fraction of patients that is held out. When empty, it is 15% if that gives 5 patients of each
    class, and otherwise there is no test set."""
    test_sites: tuple[str, ...] = ()
    """Hold out everyone from these sites instead of a fraction. This needs `table.site`."""

    @property
    def share(self) -> float:
        """Give the fraction of patients that is aimed at, whether or not it was stated."""
        if self.test_share is None:
            return _USUAL_TEST_FRACTION
        return self.test_share


class ValidationSettings(Settings):
    """These settings shape the nested cross-validation of the development set."""

    outer_folds: int = Field(default=5, ge=2, le=20)
    """The number of folds that measure performance."""
    inner_folds: int = Field(default=5, ge=2, le=20)
    """The number of folds, within each training set, that choose settings, calibration and the threshold."""
    repeats: int = Field(default=3, ge=1, le=100)
    """How many times the outer folds are drawn."""
    inner_repeats: int = Field(default=1, ge=1, le=20)
    """How many times the inner folds are drawn."""
    random_splits: int = Field(default=0, ge=0, le=10_000)
    """Also split the development set 7:3 this many times, to show how much of one split's AUC is luck."""
    permutations: int = Field(default=0, ge=0, le=10_000)
    """Also validate this many times on shuffled outcomes, as a test against chance. 99 can give p = 0.01."""


class ModelSettings(Settings):
    """These settings say which models are compared, and which of them becomes the final model."""

    feature_sets: tuple[FeatureSet, ...] = ("radiomics", "radiomics+clinical", "radiomics+fractal", "all")
    """The feature sets that Table 2 compares. A set whose columns the study lacks is left out."""
    classifiers: tuple[ClassifierName, ...] = (
        "naive_bayes",
        "gaussian_process",
        "extra_trees",
        "logistic",
        "sgd",
    )
    """The classifiers that Table 2 compares. An empty list skips the table, which makes training faster."""
    selection: str = "consensus"
    """How the features of Table 2's models are selected: `consensus`, `none`, or the name of a chain."""
    balance: Balance = "weights"
    """Table 2's models make the two classes count equally by `weights`, or by synthetic rows (`smote`)."""
    candidates: dict[ClassifierName, tuple[Candidate, ...]] = Field(default={}, validate_default=True)
    """For each classifier, the settings among which the inner folds choose."""
    chains: dict[str, tuple[SelectionStep, ...]] = Field(default_factory=dict)
    """Your own ways to select features, each a name with a list of steps. Each step sees what the one before
    it kept."""
    named: dict[str, Design] = Field(default_factory=dict)
    """Further models, each under a name: single ones, grids, and extensions or stacks of earlier ones."""
    delivered: str = "blend"
    """The final model: the `blend`, the model of Table 2 that does `best` in the inner folds, or one of the
    named models."""
    blend: tuple[Learner, ...] = Field(default=_DEFAULT_BLEND, min_length=1)
    """The models whose scores the blend averages."""
    baselines: bool = True
    """Also fit a clinical-only and a volume-only model, and test the final model against each."""
    steadiness: float = Field(default=3.5, ge=0, le=10)
    """In a study from scans, the blend and the small model learn to ignore what perturbed outlines change.
    This is how many times those changes are enlarged for a ridge regression; other models get a fixed part of
    it. With 0, they learn from the drawn outlines alone."""
    small_model: bool = True
    """Also fit a regression on at most five predictors, which can be worked by hand, and test the final
    model against it."""
    combat: bool = False
    """Even out the sites' image features with ComBat, within each fold. This needs `table.site`."""
    min_specificity: float = Field(default=0, ge=0, lt=1)
    """The threshold is the one with the best Youden index among those with a specificity above this."""
    min_sensitivity: float = Field(default=0, ge=0, lt=1)
    """The same limit for the sensitivity. Only one of the two may be set."""
    may_hold_patient_rows: bool = False
    """Allow a final model that is made of patients' rows, such as a Gaussian process, an SVM or k-NN."""

    def may_be_final(self, classifier: ClassifierName) -> bool:
        """Tell whether these settings let this classifier be the final model, or a part of it."""
        declared = CLASSIFIERS[classifier]
        if declared.holds_patient_rows and not self.may_hold_patient_rows:
            return False
        return declared.can_be_final

    def candidates_of(self, learner: Learner) -> tuple[Candidate, ...]:
        """Give the settings that are tried for a learner: its own, those of its search, or the usual ones."""
        if learner.candidates:
            return learner.candidates
        if learner.search:
            return learner.draw_candidates()
        return self.candidates[learner.classifier]

    @property
    def all_classifiers(self) -> set[ClassifierName]:
        """Give the classifiers of Table 2, of the named models, and of the blend if it is the final model."""
        designs = list(self.named.values())
        if self.delivered == "blend":
            designs.extend(self.blend)
        names = set(self.classifiers)
        for design in designs:
            names.update(classifiers_of(design))
        return names

    @model_validator(mode="before")
    @classmethod
    def _keep_what_an_earlier_release_did(cls, given: Any) -> Any:
        """Read a protocol that an earlier release wrote as that release did, so that its results stand."""
        if isinstance(given, dict) and len(given) >= _SETTINGS_IN_A_WRITTEN_FILE:
            return BEFORE_THEY_EXISTED | given
        return given

    @field_validator("candidates")
    @classmethod
    def _complete_candidates(
        cls, given: dict[ClassifierName, tuple[Candidate, ...]]
    ) -> dict[ClassifierName, tuple[Candidate, ...]]:
        """Spell out every classifier's candidates, so that a later default cannot change a stored study."""
        completed = {}
        for name, classifier in CLASSIFIERS.items():
            candidates = given.get(name) or classifier.candidates
            completed[name] = classifier.complete_candidates(candidates)
        return completed

    @model_validator(mode="after")
    def _check_the_threshold_rule(self) -> Self:
        if self.min_specificity and self.min_sensitivity:
            raise ValueError("a threshold can aim at min_specificity or min_sensitivity, not both")
        return self

    @model_validator(mode="after")
    def _check_that_selections_exist(self) -> Self:
        for name in self.chains:
            if name in BUILT_IN_SELECTIONS:
                raise ValueError(f"a chain cannot be called {name}")
        known = [*BUILT_IN_SELECTIONS, *self.chains]
        asked_for = [self.selection]
        for design in (*self.blend, *self.named.values()):
            asked_for.extend(selections_of(design))
        for name in asked_for:
            if name not in known:
                choices = listing(known, _MOST_NAMES_IN_A_MESSAGE)
                raise ValueError(f"there is no selection called {name}, only {choices}")
        return self

    @model_validator(mode="after")
    def _check_the_named_models(self) -> Self:
        earlier: dict[str, Design] = {}
        for name, design in self.named.items():
            if name in _TAKEN_NAMES or (name == SMALL_MODEL and self.small_model) or not name[:1].isalpha():
                raise ValueError(f"a model cannot be called {name!r}")
            for classifier in classifiers_of(design):
                if not CLASSIFIERS[classifier].can_be_final:
                    raise ValueError(f"{classifier} can only be listed under classifiers, for comparison")
            _check_sources(name, design, earlier)
            earlier[name] = design
        return self

    @model_validator(mode="after")
    def _check_the_final_model(self) -> Self:
        if self.delivered == "best":
            if not any(self.may_be_final(classifier) for classifier in self.classifiers):
                raise ValueError("to choose the best model, list a classifier that may be the final model")
            return self

        parts: tuple[Design, ...]
        if self.delivered == "blend":
            parts = self.blend
        elif self.delivered in self.named:
            parts = (self.named[self.delivered],)
        elif self.delivered in CLASSIFIERS:
            raise ValueError(
                f"to make {self.delivered} the final model, set model.delivered to best and list it alone in "
                "model.classifiers, or put it in model.blend"
            )
        else:
            choices = listing(["blend", "best", *self.named], _MOST_NAMES_IN_A_MESSAGE)
            raise ValueError(f"there is no model called {self.delivered} to be the final one, only {choices}")
        if not all(self._may_be_final(design) for design in parts):
            raise ValueError(
                "the final model would be made of patients' rows, which needs may_hold_patient_rows "
                "(and TabPFN is never the final model)"
            )
        return self

    def _may_be_final(self, design: Design) -> bool:
        """Tell whether all models that it is built on may be final. A grid needs one classifier that may."""
        if isinstance(design, Stack | Extension):
            return all(self._may_be_final(self.named[source]) for source in sources(design))
        return any(self.may_be_final(classifier) for classifier in classifiers_of(design))


def _check_sources(name: str, design: Design, earlier: dict[str, Design]) -> None:
    """Raise ValueError unless the named model is built on earlier ones, of kinds that it can take."""
    for source in sources(design):
        if source not in earlier:
            raise ValueError(f"{name} is built on {source}, which must be listed before it")
        if isinstance(design, Extension) and isinstance(earlier[source], Stack | Extension):
            raise ValueError(f"{name} cannot be built on {source}: it takes a single model or a grid")
        if isinstance(earlier[source], Stack):
            raise ValueError(f"{name} cannot be built on {source}: it takes no other stack")
