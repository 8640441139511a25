"""A logistic regression's odds ratios, which exist only for a yes/no outcome."""

import pandas as pd

from radnest.columns import readable_category, readable_name
from radnest.report.words import three_decimal_p, three_digits, with_interval

# Beyond these limits, two decimals would hide a small effect per unit or a very small ratio, or be too long.
_NARROWEST_INTERVAL = 0.1
_LOWEST_RATIO = 0.01
_HIGHEST_RATIO = 10_000


def ratio_table(ratios: pd.DataFrame, vif: pd.Series | None = None, unit: str = "patient") -> pd.DataFrame:
    """Lay out a table of odds ratios from `stats.odds`, with a row for each level of each predictor.

    `vif` gives each predictor's variance inflation factor. A row with a note, such as "reference", shows that
    in place of its ratio. `unit` is the word for what was counted.
    """
    is_first_level = ~ratios["predictor"].duplicated()
    has_ratio = ratios["note"] == ""
    table = {
        "Predictor": ratios["predictor"].map(readable_name).where(is_first_level, ""),
        "Level": ratios["level"].replace("", "per unit").map(readable_category),
        f"Events / {unit}s": [f"{row.events} / {row.patients}" for row in ratios.itertuples()],
        "Coefficient": ratios["coefficient"].map(three_digits).where(has_ratio, ""),
        "Odds ratio (95% CI)": [_describe_ratio(row) for _, row in ratios.iterrows()],
        "p": ratios["p"].map(three_decimal_p),
    }
    if vif is not None:
        table["VIF"] = ratios["predictor"].map(vif).map(three_digits).where(is_first_level, "")
    return pd.DataFrame(table)


def _describe_ratio(row: pd.Series) -> str:
    """Write a ratio and its interval with two decimals where those do, or else with four digits."""
    if row["note"]:
        return row["note"]
    ratio, low, high = row[["ratio", "low", "high"]]
    if high - low > _NARROWEST_INTERVAL and low >= _LOWEST_RATIO and high < _HIGHEST_RATIO:
        return with_interval(ratio, low, high)
    return f"{ratio:#.4g} ({low:#.4g} to {high:#.4g})"
