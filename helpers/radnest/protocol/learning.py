"""Settings for the split, the validation and the models."""

from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from radnest.protocol.section import Section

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
Classifier = Literal["naive_bayes", "gaussian_process", "extra_trees", "logistic", "sgd", "ridge"]
Candidate = dict[str, float]
"""One choice of a classifier's settings."""

FEWEST_PATIENTS = 5
"""No leaf, category or stored value of a model rests on fewer patients."""

MADE_OF_ROWS: frozenset[Classifier] = frozenset({"gaussian_process"})

# Strongest smoothing first, since the first wins a tie. The first also names every setting there is.
_CANDIDATES: dict[Classifier, tuple[Candidate, ...]] = {
    "naive_bayes": tuple({"smoothing": value} for value in (3, 1, 0.3, 0.1, 0.01, 1e-9)),
    "gaussian_process": tuple(
        {"length": length, "variance": size} for length in (2, 1, 0.5) for size in (1, 9)
    ),
    "extra_trees": tuple(
        {"trees": 100, "min_leaf": leaf, "max_depth": depth, "feature_power": power}
        for leaf, depth in ((10, 2), (10, 8), (5, 8))
        for power in (0.5, 0.8)
    ),
    "logistic": tuple({"c": value} for value in (0.003, 0.01, 0.03, 0.1, 1, 10)),
    "sgd": tuple({"alpha": alpha, "l1_ratio": share} for alpha in (0.3, 0.03, 0.003) for share in (0, 0.15)),
    "ridge": tuple({"variance": value} for value in (0.3, 1, 3, 10)),
}
_LIMITS = {
    "trees": (1, 5000),
    "min_leaf": (FEWEST_PATIENTS, 10_000),
    "max_depth": (1, 20),
    "feature_power": (0, 1),
    "l1_ratio": (0, 1),
}


def _completed(classifier: Classifier, candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    usual = _CANDIDATES[classifier][0]
    for candidate in candidates:
        for name, value in candidate.items():
            low, high = _LIMITS.get(name, (1e-12, 1e6))
            if name not in usual:
                raise ValueError(f"{classifier} has no setting {name}, only {', '.join(usual)}")
            if not low <= value <= high:
                raise ValueError(f"{name} of {classifier} must lie between {low:g} and {high:g}")
    return tuple({name: float(given.get(name, usual[name])) for name in usual} for given in candidates)


class SplitSettings(Section):
    test_share: float | None = Field(default=None, ge=0, le=0.5)
    """Share of patients held out. When empty: 15%, if that gives 5 patients of each class, else none."""


class ValidationSettings(Section):
    outer_folds: int = Field(default=5, ge=2, le=20)
    """Folds that measure performance."""
    inner_folds: int = Field(default=5, ge=2, le=20)
    """Folds, within each training set, that choose settings, calibration and the threshold."""
    repeats: int = Field(default=3, ge=1, le=100)
    """How often the outer folds are drawn anew."""


class Learner(Section):
    """A way to get from columns to a score, described in full."""

    classifier: Classifier
    """What is fitted."""
    features: FeatureSet | Literal["volume"] = "all"
    """The kinds of column that it may use."""
    selection: Literal["consensus", "weighted", "none"] = "consensus"
    """Keep the columns that win the selectors' vote; keep all, favouring those with votes; or keep all."""
    scaling: Literal["z", "clipped", "rank"] = "z"
    """Z-scores of the values, of the values clipped to their middle 95%, or of their ranks."""
    candidates: tuple[Candidate, ...] = ()
    """Settings among which the inner folds choose. When empty, those under `model.candidates`."""

    @field_validator("candidates")
    @classmethod
    def _complete(cls, candidates: tuple[Candidate, ...], info: ValidationInfo) -> tuple[Candidate, ...]:
        return _completed(info.data["classifier"], candidates) if "classifier" in info.data else candidates


_BLEND = (
    Learner(classifier="ridge", selection="weighted", scaling="clipped", candidates=({"variance": 3},)),
    Learner(
        classifier="extra_trees",
        selection="none",
        scaling="rank",
        candidates=({"trees": 200, "min_leaf": 5, "max_depth": 8, "feature_power": 0.8},),
    ),
)


class ModelSettings(Section):
    feature_sets: tuple[FeatureSet, ...] = ("radiomics", "radiomics+clinical", "radiomics+fractal", "all")
    """Table 2's feature sets. One whose columns are absent is left out."""
    classifiers: tuple[Classifier, ...] = (
        "naive_bayes",
        "gaussian_process",
        "extra_trees",
        "logistic",
        "sgd",
    )
    """Table 2's classifiers. An empty list skips the table, which makes training faster."""
    candidates: dict[Classifier, tuple[Candidate, ...]] = Field(default={}, validate_default=True)
    """For each classifier, the settings among which the inner folds choose."""
    delivered: Literal["blend", "best"] = "blend"
    """Deliver the blend, or the model of Table 2 that does best in the inner folds."""
    blend: tuple[Learner, ...] = Field(default=_BLEND, min_length=1)
    """The models whose scores the blend averages."""
    baselines: bool = True
    """Also fit a clinical-only and a volume-only model, and test the delivered model against each."""
    may_hold_patient_rows: bool = False
    """Allow delivering a model that is made of patients' rows, such as a Gaussian process."""

    @field_validator("candidates")
    @classmethod
    def _complete(
        cls, given: dict[Classifier, tuple[Candidate, ...]]
    ) -> dict[Classifier, tuple[Candidate, ...]]:
        return {name: _completed(name, given.get(name) or usual) for name, usual in _CANDIDATES.items()}

    @model_validator(mode="after")
    def _can_deliver(self) -> Self:
        if self.delivered == "best" and not any(map(self.may_deliver, self.classifiers)):
            raise ValueError("to deliver the best model, list a classifier that may be delivered")
        if self.delivered == "blend" and not all(self.may_deliver(part.classifier) for part in self.blend):
            raise ValueError(
                "the blend has a model made of patients' rows, which needs may_hold_patient_rows"
            )
        return self

    def may_deliver(self, classifier: Classifier) -> bool:
        return self.may_hold_patient_rows or classifier not in MADE_OF_ROWS
