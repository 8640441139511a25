"""Checks of the paper on brain metastasis velocity."""

import re
from functools import cache

import numpy as np
import pandas as pd

from radnest.lessons.published.checks import (
    Cell,
    CheckSection,
    Row,
    compare,
    compare_interval,
    joined,
    number,
    numbers,
    single,
    whole,
)
from radnest.lessons.published.common import (
    MATRIX_METHOD,
    adds_up,
    auc_interval_cells,
    percentages,
    students_p,
    text_section,
)
from radnest.lessons.published.matrices import METRICS, Matrix, matrix_row, nearest
from radnest.lessons.published.papers import Paper
from radnest.stats.auc import auc
from radnest.stats.concordance import corrected_c_index
from radnest.stats.hosmer_lemeshow import hosmer_lemeshow_p
from radnest.stats.odds import fit_odds_ratios
from radnest.stats.sample_size import auc_error

_GROUPS = ["BMV-L", "BMV-H"]
_COUNT = re.compile(r"\d+ \([\d.]+\)")
_RESAMPLES, _PAPERS_RESAMPLES = 400, 1000
_C_METHOD = (
    "A yes/no predictor's C-index follows from its confusion matrix, and that of the number of metastases "
    "from Table 1, which merges 3 and 4. Their corrected values come from new resamples, with a range for "
    "chance. An interval's width can only be approximated (Hanley and McNeil)."
)
Counts = tuple[tuple[int, int], ...]
"""For each level, the patients without and with the outcome."""


def check(paper: Paper) -> list[CheckSection]:
    factors = _factors(paper.tables[1])
    low, high = map(int, np.median([np.sum(_counts(levels), axis=0) for levels in factors.values()], axis=0))
    matrices = _matrices(paper, low, high)
    method = f"Table 1 has {high} of {low + high} discovery patients at high risk. {MATRIX_METHOD}"
    return [
        _odds(paper, factors, (low, high)),
        _shares(factors, (low, high)),
        CheckSection(
            paper.caption(2),
            method,
            [matrix_row(name, _metrics(paper, name), m) for name, m in matrices.items()],
        ),
        _concordance(paper, matrices, _counts(factors["Number of brain metastases"])),
        text_section(paper, _claims(paper, matrices["Discovery: PE"], factors["Perilesional edema"])),
    ]


def _factors(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    is_level = table["BMV-L"].map(_COUNT.fullmatch).notna()
    names = table["Factor"].mask(is_level).ffill().str.replace(r",.*| \(%\)", "", regex=True)
    return dict(list(table[is_level].groupby(names, sort=False)))


def _counts(levels: pd.DataFrame) -> Counts:
    return tuple((whole(low), whole(high)) for low, high in levels[_GROUPS].to_numpy())


def _patients(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's level and outcome."""
    return np.divmod(np.repeat(np.arange(2 * len(counts)), np.ravel(counts)), 2)


def _ratios(counts: Counts) -> pd.DataFrame:
    level, outcome = _patients(counts)
    return fit_odds_ratios(
        pd.DataFrame({"level": pd.Categorical(level)}), outcome, {"level": "0"}
    ).table.iloc[1:]


def _ratio_cells(printed: str, p: str, found: pd.Series) -> dict[str, Cell]:
    ratio, *ends = numbers(printed)
    return {
        "Odds ratio": compare(ratio, found["ratio"]),
        "95% interval": compare_interval(ends, found["low"], found["high"]),
        "p": compare(number(p), found["p"]),
    }


def _odds(paper: Paper, factors: dict[str, pd.DataFrame], sizes: tuple[int, int]) -> CheckSection:
    rows = []
    for name, levels in factors.items():
        for at, found in _ratios(_counts(levels)).iterrows():
            level = levels.iloc[at]
            cells = _ratio_cells(level["Odds Ratio"], level["P"] or levels["P"].iloc[0], found)
            rows.append(Row(f"{name}: {level['Factor']}", cells))
    for name, low, high, _, p in paper.tables[1].itertuples(index=False, name=None):
        if "±" in name and p:
            cell = compare(number(p), students_p(low, high, sizes)) if "±" in low else Cell(p, "")
            rows.append(Row(name.partition(",")[0], {"p": cell}))
    method = "Logistic regression on the printed counts, against the first level; Student's t for means."
    return CheckSection(paper.caption(1), method, rows)


def _shares(factors: dict[str, pd.DataFrame], sizes: tuple[int, int]) -> CheckSection:
    rows = []
    for name, levels in factors.items():
        columns = {group: (list(levels[group]), size) for group, size in zip(_GROUPS, sizes, strict=True)}
        cells = {group: percentages(*column) for group, column in columns.items()}
        rows.append(Row(name, cells | {"Totals": joined(", ", *(adds_up(*one) for one in columns.values()))}))
    method = f"Most factors add up to {sizes[0]} patients at low risk and {sizes[1]} at high risk."
    return CheckSection("Table 1. Counts and percentages", method, rows)


def _metrics(paper: Paper, model: str) -> dict:
    column = paper.tables[2].set_index("Measure")[model]
    return {key: number(column[label]) for key, label in METRICS.items() if label in column}


def _matrices(paper: Paper, low: int, high: int) -> dict[str, Matrix]:
    """The test set's events are not printed, so they are those that most of its columns point to."""
    models = paper.tables[2].columns[1:]
    tested = whole(paper.text["patients"]) - low - high
    events = [nearest(_metrics(paper, model), tested).events for model in models if model.startswith("Test")]
    samples = {"Discovery": (low + high, high), "Test": (tested, int(np.median(events)))}
    return {model: nearest(_metrics(paper, model), *samples[model.partition(":")[0]]) for model in models}


def _two_levels(matrix: Matrix) -> Counts:
    return (matrix.tn, matrix.fn), (matrix.fp, matrix.tp)


def _concordance(paper: Paper, matrices: dict[str, Matrix], metastases: Counts) -> CheckSection:
    known = {name: _two_levels(matrix) for name, matrix in matrices.items() if name.endswith(("PE", "EP"))}
    known["Discovery: BMs"] = metastases
    table, rows = paper.tables[2].set_index("Measure"), []
    for name, matrix in matrices.items():
        index, corrected = number(table[name]["C-index"]), number(table[name]["Corrected C-index"])
        cells = auc_interval_cells(index, numbers(table[name]["95% CI"]), matrix.events, matrix.others)
        if name in known:
            level, outcome = _patients(known[name])
            error = auc_error(index.value, matrix.events, matrix.others)
            chance, found = (
                2 * error * np.sqrt(1 / _RESAMPLES + 1 / _PAPERS_RESAMPLES),
                _corrected(known[name]),
            )
            cells["C-index, from counts"] = compare(index, auc(outcome, level))
            cells["Corrected"] = compare(corrected, (found - chance, found + chance))
        rows.append(Row(name, cells))
    return CheckSection("Table 2. The C-indexes", _C_METHOD, rows)


@cache
def _corrected(counts: Counts) -> float:
    level, outcome = _patients(counts)
    return corrected_c_index(pd.DataFrame({"level": level}), outcome, _RESAMPLES).corrected


def _claims(paper: Paper, oedema: Matrix, printed: pd.DataFrame) -> list[Row]:
    ratio = compare(number(printed["Odds Ratio"].iloc[1]), _ratios(_two_levels(oedema))["ratio"].iloc[0])
    note = f"Table 2 implies oedema in {oedema.tp} of {oedema.events} and {oedema.fp} of {oedema.others}."
    rows = [Row("Odds ratio of oedema, from Table 2 instead of Table 1's counts", {"Value": ratio}, note)]
    for part, sentence in paper.text["Hosmer-Lemeshow"].items():
        statistic, p = numbers(sentence)
        note = f"{statistic.text} on 8 degrees of freedom."
        rows.append(single(f"{part}: Hosmer-Lemeshow p", p, hosmer_lemeshow_p(statistic.value, 8), note))
    table = paper.tables[2].set_index("Measure")
    for name, claimed in paper.text["corrected C-index"].items():
        tabled, note = (
            number(table[name]["Corrected C-index"]),
            f"Uncorrected in Table 2: {table[name]['C-index']}.",
        )
        rows.append(single(f"{name}, corrected C-index", number(claimed), tabled.value, note))
    return rows
