"""Settings for what a report shows beyond the usual."""

from typing import Literal

from radnest.protocol.section import Settings

Analysis = Literal["fold_means", "odds_ratios", "c_index", "survival", "correlations", "feature_factors"]


class ReportSettings(Settings):
    """These settings add analyses to the report."""

    analyses: tuple[Analysis, ...] = ()
    """Further tables and figures to make. Those of a grid, a stack or a permutation test are always made."""
    survival_subgroup: str | None = None
    """A clinical predictor. The survival curves are drawn again for each of its categories."""
