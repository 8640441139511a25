"""The figures that judge probabilities: ROC, calibration and decision curves, and confusion matrices."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from radnest.columns import FINAL_MODEL
from radnest.report.document.parts import Picture
from radnest.report.evidence import Evidence
from radnest.report.figures.panels import LetteredPanel, panels_figure
from radnest.report.figures.probabilities import (
    OutcomesAndPredictions,
    calibration_figure,
    calibration_groups,
    confusion_counts,
    confusion_figure,
    decision_figure,
    net_benefit_table,
)
from radnest.report.figures.yes_no.roc import models_roc_figure, roc_figure
from radnest.report.prose import Prose
from radnest.report.sections.common import describe_sets
from radnest.report.sections.kind import FiguresWithNumbers
from radnest.report.words import SPLIT_NAMES, model_name

_PROSE = Prose(__name__)

_DecisionPanels = Mapping[str, tuple[np.ndarray, Mapping[str, np.ndarray]]]
"""By the name of a set of patients: their outcomes, and each model's probabilities by its name."""


class _Predictions(NamedTuple):
    """What is drawn of one model. Each member goes by the name of a set of patients."""

    probabilities: OutcomesAndPredictions
    """The outcomes, and one probability for each row."""
    classes: OutcomesAndPredictions
    """The outcomes, and the predicted classes in each repeat."""
    with_baselines: _DecisionPanels
    rows: pd.DataFrame
    """Its predictions.csv."""
    performance: pd.DataFrame
    """Its rows of performance.csv."""


def draw_final_model(evidence: Evidence) -> FiguresWithNumbers:
    """Draw the final model in nested cross-validation, and in the test set if there is one."""
    probabilities = {}
    classes = {}
    for split, rows in evidence.table("predictions").groupby("split"):
        name = SPLIT_NAMES[str(split)]
        probabilities[name] = (rows["outcome"].to_numpy(), rows["probability"].to_numpy())
        classes[name] = _outcomes_and_classes(evidence, pd.Index(rows["id"]), FINAL_MODEL)

    with_baselines = _decision_panels(evidence, evidence.models_compared, evidence.ids_by_validation)
    performance = evidence.table("performance")
    own_performance = performance[performance["classifier"] == FINAL_MODEL]
    return _draw_probabilities(
        _Predictions(probabilities, classes, with_baselines, evidence.table("predictions"), own_performance),
        evidence.outcome_kind.labels,
        evidence.synthetic,
        has_repeats=evidence.protocol.validation.repeats > 1,
    )


def draw_new_cohort(
    predictions: pd.DataFrame, performance: pd.DataFrame, labels: tuple[str, ...], synthetic: bool
) -> FiguresWithNumbers:
    """Draw a frozen model in an external cohort."""
    name = SPLIT_NAMES["external"]
    y = predictions["outcome"].to_numpy()
    probability = predictions["probability"].to_numpy()
    drawn = _Predictions(
        probabilities={name: (y, probability)},
        classes={name: (y, predictions["predicted"].to_numpy())},
        with_baselines={name: (y, {"The model": probability})},
        rows=predictions,
        performance=performance,
    )
    figures = _draw_probabilities(drawn, labels, synthetic, has_repeats=False)
    roc = Picture.of("roc", "ROC curve", "", roc_figure(predictions, performance), synthetic)
    return figures._replace(panels=[roc, *figures.panels])


def draw_side_by_side(evidence: Evidence, models: Sequence[str], performance: pd.DataFrame) -> list[Picture]:
    """Draw several models together, in each set of patients that has both outcomes."""
    ids_by_split = {}
    for split, ids in evidence.ids_by_validation.items():
        if len(np.unique(evidence.outcomes_of(ids))) == 2:
            ids_by_split[split] = ids

    roc = Picture.of(
        "models_roc",
        "ROC curves of each model",
        _PROSE.write("roc_of_each_model"),
        models_roc_figure(_roc_panels(evidence, performance[performance["split"].isin(ids_by_split)])),
        evidence.synthetic,
    )
    decisions = Picture.of(
        "models_decision_curve",
        "Decision curves of each model",
        _PROSE.write("decisions_of_each_model"),
        decision_figure(_decision_panels(evidence, models, ids_by_split)),
        evidence.synthetic,
    )

    split = "nested"
    if "test" in ids_by_split:
        split = "test"
    classes = {}
    for model in models:
        classes[model_name(model)] = _outcomes_and_classes(evidence, ids_by_split[split], model)
    confusion = Picture.of(
        "models_confusion",
        "Each model's predicted classes against the observed outcomes",
        _PROSE.write("confusion_of_each_model", patients=SPLIT_NAMES[split]),
        confusion_figure(classes, evidence.outcome_kind.labels),
        evidence.synthetic,
    )
    return [roc, decisions, confusion]


def _outcomes_and_classes(evidence: Evidence, ids: pd.Index, model: str) -> tuple[np.ndarray, np.ndarray]:
    """Give the outcomes, and the classes (repeats by rows) that each fold's own threshold predicted."""
    held_out = evidence.held_out(ids, model)
    return held_out.y, held_out.prediction >= held_out.threshold


def _decision_panels(
    evidence: Evidence, models: Sequence[str], ids_by_split: Mapping[str, pd.Index]
) -> _DecisionPanels:
    panels = {}
    for split, ids in ids_by_split.items():
        probabilities = {model_name(model): evidence.held_out(ids, model).prediction for model in models}
        panels[SPLIT_NAMES[split]] = (evidence.outcomes_of(ids), probabilities)
    return panels


def _roc_panels(evidence: Evidence, performance: pd.DataFrame) -> dict[str, dict[str, pd.DataFrame]]:
    """Give, for each set of patients, each model's rows of fold_predictions.csv by its name."""
    fold_predictions = evidence.table("fold_predictions").groupby(["split", "model"])
    panels = {}
    for split, rows in performance.groupby("split"):
        curves = {}
        for model in rows["model"]:
            curves[model_name(model)] = fold_predictions.get_group((split, model))
        panels[SPLIT_NAMES[str(split)]] = curves
    return panels


def _draw_probabilities(
    predictions: _Predictions, labels: tuple[str, ...], synthetic: bool, has_repeats: bool
) -> FiguresWithNumbers:
    """Draw the ROC, calibration and decision curves as one figure, and the confusion matrices as another."""
    _, event = labels
    roc = partial(roc_figure, predictions.rows, predictions.performance)
    calibration = partial(calibration_figure, predictions.probabilities)
    decisions = partial(decision_figure, predictions.with_baselines)
    rows_by_split = {str(split): rows for split, rows in predictions.rows.groupby("split")}
    together = Picture.of(
        "performance",
        "Discrimination, calibration and net benefit",
        _PROSE.write(
            "performance",
            event=event,
            sets=describe_sets(rows_by_split),
            is_nested="nested" in rows_by_split,
            has_repeats=has_repeats,
        ),
        panels_figure(
            [[LetteredPanel(roc), LetteredPanel(calibration)], [LetteredPanel(decisions)]], [3.9, 3.2]
        ),
        synthetic,
    )
    panels = [
        Picture.of("calibration", "Calibration", "", calibration(), synthetic),
        Picture.of("decision_curve", "Decision curves", "", decisions(), synthetic),
    ]
    confusion = Picture.of(
        "confusion",
        "Predicted against observed outcomes",
        _PROSE.write("confusion", has_repeats=has_repeats),
        confusion_figure(predictions.classes, labels),
        synthetic,
    )
    numbers = {
        "calibration": _calibration_numbers(predictions.probabilities),
        "confusion": _confusion_numbers(predictions.classes),
        "decision_curve": net_benefit_table(predictions.with_baselines),
    }
    return FiguresWithNumbers([together, confusion], numbers, panels)


def _calibration_numbers(probabilities: OutcomesAndPredictions) -> pd.DataFrame:
    tables = []
    for patients, (y, probability) in probabilities.items():
        tables.append(calibration_groups(y, probability).assign(patients=patients))
    return pd.concat(tables, ignore_index=True)


def _confusion_numbers(classes: OutcomesAndPredictions) -> pd.DataFrame:
    cells = pd.DataFrame({"outcome": [0, 0, 1, 1], "predicted": [0, 1, 0, 1]})
    tables = []
    for patients, (y, predicted) in classes.items():
        tables.append(cells.assign(n=confusion_counts(y, predicted).ravel(), patients=patients))
    return pd.concat(tables, ignore_index=True)
