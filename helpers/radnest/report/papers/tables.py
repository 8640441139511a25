"""Group comparisons, ratios and survival, laid out for a reader."""

from typing import Any

import pandas as pd

from radnest.names import readable
from radnest.report.words import with_interval
from radnest.stats.intervals import Estimate
from radnest.stats.survival import Survival


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def figures(value: float) -> str:
    """Three significant digits, but all those before the point."""
    if pd.isna(value):
        return "–"
    return (f"{value:,.0f}" if abs(value) >= 99.95 else f"{value + 0:#.3g}").replace("-", "−")


def characteristics_table(compared: pd.DataFrame) -> pd.DataFrame:
    """Table 1, from `compare_groups`."""
    sizes = compared.drop_duplicates("group")
    groups = [f"{row.group} (n = {row.patients + row.missing})" for row in sizes.itertuples()]
    lines = []
    for name, rows in compared.groupby("variable", sort=False):
        first, label = rows.iloc[0], readable(name)
        if not first["level"]:
            label += ", mean ± SD" if first["normal"] else ", median (quartiles)"
        for number, (level, cells) in enumerate(rows.groupby("level", sort=False)):
            start, end = ("", ["", ""]) if number else (label, [p_value(first["p"]), first["test"]])
            lines.append([start, level, *map(_summary, cells.to_dict("records")), *end])
        if rows["missing"].any():
            lines.append(["", "(missing)", *map(str, rows["missing"].iloc[: len(groups)]), "", ""])
    return pd.DataFrame(lines, columns=["Characteristic", "Level", *groups, "p", "Test"])


def ratio_table(ratios: pd.DataFrame, name: str = "Odds ratio", vif: pd.Series | None = None) -> pd.DataFrame:
    """Odds or hazard ratios. `vif` is one column of `variance_inflation`."""
    first = ~ratios["predictor"].duplicated()
    table = {
        "Predictor": ratios["predictor"].map(readable).where(first, ""),
        "Level": ratios["level"].replace("", "per unit"),
        "Events / patients": [f"{row.events} / {row.patients}" for row in ratios.itertuples()],
        "Coefficient": ratios["coefficient"].map(figures).where(ratios["note"] == "", ""),
        f"{name} (95% CI)": [row.note or _ratio(row.ratio, row.low, row.high) for row in ratios.itertuples()],
        "p": ratios["p"].map(p_value),
    }
    if vif is not None:
        table["VIF"] = ratios["predictor"].map(vif).map(figures).where(first, "")
    return pd.DataFrame(table)


def survival_table(comparisons: dict[str, Survival], unit: str = "months") -> pd.DataFrame:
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


def _summary(cell: dict[str, Any]) -> str:
    if not cell["patients"]:
        return "–"
    if cell["level"]:
        return f"{cell['count']:.0f} ({cell['count'] / cell['patients']:.1%})"
    if cell["normal"]:
        return f"{figures(cell['mean'])} ± {figures(cell['sd'])}"
    return f"{figures(cell['median'])} ({figures(cell['q1'])} to {figures(cell['q3'])})"


def _ratio(value: float, low: float, high: float) -> str:
    """Two decimals, unless they would hide a small effect per unit or a very small ratio."""
    if high - low > 0.1 and low >= 0.01 and high < 1e4:
        return with_interval(value, low, high)
    return f"{value:#.4g} ({low:#.4g} to {high:#.4g})"


def _median(median: Estimate) -> str:
    value, low, high = ("not reached" if pd.isna(one) else f"{one:.1f}" for one in median)
    return value if pd.isna(median.low) else f"{value} ({low} to {high})"
