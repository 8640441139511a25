"""Checks of the paper on skull-base meningioma response to CyberKnife radiosurgery."""

import numpy as np

from radnest.lessons.published.checks.common import check_percentage, check_text, check_total
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import first_count, first_number, span_over_rounding
from radnest.lessons.published.verdicts import CheckedCell, CheckedRow, CheckSection, compare, row_of_one
from radnest.stats.classification import confusion_metrics


def check(paper: Paper) -> list[CheckSection]:
    """Recompute Tables 1 and 2, and the text."""
    patients = first_count(paper.text["patients"])
    rows = []
    response_classes = []
    for characteristic, level, cell in paper.tables[1].itertuples(index=False):
        if "%" not in cell:
            continue
        rows.append(row_of_one(level or characteristic, check_percentage(cell, patients)))
        if level:  # Only the response has levels, and the responders come first.
            response_classes.append(cell)
    rows.append(row_of_one("Response classes, added up", check_total(response_classes, patients)))
    responders = first_count(response_classes[0])
    return [
        CheckSection(paper.caption(1), "Percentages and totals from the counts.", rows),
        _check_performance(paper, patients, responders),
        check_text(paper),
    ]


def _check_performance(paper: Paper, patients: int, responders: int) -> CheckSection:
    """Check Table 2, as if its mean recall and precision were those of all patients pooled."""

    def pooled_metrics(recall: float, precision: float) -> dict[str, np.ndarray]:
        tp = recall * responders
        fp = tp / precision - tp
        fn = responders - tp
        tn = patients - responders - fp
        return confusion_metrics(np.array([tn, fp, fn, tp]))

    def pooled_f1(recall: float, precision: float) -> np.ndarray:
        return pooled_metrics(recall, precision)["f1"]

    rows = []
    for row in paper.tables[2].to_dict("records"):
        recall = first_number(row["Recall: mean"])
        precision = first_number(row["Precision: mean"])
        f1 = span_over_rounding(pooled_f1, recall, precision)
        implied = pooled_metrics(recall.value, precision.value)
        cells = {
            "F1": compare(first_number(row["F1-score: mean"]), f1),
            "Accuracy, if pooled": CheckedCell(row["Accuracy: mean"], f"{implied['accuracy']:.2f}"),
            "Specificity, if pooled": CheckedCell("", f"{implied['specificity']:.2f}"),
        }
        rows.append(CheckedRow(row["Model"], cells))
    method = (
        "The table gives means over folds, which no single confusion matrix need fit. F1 is recomputed from "
        f"recall and precision. The other two columns show what these would imply for {responders} "
        f"responders among {patients} patients, and carry no verdict."
    )
    return CheckSection(paper.caption(2), method, rows)
