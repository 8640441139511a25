"""Settings for the split, the validation and the models."""

from pydantic import Field

from radnest.protocol.section import Section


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


class ModelSettings(Section):
    may_hold_patient_rows: bool = False
    """Allow delivering a model that is made of patients' rows, such as a Gaussian process."""
