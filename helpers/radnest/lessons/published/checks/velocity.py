"""Checks of the paper on brain metastasis velocity (BMV), whose outcome is a high velocity.

Table 1 describes the discovery set. Table 2 has a column for each model in each set, and counts single
factors as models too: the number of metastases (BMs), perilesional oedema (PE) and extracranial progression
(EP).
"""

import re
from functools import cache

import numpy as np
import pandas as pd

from radnest.lessons.published.checks.common import (
    MATRIX_METHOD,
    check_auc_interval,
    check_claim,
    check_percentages,
    check_text,
    check_total,
    students_p,
)
from radnest.lessons.published.matrices import (
    METRIC_LABELS,
    ConfusionMatrix,
    PrintedMetrics,
    compare_with_matrix,
    expand_counts,
    nearest_matrix,
)
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import first_count, first_number, read_numbers
from radnest.lessons.published.verdicts import (
    CheckedCell,
    CheckedRow,
    CheckSection,
    compare,
    compare_interval,
    join_cells,
    row_of_one,
)
from radnest.stats.auc import auc
from radnest.stats.concordance import corrected_c_index
from radnest.stats.hosmer_lemeshow import hosmer_lemeshow_p
from radnest.stats.odds import fit_odds_ratios
from radnest.stats.sample_size import auc_error

_LOW = "BMV-L"
_HIGH = "BMV-H"
_COUNT_WITH_PERCENTAGE = re.compile(r"\d+ \([\d.]+\)")
_YES_NO_FACTORS = ("PE", "EP")
_RESAMPLES = 400
_PAPERS_RESAMPLES = 1000
_HOSMER_LEMESHOW_FREEDOM = 8
"""Ten groups, less two."""
_C_INDEX_METHOD = (
    "A yes/no predictor's C-index follows from its confusion matrix, and that of the number of metastases "
    "from Table 1, which merges 3 and 4. Their corrected values come from new resamples, with a range for "
    "chance. An interval's width can only be approximated (Hanley and McNeil)."
)

LevelCounts = tuple[tuple[int, int], ...]
"""For each level of a factor, the patients without and with the outcome."""


def check(paper: Paper) -> list[CheckSection]:
    """Recompute Tables 1 and 2, and the text."""
    factors = _read_factors(paper.tables[1])
    # The sizes of the two groups are not printed, so they are those that most factors add up to.
    sums_by_factor = [np.sum(_counts_of_levels(levels), axis=0) for levels in factors.values()]
    others, events = np.median(sums_by_factor, axis=0).astype(int).tolist()
    matrices = _nearest_matrices(paper, others, events)

    metric_rows = []
    for model, matrix in matrices.items():
        metric_rows.append(compare_with_matrix(model, _printed_metrics(paper, model), matrix))
    method = f"Table 1 has {events} of {others + events} discovery patients at high risk. {MATRIX_METHOD}"
    oedema = _check_oedema(matrices["Discovery: PE"], factors["Perilesional edema"])
    return [
        _check_odds_ratios(paper, factors, others, events),
        _check_counts(factors, others, events),
        CheckSection(paper.caption(2), method, metric_rows),
        _check_c_indexes(paper, matrices, _counts_of_levels(factors["Number of brain metastases"])),
        check_text(paper, [oedema, *_check_claims(paper)]),
    ]


def _read_factors(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Give each factor of Table 1 with the rows of its levels, which lie under the row with its name."""
    is_level = table[_LOW].map(_COUNT_WITH_PERCENTAGE.fullmatch).notna()
    headings = table["Factor"].mask(is_level).ffill()
    names = headings.str.replace(r",.*| \(%\)", "", regex=True)  # Without the unit.
    return dict(list(table[is_level].groupby(names, sort=False)))


def _counts_of_levels(levels: pd.DataFrame) -> LevelCounts:
    counts = []
    for low, high in zip(levels[_LOW], levels[_HIGH], strict=True):
        counts.append((first_count(low), first_count(high)))
    return tuple(counts)


def _counts_of_matrix(matrix: ConfusionMatrix) -> LevelCounts:
    """Give the counts of a yes/no factor, whose two levels are the predicted classes of its matrix."""
    return (matrix.tn, matrix.fn), (matrix.fp, matrix.tp)


def _odds_ratios(counts: LevelCounts) -> pd.DataFrame:
    """Fit the odds ratio of each level against the first. The index is the level's position, from 1."""
    level, y = expand_counts(np.array(counts))
    regression = fit_odds_ratios(pd.DataFrame({"level": pd.Categorical(level)}), y, {"level": "0"})
    return regression.table.iloc[1:]


def _check_odds_ratios(
    paper: Paper, factors: dict[str, pd.DataFrame], others: int, events: int
) -> CheckSection:
    """Recompute the odds ratios of Table 1, and then the p of each mean."""
    rows = []
    for name, levels in factors.items():
        for position, fitted in _odds_ratios(_counts_of_levels(levels)).iterrows():
            level = levels.iloc[position]
            ratio, *ends = read_numbers(level["Odds Ratio"])
            printed_p = level["P"] or levels["P"].iloc[0]  # It may stand beside the reference level.
            cells = {
                "Odds ratio": compare(ratio, fitted["ratio"]),
                "95% interval": compare_interval(ends, fitted["low"], fitted["high"]),
                "p": compare(first_number(printed_p), fitted["p"]),
            }
            rows.append(CheckedRow(f"{name}: {level['Factor']}", cells))

    for row in paper.tables[1].to_dict("records"):
        if "±" not in row["Factor"] or not row["P"]:
            continue
        cell = CheckedCell(row["P"], "")
        if "±" in row[_LOW]:
            cell = compare(first_number(row["P"]), students_p(row[_LOW], row[_HIGH], others, events))
        name, _, _unit = row["Factor"].partition(",")
        rows.append(CheckedRow(name, {"p": cell}))
    method = "Logistic regression on the printed counts, against the first level; Student's t for means."
    return CheckSection(paper.caption(1), method, rows)


def _check_counts(factors: dict[str, pd.DataFrame], others: int, events: int) -> CheckSection:
    """Check each factor's percentages, and that its levels add up to the two groups."""
    rows = []
    for name, levels in factors.items():
        cells = {
            _LOW: check_percentages(levels[_LOW], others),
            _HIGH: check_percentages(levels[_HIGH], events),
            "Totals": join_cells([check_total(levels[_LOW], others), check_total(levels[_HIGH], events)]),
        }
        rows.append(CheckedRow(name, cells))
    method = f"Most factors add up to {others} patients at low risk and {events} at high risk."
    return CheckSection("Table 1. Counts and percentages", method, rows)


def _column_of(paper: Paper, model: str) -> pd.Series:
    """Give a column of Table 2, such as "Test: CR Model", by the names of its measures."""
    return paper.tables[2].set_index("Measure")[model]


def _printed_metrics(paper: Paper, model: str) -> PrintedMetrics:
    column = _column_of(paper, model)
    return {key: first_number(column[label]) for key, label in METRIC_LABELS.items() if label in column}


def _nearest_matrices(paper: Paper, others: int, events: int) -> dict[str, ConfusionMatrix]:
    """Give the nearest matrix to each column of Table 2. `others` and `events` count the discovery set.

    The test set's events are not printed, so they are those that most of its columns point to.
    """
    models = paper.tables[2].columns[1:]
    test_patients = first_count(paper.text["patients"]) - others - events
    implied_events = []
    for model in models:
        if model.startswith("Test"):
            implied_events.append(nearest_matrix(_printed_metrics(paper, model), test_patients).events)
    test_events = int(np.median(implied_events))

    matrices = {}
    for model in models:
        printed = _printed_metrics(paper, model)
        if model.startswith("Test"):
            matrices[model] = nearest_matrix(printed, test_patients, test_events)
        else:
            matrices[model] = nearest_matrix(printed, others + events, events)
    return matrices


def _check_c_indexes(
    paper: Paper, matrices: dict[str, ConfusionMatrix], metastases: LevelCounts
) -> CheckSection:
    """Check each C-index against its interval, and recompute those whose patients' values are known."""
    known_counts = {"Discovery: BMs": metastases}
    for model, matrix in matrices.items():
        if model.endswith(_YES_NO_FACTORS):
            known_counts[model] = _counts_of_matrix(matrix)

    rows = []
    for model, matrix in matrices.items():
        column = _column_of(paper, model)
        c_index = first_number(column["C-index"])
        cells = check_auc_interval(c_index, read_numbers(column["95% CI"]), matrix.events, matrix.others)
        if model in known_counts:
            level, y = expand_counts(np.array(known_counts[model]))
            cells["C-index, from counts"] = compare(c_index, auc(y, level))

            # Two bootstraps differ by chance. The margin is two standard errors of that difference.
            error = auc_error(c_index.value, matrix.events, matrix.others)
            margin = 2 * error * np.sqrt(1 / _RESAMPLES + 1 / _PAPERS_RESAMPLES)
            corrected = _bootstrap_c_index(known_counts[model])
            printed = first_number(column["Corrected C-index"])
            cells["Corrected"] = compare(printed, (corrected - margin, corrected + margin))
        rows.append(CheckedRow(model, cells))
    return CheckSection("Table 2. The C-indexes", _C_INDEX_METHOD, rows)


@cache
def _bootstrap_c_index(counts: LevelCounts) -> float:
    """Give the C-index of a regression on the level's number, corrected for optimism."""
    level, y = expand_counts(np.array(counts))
    return corrected_c_index(pd.DataFrame({"level": level}), y, _RESAMPLES).corrected


def _check_oedema(matrix: ConfusionMatrix, levels: pd.DataFrame) -> CheckedRow:
    """Recompute the odds ratio of oedema from Table 2's matrix, since Table 1's counts do not give it."""
    printed = first_number(levels["Odds Ratio"].iloc[1])
    ratio = _odds_ratios(_counts_of_matrix(matrix))["ratio"].iloc[0]
    return row_of_one(
        "Odds ratio of oedema, from Table 2 instead of Table 1's counts",
        compare(printed, ratio),
        f"Table 2 implies oedema in {matrix.tp} of {matrix.events} and {matrix.fp} of {matrix.others}.",
    )


def _check_claims(paper: Paper) -> list[CheckedRow]:
    """Check the text's tests of calibration, and set its corrected C-indexes beside those of Table 2."""
    rows = []
    for set_name, result in paper.text["Hosmer-Lemeshow"].items():
        statistic, printed_p = read_numbers(result)
        p = hosmer_lemeshow_p(statistic.value, _HOSMER_LEMESHOW_FREEDOM)
        note = f"{statistic.text} on {_HOSMER_LEMESHOW_FREEDOM} degrees of freedom."
        rows.append(row_of_one(f"{set_name}: Hosmer-Lemeshow p", compare(printed_p, p), note))

    for model, claimed in paper.text["corrected C-index"].items():
        column = _column_of(paper, model)
        in_table = first_number(column["Corrected C-index"]).value
        note = f"Uncorrected in Table 2: {column['C-index']}."
        rows.append(check_claim(f"{model}, corrected C-index", claimed, in_table, note))
    return rows
