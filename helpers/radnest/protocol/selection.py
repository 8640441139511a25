"""Settings for the filters and selectors that run inside every training fold."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from radnest.protocol.section import Settings


class SelectionSettings(Settings):
    """These settings shape the ICC filter, and the filters and five selectors of the consensus vote."""

    min_icc: float | None = Field(default=None, ge=0, le=1)
    """Before any selection, drop the image features whose intraclass correlation (ICC) between outlines is
    below this. When empty, none is dropped."""
    icc_form: Literal["agreement", "consistency"] = "agreement"
    """`agreement` is ICC(2,1). `consistency` is ICC(3,1), which forgives a reader's constant offset."""
    min_variance: float = Field(default=1e-6, gt=0, lt=1)
    """A feature whose variance, after z-scoring, is below this is dropped as constant."""
    auc_margin: float = Field(default=0.08, ge=0, lt=0.5)
    """A feature whose own AUC is at most this far from 0.5 is dropped, so 0.08 drops 0.42 to 0.58."""
    max_correlation: float = Field(default=0.98, gt=0, le=1)
    """Of two features whose Pearson |r| is above this, the one with the weaker AUC is dropped."""
    mrmr_features: int = Field(default=20, ge=1)
    """How many features each of the two mRMR selectors votes for."""
    information_bins: int = Field(default=5, ge=2, le=32)
    """Into how many equally filled bins a feature is cut to measure normalised mutual information."""
    boruta_depth: int = Field(default=5, ge=1, le=20)
    """The depth of the trees in Boruta's forests."""
    boruta_rounds: int = Field(default=100, ge=10, le=1000)
    """The most forests that Boruta grows. A feature that is still undecided then does not get its vote."""
    boruta_alpha: float = Field(default=0.05, gt=0, lt=0.5)
    """The significance level at which Boruta confirms or rejects a feature."""
    l1_ratio: float = Field(default=0.5, gt=0, le=1)
    """The fraction of the elastic net's penalty that is L1 (lasso). The rest is L2 (ridge)."""
    penalty_folds: int = Field(default=5, ge=2, le=20)
    """The number of folds that choose the strength of the L1 and elastic-net penalties."""
    votes_needed: int = Field(default=3, ge=1, le=5)
    """How many of the five selectors must vote for a feature to keep it."""
    min_features: int = Field(default=2, ge=1)
    """If the vote keeps fewer features than this, the best are taken by votes and then by AUC."""


UnivariateTest = Literal["mann_whitney", "t_test", "f_test"]


class ScreeningStep(Settings):
    """Keep the predictors that differ between the classes."""

    method: UnivariateTest
    """The test for numeric predictors. Categorical ones get Pearson's chi-squared test."""
    max_p: float = Field(default=0.05, gt=0, le=1)
    """A predictor with a larger p value is dropped."""
    at_least: int = Field(default=1, ge=0)
    """If fewer predictors than this pass, those with the smallest p values are taken."""


class PruningStep(Settings):
    """Of two correlated predictors, drop the one with the larger p value."""

    method: Literal["spearman", "pearson"]
    """The correlation coefficient."""
    max_correlation: float = Field(default=0.7, gt=0, le=1)
    """Two predictors are redundant when their |r| is above this."""
    test: UnivariateTest = "mann_whitney"
    """The test that gives numeric predictors their p values."""


class RankingStep(Settings):
    """Keep the best few predictors."""

    method: Literal["mrmr", "lasso", "mutual_information", "rfe", "random_forest", "anova"]
    """The method that ranks the predictors."""
    keep: int = Field(default=15, ge=1)
    """The most predictors that are kept."""


class ForwardStep(Settings):
    """Add predictors one by one, and keep the set with the best cross-validated AUC."""

    method: Literal["forward"] = "forward"
    """Sequential forward selection around a ridge classifier."""
    patients_per_predictor: float = Field(default=5, ge=1)
    """The search ends when there is one predictor for every so many training patients."""
    folds: int = Field(default=5, ge=2, le=20)
    """The number of folds in which each candidate predictor is scored."""


class StepwiseStep(Settings):
    """Let predictors enter and leave a logistic regression by likelihood-ratio tests."""

    method: Literal["stepwise"] = "stepwise"
    """Stepwise logistic regression, starting from no predictor."""
    enter_p: float = Field(default=0.05, gt=0, lt=1)
    """The best predictor outside the model enters if its p value is below this."""
    leave_p: float = Field(default=0.1, gt=0, le=1)
    """The worst predictor inside the model leaves if its p value is above this."""
    at_least: int = Field(default=1, ge=0)
    """This many predictors enter and stay, whatever their p values."""

    @model_validator(mode="after")
    def _check_that_entering_is_harder_than_staying(self) -> Self:
        if self.enter_p > self.leave_p:
            raise ValueError("enter_p must not be above leave_p")
        return self


class SmoteStep(Settings):
    """Let the later steps see synthetic rows of the rarer class too."""

    method: Literal["smote"] = "smote"
    """Synthetic minority oversampling. It drops no predictor."""


SelectionStep = Annotated[
    ScreeningStep | PruningStep | RankingStep | ForwardStep | StepwiseStep | SmoteStep,
    Field(discriminator="method"),
]
"""One step of a chain, written as in ``{method: spearman, max_correlation: 0.6}``."""
