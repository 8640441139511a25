"""Settings for the filters and selectors that run inside every training fold."""

from pydantic import Field

from radnest.protocol.section import Section


class SelectionSettings(Section):
    min_variance: float = Field(default=1e-6, gt=0, lt=1)
    """A feature whose variance, after z-scoring, is below this is dropped as constant."""
    auc_margin: float = Field(default=0.08, ge=0, lt=0.5)
    """A feature whose own AUC lies within this of 0.5 is dropped: 0.08 drops 0.42 to 0.58."""
    max_correlation: float = Field(default=0.98, gt=0, le=1)
    """Of two features whose Pearson |r| is above this, the one with the weaker AUC is dropped."""
    mrmr_features: int = Field(default=20, ge=1)
    """How many features each of the two mRMR selectors votes for."""
    information_bins: int = Field(default=5, ge=2, le=32)
    """Equally filled bins into which a feature is cut to measure normalised mutual information."""
    boruta_depth: int = Field(default=5, ge=1, le=20)
    """Depth of the trees in Boruta's forests."""
    boruta_rounds: int = Field(default=100, ge=10, le=1000)
    """Most forests that Boruta grows; a feature still undecided then gets no vote."""
    boruta_alpha: float = Field(default=0.05, gt=0, lt=0.5)
    """Significance level at which Boruta confirms or rejects a feature."""
    l1_ratio: float = Field(default=0.5, gt=0, le=1)
    """Share of the elastic net's penalty that is L1."""
    penalty_folds: int = Field(default=5, ge=2, le=20)
    """Folds that choose the strength of the L1 and elastic-net penalties."""
    votes_needed: int = Field(default=3, ge=1, le=5)
    """How many of the five selectors must vote for a feature to keep it."""
    min_features: int = Field(default=2, ge=1)
    """If the vote keeps fewer features, this many are taken by votes and then by AUC."""
