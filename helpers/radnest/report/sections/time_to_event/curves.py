"""The figures of a time to an event: Kaplan-Meier curves, and the calibration and net benefit of risks."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from radnest.outcomes.kind import OutcomeKind
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.report.document.parts import Picture
from radnest.report.evidence import Evidence
from radnest.report.figures.panels import LetteredPanel, panels_figure
from radnest.report.figures.probabilities import (
    calibration_figure,
    calibration_groups,
    decision_figure,
    net_benefit_table,
)
from radnest.report.figures.survival import event_free_curves, event_free_figure
from radnest.report.prose import Prose
from radnest.report.sections.common import describe_sets
from radnest.report.sections.kind import FiguresWithNumbers
from radnest.report.words import SPLIT_NAMES, model_name
from radnest.stats.censoring import at_horizon
from radnest.stats.intervals import Estimate
from radnest.stats.survival import ALL_PATIENTS

_PROSE = Prose(__name__)
_PATIENTS_A_GROUP = 30
"""A group for calibration is larger than for a yes/no outcome, since some of its patients are censored."""


def draw_final_model(evidence: Evidence) -> FiguresWithNumbers:
    """Draw the final model in nested cross-validation, and in the test set if there is one."""
    predictions = evidence.table("predictions").set_index("id")
    models = evidence.models_compared
    by_split = {}
    risks = {}
    for split, ids in evidence.ids_by_validation.items():
        by_split[split] = predictions.loc[ids]
        risks[split] = {model_name(model): evidence.held_out(ids, model).prediction for model in models}
    return draw_risks(by_split, risks, evidence.outcome_kind, evidence.synthetic)


def draw_risks(
    predictions: Mapping[str, pd.DataFrame],
    risks: Mapping[str, dict[str, np.ndarray]],
    kind: OutcomeKind,
    synthetic: bool,
) -> FiguresWithNumbers:
    """Draw one model from its rows of predictions.csv, by split. `risks` has the models for net benefit.

    A split in which nobody was followed up to the horizon gets only the curves of its risk groups.
    """
    assert isinstance(kind, TimeToEvent) and kind.horizon
    groups = {}
    calibrations = {}
    decisions = {}
    weights = {}
    for split, rows in predictions.items():
        name = SPLIT_NAMES[split]
        y = kind.y_of(rows)
        months, status = y.T
        risk = rows["probability"].to_numpy(float)
        groups[name] = event_free_curves(
            y, pd.Categorical.from_codes(rows["predicted"].astype(int), kind.sides)
        )
        if months.max() >= kind.horizon:
            calibrations[name] = (y, risk)
            had_event, weights[name] = at_horizon(months, status, kind.horizon)
            decisions[name] = (had_event, risks.get(split) or {"The model": risk})

    drawings = {"risk_groups": ("Time to the event by risk group", partial(event_free_figure, groups, kind))}
    numbers = {
        "log_rank": pd.DataFrame(
            [(name, one.statistic, one.p) for name, one in groups.items()],
            columns=["patients", "statistic", "p"],
        )
    }
    if calibrations:
        observe = partial(observed_risk, horizon=kind.horizon)
        grouped = partial(calibration_groups, observe=observe, size_of_a_group=_PATIENTS_A_GROUP)
        axis = f"Predicted risk by {kind.horizon_in_words}"
        drawings["calibration"] = ("Calibration", partial(calibration_figure, calibrations, grouped, axis))
        drawings["decision_curve"] = ("Decision curves", partial(decision_figure, decisions, weights))
        tables = [grouped(*calibrations[name]).assign(patients=name) for name in calibrations]
        numbers["calibration"] = pd.concat(tables, ignore_index=True)
        numbers["decision_curve"] = net_benefit_table(decisions, weights)

    panels = [Picture.of(name, title, "", draw(), synthetic) for name, (title, draw) in drawings.items()]
    first, *others = [draw for _, draw in drawings.values()]
    rows = [[LetteredPanel(first)]]
    title = "Risk groups"
    if others:
        rows.append([LetteredPanel(others[0], 3), LetteredPanel(others[1], 2.5 + len(decisions))])
        title += ", calibration and net benefit"
    caption = _PROSE.write("performance", kind=kind, sets=describe_sets(predictions), at_horizon=bool(others))
    together = Picture.of("performance", title, caption, panels_figure(rows, [3.9] * len(rows)), synthetic)
    return FiguresWithNumbers([together], numbers, panels)


def observed_risk(y: np.ndarray, horizon: float) -> Estimate:
    """Give the cumulative incidence by the horizon. It is unknown if follow-up does not reach that far."""
    then = event_free_curves(y).curves[ALL_PATIENTS].at([horizon]).iloc[0]
    return Estimate(1 - then["survival"], 1 - then["high"], 1 - then["low"])
