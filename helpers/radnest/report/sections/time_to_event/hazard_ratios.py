"""Hazard ratios in the development set, each with a check that it stays the same over time."""

import numpy as np
import pandas as pd

from radnest.columns import readable_category, readable_name
from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.common import interval_columns
from radnest.report.sections.terms import clinical_terms
from radnest.report.words import approximately, estimate, p_value
from radnest.stats.censoring import EVENT
from radnest.stats.cox import CoxLoss, fit_cox
from radnest.stats.design import DesignMatrix
from radnest.stats.intervals import UNKNOWN, Estimate

_PROSE = Prose(__name__)
_TITLE = "Hazard ratios"
_THE_MODEL = "The final model's score"
_MOST_PREDICTORS = 40
_DRIFTS_BELOW_P = 0.05
_LEAST_RISK = 1e-12


def log_hazard_of(risk: np.ndarray) -> np.ndarray:
    """Give the log cumulative hazard that goes with a risk."""
    return np.log(-np.log1p(-np.clip(risk, _LEAST_RISK, 1 - _LEAST_RISK)))


def hazard_ratios(evidence: Evidence) -> Section:
    """Fit a Cox regression to the model's out-of-fold score, and one to each clinical predictor."""
    development = evidence.development
    predictors = clinical_terms(evidence, evidence.clinical[:_MOST_PREDICTORS])
    risks = evidence.held_out(development.features.index).prediction
    predictors.insert(0, _THE_MODEL, log_hazard_of(risks).mean(axis=0))
    rows = []
    for name in predictors:
        rows += _fit_alone(predictors[[name]], development.y, development.patients)
    numbers = pd.DataFrame(rows)

    cautions = []
    if numbers.at[0, "p_proportional"] < _DRIFTS_BELOW_P:
        cautions.append(_PROSE.write("drifts", p=p_value(numbers.at[0, "p_proportional"])))
    words = {"kind": evidence.outcome_kind, "is_clustered": evidence.has_repeated_patients}
    note = _PROSE.write("note", **words)
    blocks: list[Block] = [
        ReportTable("table_hazard_ratios", "Each predictor alone", _lay_out(numbers), note)
    ]
    methods = [Paragraph(_PROSE.write("methods", **words), lead="Hazard ratios.")]
    return Section(_TITLE, blocks, {"hazard_ratios": numbers}, cautions, methods=methods)


def _fit_alone(predictor: pd.DataFrame, y: np.ndarray, patients: np.ndarray) -> list[dict]:
    """Give a row for a number, whose ratio is for one `step` of an SD, or a row for each category."""
    design = DesignMatrix.from_table(predictor, np.ones(len(y), bool))
    months, status = y[design.rows].T
    terms = design.values[:, design.free].T
    is_a_number = bool(design.free.all())
    step = (terms.std(ddof=1) or 1.0) if is_a_number else 1.0
    fit = None
    if len(terms) and (status == EVENT).any():
        fit = fit_cox(terms / step, CoxLoss(months, status))
    estimates = iter(fit.estimates(design.patient_numbers(patients)) if fit else [])
    p_proportional = fit.p_of_proportional_hazards() if fit else np.nan

    rows = []
    for term, values in zip(design.terms.to_dict("records"), design.values.T, strict=True):
        has_it = np.ones(len(values), bool) if is_a_number else values == 1
        log_ratio = Estimate(0, np.nan, np.nan) if term["reference"] else next(estimates, UNKNOWN)
        counts = {"n": int(has_it.sum()), "events": int((status[has_it] == EVENT).sum())}
        ratio = interval_columns("hazard_ratio", Estimate(*np.exp(log_ratio)))
        rows.append(term | counts | {"step": step, **ratio, "p_proportional": p_proportional})
    return rows


def _lay_out(numbers: pd.DataFrame) -> pd.DataFrame:
    lines = []
    is_first = ~numbers["predictor"].duplicated()
    for place, row in numbers.iterrows():
        comparison = readable_category(row["level"]) or f"per {approximately(row['step'])} (one SD)"
        if row["predictor"] == _THE_MODEL:
            comparison = "per SD"
        line = {
            "Predictor": readable_name(row["predictor"]) if is_first[place] else "",
            "Category or step": comparison,
            "Events / n": f"{row['events']} / {row['n']}",
            "Hazard ratio (95% CI)": "reference" if row["reference"] else estimate(row, "hazard_ratio"),
            "Proportional hazards, p": p_value(row["p_proportional"]) if is_first[place] else "",
        }
        lines.append(line)
    return pd.DataFrame(lines)
