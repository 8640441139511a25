"""Settings for what a report shows beyond the usual."""

from typing import Literal

from radnest.protocol.section import Settings

Analysis = Literal["fold_means", "odds_ratios", "c_index", "survival", "correlations", "feature_factors"]


class ReportSettings(Settings):
    analyses: tuple[Analysis, ...] = ()
    """Further tables and figures. Those of a grid, a stack or a permutation test come by themselves."""
    survival_subgroup: str | None = None
    """A clinical predictor within whose levels the survival curves are drawn again."""
