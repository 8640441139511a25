"""Odds ratios and survival, laid out for a reader."""

import pandas as pd

from radnest.columns import readable_name
from radnest.report.words import with_interval
from radnest.stats.intervals import Estimate
from radnest.stats.survival import SurvivalComparison


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def figures(value: float) -> str:
    """Three significant digits, but all those before the point."""
    if pd.isna(value):
        return "–"
    return (f"{value:,.0f}" if abs(value) >= 99.95 else f"{value + 0:#.3g}").replace("-", "−")


def ratio_table(ratios: pd.DataFrame, vif: pd.Series | None = None) -> pd.DataFrame:
    """`vif` is one column of `variance_inflation`."""
    first = ~ratios["predictor"].duplicated()
    table = {
        "Predictor": ratios["predictor"].map(readable_name).where(first, ""),
        "Level": ratios["level"].replace("", "per unit"),
        "Events / patients": [f"{row.events} / {row.patients}" for row in ratios.itertuples()],
        "Coefficient": ratios["coefficient"].map(figures).where(ratios["note"] == "", ""),
        "Odds ratio (95% CI)": [
            row.note or _ratio(row.ratio, row.low, row.high) for row in ratios.itertuples()
        ],
        "p": ratios["p"].map(p_value),
    }
    if vif is not None:
        table["VIF"] = ratios["predictor"].map(vif).map(figures).where(first, "")
    return pd.DataFrame(table)


def survival_table(comparisons: dict[str, SurvivalComparison], unit: str = "months") -> pd.DataFrame:
    """Medians and the log-rank test for each named comparison."""
    lines = []
    for name, survival in comparisons.items():
        for number, (group, curve) in enumerate(survival.curves.items()):
            counts, median = f"{curve.events.sum()} / {len(curve.events)}", _median(curve.median)
            lines.append(
                ["" if number else name, group, counts, median, "" if number else p_value(survival.p)]
            )
    return pd.DataFrame(
        lines, columns=["Patients", "Group", "Events / patients", f"Median, {unit} (95% CI)", "Log-rank p"]
    )


def _ratio(value: float, low: float, high: float) -> str:
    """Two decimals, unless they would hide a small effect per unit or a very small ratio."""
    if high - low > 0.1 and low >= 0.01 and high < 1e4:
        return with_interval(value, low, high)
    return f"{value:#.4g} ({low:#.4g} to {high:#.4g})"


def _median(median: Estimate) -> str:
    value, low, high = ("not reached" if pd.isna(one) else f"{one:.1f}" for one in median)
    return value if pd.isna(median.low) else f"{value} ({low} to {high})"
