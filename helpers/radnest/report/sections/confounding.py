"""Whether the model merely recognises a large tumour, a long follow-up, a site or a scanner.

For each such factor, the outcome is regressed on the model's held-out predictions twice: alone, which gives
the crude effect, and with the factor, which gives the adjusted one. An effect is an odds ratio, or its
counterpart.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import spearmanr

from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.common import interval_columns
from radnest.report.sections.kind import ReportParts
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.tables.characteristics import common_levels
from radnest.report.words import capital, estimate, rounded
from radnest.stats.intervals import UNKNOWN, Estimate

_PROSE = Prose(__name__)
_TITLE = "Confounding"
_VOLUME = "tumour volume"
_FEWEST_ROWS = 4 * FEWEST_PATIENTS
_MUCH_WEAKER = 0.25
"""The fraction of the coefficient that must go, on adjusting, before a factor is blamed."""
_CLOSE_CORRELATION = 0.7
"""At this correlation, a factor accounts for half of the variance of the predictions' ranks."""
_LARGEST_LOG_RATIO = 12
"""A log odds ratio or log hazard ratio beyond this comes from classes that all but separate."""
_TERMS_OF_A_PARABOLA = 3


def confounding(evidence: Evidence) -> Section:
    """Write the model's effect with and without each factor, and caution against any that explains it."""
    factors = {
        _VOLUME: evidence.data.volume,
        "length of follow-up": evidence.fact("follow_up_months"),
        "site": evidence.fact("site"),
        "scanner": evidence.fact("scanner"),
        "slice spacing": _without_rounding_errors(evidence.fact("slice_spacing_mm")),
    }
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    if not parts.is_confounded_by_follow_up:
        del factors["length of follow-up"]
    checked = {}
    unchecked = []
    for name, column in factors.items():
        result = _examine_factor(evidence, column)
        if result is None:
            unchecked.append("hospital" if name == "site" else name)  # A tumour has a site too.
        else:
            checked[name] = {"factor": name, **result}
    if not checked:
        return Section(_TITLE, [Paragraph(_PROSE.write("not_checked", factors=unchecked))])
    numbers = pd.DataFrame(list(checked.values()))

    cautions = []
    for _, row in numbers.iterrows():
        cautions += _cautions_about(row, kind)
    if _VOLUME in checked and "volume" not in evidence.baselines:
        cautions += _compare_with_volume(checked[_VOLUME], kind)

    summary = _describe_absence_of_cautions(numbers, parts)
    if cautions:
        summary = " ".join(cautions)
    title = "The model's prediction, allowing for other factors"
    blocks: list[Block] = [
        ReportTable(
            "table_confounding",
            title,
            _lay_out(numbers, kind),
            _PROSE.write("note", evidence=evidence, parts=parts),
        ),
    ]
    if unchecked:
        blocks.append(Paragraph(_PROSE.write("not_checked", factors=unchecked)))
    answer = Answer(
        "Draft", f"Supplement: {_TITLE}. It covers {listing(checked)}; name any other confounder."
    )
    return Section(
        _TITLE,
        blocks,
        numbers={"confounding": numbers},
        cautions=cautions,
        summary=summary,
        methods=[Paragraph(_PROSE.write("methods", scale=evidence.link.scale), lead="Confounding.")],
        answers={"METRICS 19": answer, "CLEAR 36": answer},
    )


def _without_rounding_errors(millimetres: pd.Series | None) -> pd.Series | None:
    if millimetres is None:
        return None
    return millimetres.round(2)


def _examine_factor(evidence: Evidence, column: pd.Series | None) -> dict | None:
    """Give a row of numbers/confounding.csv, or None if the factor is unknown or too few differ in it."""
    if column is None:
        return None
    column = column.loc[evidence.ids_in("development")]
    is_measurement = pd.api.types.is_numeric_dtype(column)
    if is_measurement:
        column = column[np.isfinite(column)]
    else:
        column = common_levels(column.dropna(), evidence.patients)
    row_count = len(column)
    if row_count < _FEWEST_ROWS:
        return None
    unlike_the_commonest = row_count - column.value_counts().max()
    if unlike_the_commonest < FEWEST_PATIENTS:
        return None
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    held_out = evidence.held_out(column.index)
    upper_side = kind.divided_in_two(held_out.y)[0]
    if not 0 < upper_side.sum() < row_count:
        return None

    every_row = np.ones(row_count, bool)
    crude = _effect_of_the_model(parts, held_out, np.ones((row_count, 1)), every_row)
    if is_measurement:
        own_measure = parts.measure_of_a_factor(held_out.y, column.to_numpy(float), held_out.patients)
        correlation = spearmanr(column, held_out.prediction.mean(axis=0)).statistic
        adjusted = _effect_of_the_model(parts, held_out, _parabola_of_normal_scores(column), every_row)
    else:
        own_measure = UNKNOWN
        correlation = np.nan
        # A site with only one outcome says nothing about the model within sites.
        outcomes_at_site = pd.Series(upper_side).groupby(column.to_numpy()).transform("nunique")
        has_both = outcomes_at_site.to_numpy() == 2
        indicators = pd.get_dummies(column[has_both]).to_numpy(float)
        adjusted = _effect_of_the_model(parts, held_out, indicators, has_both)

    of_the_model = np.mean([kind.main_measure(held_out.y, repeat) for repeat in held_out.prediction])
    result = {"n": row_count, "correlation": correlation, f"model_{kind.measure}": of_the_model}
    result.update(interval_columns(kind.measure, own_measure))
    result.update(interval_columns("crude", crude))
    result.update(interval_columns("adjusted", adjusted))
    return result


def _parabola_of_normal_scores(measurement: pd.Series) -> np.ndarray:
    """Give the columns z², z and 1, where z = Φ⁻¹((rank − ½) / n). With only two values, z² is left out."""
    normal_scores = ndtri((measurement.rank().to_numpy() - 0.5) / len(measurement))
    return np.vander(normal_scores, min(measurement.nunique(), _TERMS_OF_A_PARABOLA))


def _effect_of_the_model(
    parts: ReportParts, held_out: HeldOutPredictions, covariates: np.ndarray, is_used: np.ndarray
) -> Estimate:
    """Give the effect of one SD of the model's linear predictor, allowing for the covariates.

    `covariates` has only the rows that `is_used` marks, and must span an intercept. The coefficient and its
    interval are averaged over the repeats, and the interval is widened as every nested interval is.
    """
    if not is_used.any():
        return UNKNOWN
    by_repeat = []
    for predictor in parts.linear_predictor(held_out.prediction):
        sd = predictor.std() or 1  # A model may give everyone the same prediction.
        design = np.column_stack([covariates, (predictor / sd)[is_used]])
        by_repeat.append(parts.last_coefficient(design, held_out.y[is_used], held_out.patients[is_used]))
    value_low_high = np.mean(by_repeat, axis=0)
    value = value_low_high[0]
    widened = value + held_out.inflation * (value_low_high - value)
    if not parts.effect_is_a_ratio:
        return Estimate(*widened.tolist())
    if np.abs(widened).max() < _LARGEST_LOG_RATIO:
        return Estimate(*np.exp(widened).tolist())
    return UNKNOWN


def _as_coefficient(effect: Any, parts: ReportParts) -> Any:
    """Give one effect or several on the scale where 0 means none."""
    return np.log(effect) if parts.effect_is_a_ratio else effect


def _cautions_about(row: pd.Series, kind: OutcomeKind) -> list[str]:
    """Caution if the factor takes much of the model's effect away, or predicts the outcome by itself."""
    parts = REPORT_PARTS[kind.name]
    effects = _as_coefficient(row[["crude", "crude_low", "adjusted", "adjusted_low"]].astype(float), parts)
    cautions = []
    # An adjusted effect that could not be estimated does not hold up either.
    holds_up = effects["adjusted"] > (1 - _MUCH_WEAKER) * effects["crude"]
    if effects["crude_low"] > 0 and not holds_up:
        words = {
            "parts": parts,
            "has_estimate": pd.notna(row["adjusted"]),
            "partly": effects["adjusted_low"] > 0,
        }
        cautions.append(_PROSE.write("weakened", row=row, **words))
    if abs(row["correlation"]) >= _CLOSE_CORRELATION:
        cautions.append(_PROSE.write("tracks", row=row))
    predicts_the_outcome = (
        row[f"{kind.measure}_low"] > kind.chance or row[f"{kind.measure}_high"] < kind.chance
    )
    if predicts_the_outcome and row["factor"] != _VOLUME:
        cautions.append(_PROSE.write("outcome_depends_on", row=row, kind=kind))
    return cautions


def _compare_with_volume(volume: dict, kind: OutcomeKind) -> list[str]:
    """Caution if the volume ranks patients as well as the model. This stands in for a volume-only model."""
    own = volume[kind.measure]
    in_better_direction = kind.chance + abs(own - kind.chance)
    if in_better_direction < volume[f"model_{kind.measure}"]:
        return []
    return [_PROSE.write("no_better_than_volume", kind=kind, own=own, larger=own > kind.chance)]


def _describe_absence_of_cautions(numbers: pd.DataFrame, parts: ReportParts) -> str:
    """Say whether the model passed the checks, or they could show nothing."""
    if (_as_coefficient(numbers["adjusted_low"], parts) > 0).all():
        return _PROSE.write("not_explained_away", factors=list(numbers["factor"]))
    if (_as_coefficient(numbers["crude_low"], parts) > 0).any():
        return _PROSE.write("intervals_too_wide", factors=list(numbers["factor"]))
    return _PROSE.write("nothing_to_explain", factors=list(numbers["factor"]))


def _lay_out(numbers: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    lines = []
    for _, row in numbers.iterrows():
        line = {
            "Factor": capital(row["factor"]),
            "n": str(row["n"]),
            f"Factor's own {kind.measure_name}": estimate(row, kind.measure),
            "Correlation with the model": rounded(row["correlation"]),
            f"Model's {REPORT_PARTS[kind.name].effect_name}": estimate(row, "crude"),
            "Allowing for the factor": estimate(row, "adjusted"),
        }
        lines.append(line)
    return pd.DataFrame(lines)
