"""Checks of the paper on skull-base meningioma response to CyberKnife radiosurgery."""

import numpy as np

from radnest.lessons.published.checks import Cell, CheckSection, Row, compare, number, spread, whole
from radnest.lessons.published.common import adds_up, percentages, text_section
from radnest.lessons.published.papers import Paper
from radnest.stats.classification import confusion_metrics


def check(paper: Paper) -> list[CheckSection]:
    total = whole(paper.text["patients"])
    counted = [row for row in paper.tables[1].itertuples(index=False, name=None) if "%" in row[2]]
    classes = [cell for _, level, cell in counted if level]
    rows = [Row(level or name, {"Value": percentages([cell], total)}) for name, level, cell in counted]
    rows.append(Row("Response classes, added up", {"Value": adds_up(classes, total)}))
    patients = CheckSection(paper.caption(1), "Shares and totals from the counts.", rows)
    return [patients, _performance(paper, whole(classes[0]), total), text_section(paper, [])]


def _performance(paper: Paper, events: int, patients: int) -> CheckSection:
    def pooled(recall: float, precision: float) -> dict[str, np.ndarray]:
        tp = recall * events
        fp = tp / precision - tp
        return confusion_metrics(np.array([patients - events - fp, fp, events - tp, tp]))

    rows = []
    for row in paper.tables[2].to_dict("records"):
        recall, precision = number(row["Recall: mean"]), number(row["Precision: mean"])
        implied = pooled(recall.value, precision.value)
        cells = {
            "F1": compare(
                number(row["F1-score: mean"]), spread(lambda *two: pooled(*two)["f1"], recall, precision)
            ),
            "Accuracy, if pooled": Cell(row["Accuracy: mean"], f"{implied['accuracy']:.2f}"),
            "Specificity, if pooled": Cell("", f"{implied['specificity']:.2f}"),
        }
        rows.append(Row(row["Model"], cells))
    method = (
        "The table gives means over folds, which no single confusion matrix need fit. F1 is recomputed from "
        f"recall and precision. The other two columns show what these would imply for {events} responders "
        f"among {patients} patients, and carry no verdict."
    )
    return CheckSection(paper.caption(2), method, rows)
