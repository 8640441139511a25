"""Checks of the paper on brain invasion in grade II meningioma."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from radnest.lessons.published import invasion_patients
from radnest.lessons.published.checks import (
    Cell,
    CheckSection,
    Row,
    Verdict,
    compare,
    compare_interval,
    number,
    numbers,
    single,
    spread,
)
from radnest.lessons.published.common import MATRIX_METHOD, auc_interval_cells, text_section
from radnest.lessons.published.invasion_patients import groups_of, sizes, variables
from radnest.lessons.published.matrices import METRICS, Matrix, matrix_row, nearest
from radnest.lessons.published.papers import Paper
from radnest.stats.comparisons import chi_squared_test
from radnest.stats.intervals import Z95, exact_interval

_METRICS = {"accuracy": "ACC", "sensitivity": "SEN", "specificity": "SPE", "ppv": "PPV", "npv": "NPV"}
_AUC, _P = "AUC (95% CI)", "p against CSRN"
_INTERVALS = (
    "Exact (Clopper-Pearson) intervals of the nearest confusion matrix. Where a predictive value's interval "
    "does not match, another method is tried: scaling its odds as the exact limits scale those of "
    "sensitivity and specificity."
)
_AUCS = (
    "An interval's width can only be approximated (Hanley and McNeil). DeLong's paired test needs the "
    "patients' scores, so p is recomputed from the printed intervals as an unpaired test. "
    "Where that does not give the printed p, there is no verdict on it."
)


def check(paper: Paper) -> list[CheckSection]:
    tables = [_features(paper), _regression(paper), *_performance(paper)]
    return [*invasion_patients.check(paper), *tables, text_section(paper, _claims(paper))]


def _features(paper: Paper) -> CheckSection:
    table, rows = paper.tables[3], []
    for kind, total in paper.text["weights"].items():
        weights = [number(cell) for cell in table.loc[table["Sort"] == kind, "Weights"]]
        low, high = np.sort(np.abs([weight.span for weight in weights]), axis=1).sum(axis=0)
        rows.append(single(f"{kind} features: sum of absolute weights", number(total), (low, high)))
    for region, count in paper.text["features"].items():
        rows.append(
            single(f"Features of the {region}", number(count), (table["Feature source"] == region).sum())
        )
    method = "The table's totals, beside those in the text. Its p values need the patients' own values."
    return CheckSection(paper.caption(3), method, rows)


def _regression(paper: Paper) -> CheckSection:
    findings, rows = variables(paper.tables[1]), []
    for name, printed in zip(paper.tables[4]["Features"], paper.tables[4]["t/χ²"], strict=True):
        finding = next((one for one in findings if name.startswith(one.name)), None)
        if finding is None:
            rows.append(Row(name, {"t/χ²": Cell(printed, "")}))
        else:
            statistic = chi_squared_test(finding.counts(groups_of(paper.tables[1]))).statistic
            rows.append(Row(name, {"t/χ²": compare(number(printed), statistic)}))
    method = "Chi-squared of each finding alone, from Table 1. Coefficients need the patients' own values."
    return CheckSection(paper.caption(4), method, rows)


def _part(paper: Paper, part: str) -> pd.DataFrame:
    table = paper.tables[5].set_index("Model").filter(like=f"{part}: ")
    return table.rename(columns=lambda column: column.removeprefix(f"{part}: "))


def _performance(paper: Paper) -> list[CheckSection]:
    matrices, intervals, aucs = [], [], []
    for part in ("Training", "Test"):
        others, events = sizes(groups_of(paper.tables[2], part))
        table = _part(paper, part)
        for model, row in table.iterrows():
            name, printed = f"{part}: {model}", {key: number(row[at]) for key, at in _METRICS.items()}
            matrix = nearest(printed, events + others, events)
            matrices.append(matrix_row(name, printed, matrix))
            intervals.append(Row(name, _intervals(row, matrix)))
            auc, *ends = numbers(row[_AUC])
            cells = auc_interval_cells(auc, ends, events, others)
            if numbers(row[_P]):
                cells[_P] = _unpaired(table.loc["CSRN", _AUC], row[_AUC], row[_P])
            aucs.append(Row(name, cells))
    return [
        CheckSection(paper.caption(5), MATRIX_METHOD, matrices),
        CheckSection("Table 5. The intervals", _INTERVALS, intervals),
        CheckSection("Table 5. The AUCs", _AUCS, aucs),
    ]


def _intervals(row: pd.Series, matrix: Matrix) -> dict[str, Cell]:
    found = {
        "sensitivity": exact_interval(matrix.tp, matrix.events),
        "specificity": exact_interval(matrix.tn, matrix.others),
        "ppv": exact_interval(matrix.tp, matrix.tp + matrix.fp),
        "npv": exact_interval(matrix.tn, matrix.tn + matrix.fn),
    }
    ends = {key: numbers(row[_METRICS[key]])[1:] for key in found}
    cells = {key: compare_interval(ends[key], one.low, one.high) for key, one in found.items()}
    for key, below, above in (("ppv", "specificity", "sensitivity"), ("npv", "sensitivity", "specificity")):
        shifts = logit([found[below].low, found[above].high]) - logit(
            [found[below].value, found[above].value]
        )
        scaled = compare_interval(ends[key], *expit(logit(found[key].value) + shifts))
        if cells[key].verdict == Verdict.DIFFERS != scaled.verdict:
            shown = f"{scaled.recomputed} (exact: {cells[key].recomputed})"
            cells[key] = Cell(scaled.printed, shown, Verdict.OTHER_METHOD)
    return {METRICS[key]: cell for key, cell in cells.items()}


def _unpaired(first: str, second: str, printed: str) -> Cell:
    def p(auc: float, low: float, high: float, other: float, other_low: float, other_high: float) -> float:
        return 2 * ndtr(-abs(auc - other) * 2 * Z95 / np.hypot(high - low, other_high - other_low))

    cell = compare(number(printed), spread(p, *numbers(first), *numbers(second)))
    return cell._replace(
        verdict=Verdict.UNCHECKED if cell.verdict == Verdict.DIFFERS else Verdict.OTHER_METHOD
    )


def _claims(paper: Paper) -> list[Row]:
    test, rows = _part(paper, "Test"), []
    for model, printed in paper.text["test specificity"].items():
        note = f"Table 5 gives a sensitivity of {number(test.loc[model, 'SEN']).text}."
        rows.append(
            single(
                f"Test specificity of {model}", number(printed), number(test.loc[model, "SPE"]).value, note
            )
        )
    claimed, tabled = paper.text["training p against TCTbRM"], _part(paper, "Training").loc["TCTbRM", _P]
    name = "Training p of CSRN against TCTbRM, called significant"
    return [*rows, single(name, number(claimed), number(tabled).value, "From Table 5.")]
