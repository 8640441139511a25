"""Whether the model merely recognises a large tumour, a long follow-up, a site or a scanner."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import spearmanr

from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.sections.subgroups import whose_predictions
from radnest.report.tables.characteristics import common_levels
from radnest.report.words import capital, estimate, rounded
from radnest.stats.auc import Auc
from radnest.stats.calibration import last_coefficient, log_odds_of
from radnest.stats.intervals import UNKNOWN, Estimate

_TITLE = "Confounding"
_FEWEST = 4 * FEWEST_PATIENTS
_MUCH_WEAKER = 0.25
"""The share of the log odds ratio that must go, on adjusting, before a factor is blamed."""
_WILDEST = 12
"""A log odds ratio beyond this comes from classes that all but separate."""
_METHODS = (
    "For each factor, the outcome was regressed on the model's standardised log-odds with and without the "
    "factor (a measurement as the normal scores of its ranks and their squares, a site or scanner as "
    "indicators). The factors were checked afterwards, and the model was not adjusted for them."
)


def confounding(evidence: Evidence) -> Section:
    factors = {
        "tumour volume": evidence.data.volume,
        "length of follow-up": evidence.fact("follow_up_months"),
        "site": evidence.fact("site"),
        "scanner": evidence.fact("scanner"),
        "slice spacing": evidence.fact("slice_spacing_mm"),
    }
    found = {name: _examined(evidence, column) for name, column in factors.items() if column is not None}
    numbers = pd.DataFrame([{"factor": name, **row} for name, row in found.items() if row])
    unchecked = [name for name in factors if not found.get(name)]
    absent = [f"Not checked, since unknown or the same for nearly everyone: {listing(unchecked)}."]
    absent *= bool(unchecked)
    if numbers.empty:
        return Section(_TITLE, [Paragraph(absent[0])])
    cautions = [caution for _, row in numbers.iterrows() for caution in _cautions(row)]
    if found.get("tumour volume") and "volume" not in evidence.baselines:
        cautions += _outdone_by_volume(found["tumour volume"])
    finding = cautions or [
        f"Allowing for {listing(numbers['factor'])}, one at a time, did not explain the model's result away."
        if (numbers["adjusted_low"] > 1).all()
        else "The model's own link with the outcome is not established, so there is nothing to explain away."
        if not (numbers["crude_low"] > 1).any()
        else "The intervals are too wide to say whether the model tells more than these factors do."
    ]
    note = (
        f"From {whose_predictions(evidence)}, with 95% intervals. The factor's own AUC is above 0.5 if high "
        "values go with the event; either side of 0.5 is a link. The correlation is Spearman's. Odds ratios "
        "are for one standard deviation of the model's log-odds. If one falls towards 1 on allowing for a "
        "factor, the model may be reading that factor. For a site or scanner, see also the subgroups."
    )
    blocks: list[Block] = [
        Paragraph(" ".join(finding + absent)),
        ReportTable(
            "table_confounding", "The model's prediction, allowing for other factors", _shown(numbers), note
        ),
    ]
    checked = f"Checked for {listing(numbers['factor'])}; see {_TITLE}. Name any other confounder."
    return Section(
        _TITLE,
        blocks,
        {"confounding": numbers},
        cautions,
        [Paragraph(_METHODS, lead="Confounding.")],
        dict.fromkeys(["METRICS 19", "CLEAR 36"], Answer("Draft", checked)),
    )


def _examined(evidence: Evidence, column: pd.Series) -> dict[str, float]:
    """Nothing, if too few patients differ in it."""
    is_measured = pd.api.types.is_numeric_dtype(column)
    column = column[np.isfinite(column)] if is_measured else common_levels(column.dropna(), evidence.patients)
    if len(column) < _FEWEST or len(column) - column.value_counts().max() < FEWEST_PATIENTS:
        return {}
    scored = evidence.scored(column.index)
    if not 0 < scored.y.sum() < len(column):
        return {}
    own, correlation, rows = UNKNOWN, np.nan, np.ones(len(column), bool)
    if is_measured:
        own = Auc.of(scored.y, column.to_numpy(float), scored.patients).interval()
        correlation = spearmanr(column, scored.prediction.mean(axis=0)).statistic
        design = np.vander(ndtri((column.rank().to_numpy() - 0.5) / len(column)), min(column.nunique(), 3))
    else:  # A site with only one outcome says nothing about the model within sites.
        rows = pd.Series(scored.y).groupby(column.to_numpy()).transform("nunique").to_numpy() == 2
        design = pd.get_dummies(column[rows]).to_numpy(float)
    estimates = {
        "auc": own,
        "crude": _odds_ratio(scored, np.ones((len(column), 1)), np.ones(len(column), bool)),
        "adjusted": _odds_ratio(scored, design, rows),
    }
    return {
        "n": len(column),
        "correlation": correlation,
        "model_auc": Auc.of(scored.y, scored.prediction, scored.patients, scored.folds).value,
    } | {
        name + ending: value
        for name, found in estimates.items()
        for ending, value in zip(("", "_low", "_high"), found, strict=True)
    }


def _odds_ratio(scored: HeldOutPredictions, design: np.ndarray, rows: np.ndarray) -> Estimate:
    """For one SD of the model's log-odds, given the design, in those rows. A mean over repeats."""
    if not rows.any():
        return UNKNOWN
    repeats = [
        last_coefficient(
            np.column_stack([design, (score / (score.std() or 1))[rows]]),
            scored.y[rows],
            0.0,
            scored.patients[rows],
        )
        for score in log_odds_of(scored.prediction)
    ]
    mean = np.mean(repeats, axis=0)
    widened = mean[0] + scored.inflation * (mean - mean[0])
    return Estimate(*np.exp(widened).tolist()) if np.abs(widened).max() < _WILDEST else UNKNOWN


def _cautions(row: pd.Series) -> list[str]:
    cautions = []
    is_weakened = not np.log(row.adjusted) > (1 - _MUCH_WEAKER) * np.log(row.crude)
    if row.crude_low > 1 and is_weakened:
        after = (
            "could not be told apart from it"
            if pd.isna(row.adjusted)
            else f"fell to {estimate(row, 'adjusted')}"
        )
        cautions.append(
            f"The model's result may {'partly' if row.adjusted_low > 1 else 'largely'} reflect {row.factor}: "
            f"allowing for that, its odds ratio of {rounded(row.crude)} {after}."
        )
    if row.factor != "tumour volume" and (row.auc_low > 0.5 or row.auc_high < 0.5):
        cautions.append(
            f"The outcome depends on the {row.factor}, which alone has an AUC of {estimate(row, 'auc')}."
        )
    return cautions


def _outdone_by_volume(row: dict[str, float]) -> list[str]:
    """For a protocol that fits no volume-only model."""
    if max(row["auc"], 1 - row["auc"]) < row["model_auc"]:
        return []
    return [
        f"The model was no better than tumour volume, whose own AUC was {rounded(row['auc'])} "
        f"({'larger' if row['auc'] > 0.5 else 'smaller'} tumours went with the event)."
    ]


def _shown(numbers: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Factor": capital(row.factor),
            "n": str(row.n),
            "Factor's own AUC": estimate(row, "auc"),
            "Correlation with the model": rounded(row.correlation),
            "Model's odds ratio": estimate(row, "crude"),
            "Allowing for the factor": estimate(row, "adjusted"),
        }
        for _, row in numbers.iterrows()
    )
