"""How well the models did: Table 2, and the figures that a reviewer asks for."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.probabilities import (
    Pairs,
    calibration_figure,
    calibration_groups,
    confusion_counts,
    confusion_figure,
    decision_figure,
)
from radnest.report.tables.main_paper import one_model, table_2
from radnest.report.words import BASELINE_NAMES, SPLIT_NAMES, rounded
from radnest.stats.decision_curve import THRESHOLDS, net_benefit, net_benefit_of_all

Panels = Mapping[str, tuple[np.ndarray, Mapping[str, np.ndarray]]]
ROC_ADVICE = (
    "The further a curve bows towards the top left, the better the model tells the two outcomes apart. "
    "The legend gives the area under it (AUC) with its 95% interval."
)


def performance(evidence: Evidence) -> Section:
    table, threshold = evidence.table("performance"), evidence.model.predictor.link.threshold
    own = table[table["classifier"] == "delivered"]
    by_split = {
        SPLIT_NAMES[str(split)]: rows for split, rows in evidence.table("predictions").groupby("split")
    }
    scored = {name: evidence.scored(pd.Index(rows["id"])) for name, rows in by_split.items()}
    pictures, numbers = probability_pictures(
        by_split,
        _panels(evidence),
        {name: (one.y, one.prediction >= one.threshold) for name, one in scored.items()},
        evidence.model.card.outcome_kind.labels,
        evidence.synthetic,
        " In nested cross-validation they are the mean over repeats."
        * (evidence.protocol.validation.repeats > 1),
    )
    blocks: list[Block] = [
        Paragraph(evidence.model.card.description, lead="The delivered model."),
        ReportTable(
            "table2_delivered",
            "Performance of the delivered model",
            one_model(own),
            f"Estimates with 95% intervals. The frozen model predicts “{evidence.event}” from a probability "
            f"of {rounded(threshold)}; in nested cross-validation each outer fold found its own threshold.",
            "2",
        ),
        *saved_picture(
            evidence,
            "roc",
            "ROC curves of the delivered model",
            f"{ROC_ADVICE} The nested curve is the mean of the outer folds' curves.",
        ),
        *pictures,
    ]
    if len(table) > len(own):
        blocks += _all_models(evidence, table)
    numbers["threshold"] = pd.DataFrame({"threshold": [threshold]})
    return Section("Performance", blocks, numbers)


def saved_picture(evidence: Evidence, name: str, title: str, caption: str) -> list[Block]:
    """A figure that an earlier step drew, if it did."""
    png = evidence.figure(name)
    return [Picture(name, title, caption, png)] if png else []


def probability_pictures(
    predictions: Mapping[str, pd.DataFrame],
    panels: Panels,
    calls: Pairs,
    labels: tuple[str, ...],
    synthetic: bool,
    about_counts: str = "",
) -> tuple[list[Block], dict[str, pd.DataFrame]]:
    """Calibration, decision curve and confusion matrix for each set of patients, and the numbers drawn."""
    pairs = {
        name: (rows["outcome"].to_numpy(), rows["probability"].to_numpy())
        for name, rows in predictions.items()
    }
    pictures: list[Block] = [
        Picture.of(
            "calibration",
            "Calibration",
            f"Patients are grouped by their predicted probability of “{labels[1]}”. Probabilities can be "
            "taken at their word if the points lie near the diagonal; below it they are too high. The lower "
            "panel shows how the probabilities are spread.",
            calibration_figure(pairs),
            synthetic,
        ),
        Picture.of(
            "decision_curve",
            "Decision curves",
            f"Net benefit is the share of patients rightly called “{labels[1]}”, less the false calls "
            "weighted by the odds at the threshold. A model helps only at thresholds where its curve lies "
            "above those of acting for everyone and for nobody. Small differences may be chance.",
            decision_figure(panels),
            synthetic,
        ),
        Picture.of(
            "confusion",
            "Predicted against observed outcomes",
            "Counts, with the share of each row. Right calls lie from top left to bottom "
            f"right.{about_counts}",
            confusion_figure(calls, labels),
            synthetic,
        ),
    ]
    groups = [calibration_groups(*pair).assign(patients=name) for name, pair in pairs.items()]
    cells = [
        pd.DataFrame(
            {
                "outcome": [0, 0, 1, 1],
                "predicted": [0, 1, 0, 1],
                "n": confusion_counts(*pair).ravel(),
                "patients": name,
            }
        )
        for name, pair in calls.items()
    ]
    numbers = {"calibration": groups, "confusion": cells, "decision_curve": _net_benefits(panels)}
    return pictures, {name: pd.concat(parts, ignore_index=True) for name, parts in numbers.items()}


def _net_benefits(panels: Panels) -> list[pd.DataFrame]:
    return [
        pd.DataFrame(
            {"threshold": THRESHOLDS, "Act for everyone": net_benefit_of_all(y)}
            | {model: net_benefit(y, probability) for model, probability in models.items()}
        ).assign(patients=name)
        for name, (y, models) in panels.items()
    ]


def _panels(evidence: Evidence) -> Panels:
    models = {"delivered": "Delivered model"} | {
        name: words for name, words in BASELINE_NAMES.items() if name in evidence.baselines
    }
    sides = {"nested": evidence.side("development"), "test": evidence.side("test")}
    return {
        SPLIT_NAMES[split]: (
            evidence.data.subset(ids).y,
            {words: evidence.scored(ids, name).prediction for name, words in models.items()},
        )
        for split, ids in sides.items()
        if len(ids)
    }


def _all_models(evidence: Evidence, table: pd.DataFrame) -> list[Block]:
    return [
        ReportTable(
            "table2",
            "Performance of every model",
            table_2(table),
            "Estimates with 95% intervals. MCC is the Matthews correlation. The best of many rows is partly "
            "lucky: quote the delivered model, which was not picked from these results."
            + "".join(f" {note}" for note in evidence.unrun),
            "2",
            grouped_by=("Validation", "Model"),
        ),
        *saved_picture(
            evidence,
            "models",
            "AUC of every model",
            "Where the intervals overlap widely, the order of the models may well be chance.",
        ),
    ]
