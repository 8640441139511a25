"""Checks of the paper on brain invasion in grade II meningioma. Tables 1 and 2 are in `invasion_patients`."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from radnest.lessons.published.checks.common import MATRIX_METHOD, check_auc_interval, check_claim, check_text
from radnest.lessons.published.checks.invasion_patients import (
    SETS,
    check_patient_tables,
    group_columns,
    group_sizes,
    read_characteristics,
)
from radnest.lessons.published.matrices import ConfusionMatrix, compare_with_matrix, nearest_matrix
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import first_number, read_numbers, span_over_rounding
from radnest.lessons.published.verdicts import (
    CheckedCell,
    CheckedRow,
    CheckSection,
    Verdict,
    compare,
    compare_interval,
)
from radnest.stats.comparisons import chi_squared_test
from radnest.stats.intervals import Z95, Estimate, exact_interval

_METRIC_COLUMNS = {"accuracy": "ACC", "sensitivity": "SEN", "specificity": "SPE", "ppv": "PPV", "npv": "NPV"}
_AUC_COLUMN = "AUC (95% CI)"
_P_COLUMN = "p against CSRN"
_STATISTIC_COLUMN = "t/χ²"
_COMBINED_MODEL = "CSRN"
_INTERVAL_METHOD = (
    "Exact (Clopper-Pearson) intervals of the nearest confusion matrix. Where a predictive value's interval "
    "does not match, another method is tried: scaling its odds as the exact limits scale those of "
    "sensitivity and specificity."
)
_AUC_METHOD = (
    "An interval's width can only be approximated (Hanley and McNeil). DeLong's paired test needs the "
    "patients' scores, so p is recomputed from the printed intervals as an unpaired test. "
    "Where that does not give the printed p, there is no verdict on it."
)


def check(paper: Paper) -> list[CheckSection]:
    """Recompute Tables 1 to 5, and the text."""
    return [
        *check_patient_tables(paper),
        _check_features(paper),
        _check_regression(paper),
        *_check_performance(paper),
        check_text(paper, _check_claims(paper)),
    ]


def _check_features(paper: Paper) -> CheckSection:
    """Add up Table 3's weights by the kind of feature, and count its features by region."""
    table = paper.tables[3]
    rows = []
    for kind, printed_sum in paper.text["weights"].items():
        weights = table.loc[table["Sort"] == kind, "Weights"]
        absolute_spans = np.abs([first_number(weight).span for weight in weights])
        lowest_sum = absolute_spans.min(axis=1).sum()
        highest_sum = absolute_spans.max(axis=1).sum()
        name = f"{kind} features: sum of absolute weights"
        rows.append(check_claim(name, printed_sum, (lowest_sum, highest_sum)))
    for region, printed_count in paper.text["features"].items():
        count = (table["Feature source"] == region).sum()
        rows.append(check_claim(f"Features of the {region}", printed_count, count))
    method = "The table's totals, beside those in the text. Its p values need the patients' own values."
    return CheckSection(paper.caption(3), method, rows)


def _check_regression(paper: Paper) -> CheckSection:
    """Recompute the statistic of each term of Table 4 whose counts Table 1 prints."""
    characteristics = read_characteristics(paper.tables[1])
    groups = group_columns(paper.tables[1])
    rows = []
    for term in paper.tables[4].to_dict("records"):
        name = term["Features"]
        cell = CheckedCell(term[_STATISTIC_COLUMN], "")
        for characteristic in characteristics:
            if name.startswith(characteristic.name):
                statistic = chi_squared_test(characteristic.counts(groups)).statistic
                cell = compare(first_number(term[_STATISTIC_COLUMN]), statistic)
                break
        rows.append(CheckedRow(name, {_STATISTIC_COLUMN: cell}))
    method = "Chi-squared of each finding alone, from Table 1. Coefficients need the patients' own values."
    return CheckSection(paper.caption(4), method, rows)


def _performance_in(paper: Paper, set_name: str) -> pd.DataFrame:
    """Give the half of Table 5 that belongs to "Training" or to "Test", with a row for each model."""
    prefix = f"{set_name}: "
    table = paper.tables[5].set_index("Model").filter(like=prefix)
    return table.rename(columns=lambda column: column.removeprefix(prefix))


def _check_performance(paper: Paper) -> list[CheckSection]:
    """Check Table 5 in three sections: its metrics, their intervals, and its AUCs."""
    metric_rows = []
    interval_rows = []
    auc_rows = []
    for set_name in SETS:
        others, events = group_sizes(group_columns(paper.tables[2], set_name))
        table = _performance_in(paper, set_name)
        for model, row in table.iterrows():
            name = f"{set_name}: {model}"
            printed = {key: first_number(row[column]) for key, column in _METRIC_COLUMNS.items()}
            matrix = nearest_matrix(printed, events + others, events)
            metric_rows.append(compare_with_matrix(name, printed, matrix))
            interval_rows.append(CheckedRow(name, _check_intervals(row, matrix)))

            auc, *ends = read_numbers(row[_AUC_COLUMN])
            cells = check_auc_interval(auc, ends, events, others)
            if model != _COMBINED_MODEL:
                combined_auc = table.loc[_COMBINED_MODEL, _AUC_COLUMN]
                cells[_P_COLUMN] = _check_as_unpaired(row[_P_COLUMN], combined_auc, row[_AUC_COLUMN])
            auc_rows.append(CheckedRow(name, cells))
    return [
        CheckSection(paper.caption(5), MATRIX_METHOD, metric_rows),
        CheckSection("Table 5. The intervals", _INTERVAL_METHOD, interval_rows),
        CheckSection("Table 5. The AUCs", _AUC_METHOD, auc_rows),
    ]


def _check_intervals(row: pd.Series, matrix: ConfusionMatrix) -> dict[str, CheckedCell]:
    """Set the four printed intervals of a row beside those of its confusion matrix."""
    sensitivity = exact_interval(matrix.tp, matrix.events)
    specificity = exact_interval(matrix.tn, matrix.others)
    ppv = exact_interval(matrix.tp, matrix.tp + matrix.fp)
    npv = exact_interval(matrix.tn, matrix.tn + matrix.fn)
    return {
        "Sensitivity": _compare_ends(row["SEN"], sensitivity.low, sensitivity.high),
        "Specificity": _compare_ends(row["SPE"], specificity.low, specificity.high),
        "PPV": _check_predictive_interval(row["PPV"], ppv, low_from=specificity, high_from=sensitivity),
        "NPV": _check_predictive_interval(row["NPV"], npv, low_from=sensitivity, high_from=specificity),
    }


def _compare_ends(cell: str, low: float, high: float) -> CheckedCell:
    """Check the interval in a cell such as ``0.788 (0.653–0.889)``."""
    _, *ends = read_numbers(cell)
    return compare_interval(ends, low, high)


def _check_predictive_interval(
    cell: str, exact: Estimate, low_from: Estimate, high_from: Estimate
) -> CheckedCell:
    """Check a predictive value's interval as an exact one and, if that differs, as a scaled one.

    In a scaled interval, the lower end lies as far below the value, in log-odds, as that of `low_from` does.
    The upper end follows `high_from` in the same way.
    """
    as_exact = _compare_ends(cell, exact.low, exact.high)
    if as_exact.verdict != Verdict.DIFFERS:
        return as_exact

    shift_down = logit(low_from.low) - logit(low_from.value)
    shift_up = logit(high_from.high) - logit(high_from.value)
    log_odds = logit(exact.value)
    as_scaled = _compare_ends(cell, expit(log_odds + shift_down), expit(log_odds + shift_up))
    if as_scaled.verdict == Verdict.DIFFERS:
        return as_exact
    both = f"{as_scaled.recomputed} (exact: {as_exact.recomputed})"
    return CheckedCell(as_scaled.printed, both, Verdict.OTHER_METHOD)


def _check_as_unpaired(printed_p: str, first: str, second: str) -> CheckedCell:
    """Recompute p between two cells of AUC and interval, as if they came from different patients.

    The paper names a paired test, so agreeing means another method, and differing means nothing.
    """

    def p(auc: float, low: float, high: float, other: float, other_low: float, other_high: float) -> float:
        # An interval is 2 × Z95 standard errors wide.
        z = abs(auc - other) * 2 * Z95 / np.hypot(high - low, other_high - other_low)
        return 2 * ndtr(-z)

    cell = compare(
        first_number(printed_p), span_over_rounding(p, *read_numbers(first), *read_numbers(second))
    )
    if cell.verdict == Verdict.DIFFERS:
        return cell._replace(verdict=Verdict.UNCHECKED)
    return cell._replace(verdict=Verdict.OTHER_METHOD)


def _check_claims(paper: Paper) -> list[CheckedRow]:
    """Set the specificities and the p that the text quotes beside Table 5."""
    test = _performance_in(paper, "Test")
    rows = []
    for model, claimed in paper.text["test specificity"].items():
        specificity = first_number(test.loc[model, "SPE"])
        sensitivity = first_number(test.loc[model, "SEN"])
        note = f"Table 5 gives a sensitivity of {sensitivity.text}."
        rows.append(check_claim(f"Test specificity of {model}", claimed, specificity.value, note))

    p = first_number(_performance_in(paper, "Training").loc["TCTbRM", _P_COLUMN])
    name = "Training p of CSRN against TCTbRM, called significant"
    rows.append(check_claim(name, paper.text["training p against TCTbRM"], p.value, "From Table 5."))
    return rows
