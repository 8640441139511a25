"""Odds ratios in the development set: of each clinical predictor alone, and of the final model's terms.

Where a patient has several rows, the standard errors are clustered by patient. That changes the intervals
and the p values, and never the odds ratios themselves.
"""

import numpy as np
import pandas as pd

from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.terms import clinical_terms, final_model_terms
from radnest.report.tables.yes_no.odds_ratios import ratio_table
from radnest.stats.collinearity import variance_inflation
from radnest.stats.odds import fit_odds_ratios, univariate_odds_ratios

_PROSE = Prose(__name__)
_MOST_PREDICTORS = 40
_SMALLEST_USUAL_SD = 0.1
_LARGEST_USUAL_SD = 100


def odds_ratios(evidence: Evidence) -> Section | None:
    """Write both tables of odds ratios, if the protocol asks for them."""
    if not evidence.asks_for("odds_ratios"):
        return None
    blocks: list[Block] = []
    numbers = {}

    clinical = clinical_terms(evidence, evidence.clinical[:_MOST_PREDICTORS])
    if clinical.empty:
        blocks.append(Paragraph("The study has no clinical predictors, so none has an odds ratio."))
    else:
        table, ratios = _fit_each_alone(evidence, clinical)
        blocks.append(table)
        numbers["odds_ratios_alone"] = ratios

    terms = final_model_terms(evidence)
    complete_rows = terms.dropna()
    if not complete_rows.empty:
        table, ratios = _fit_together(evidence, terms)
        blocks.append(table)
        numbers["odds_ratios_together"] = ratios

    methods = []
    if numbers:
        text = _PROSE.write("methods", is_clustered=_is_clustered(evidence))
        methods.append(Paragraph(text, lead="Odds ratios."))
    return Section("Odds ratios", blocks, numbers, methods=methods)


def _is_clustered(evidence: Evidence) -> bool:
    """Tell whether some patient has several rows in the development set."""
    ids = evidence.ids_in("development")
    return evidence.count_patients(ids) < len(ids)


def _fit_each_alone(evidence: Evidence, clinical: pd.DataFrame) -> tuple[ReportTable, pd.DataFrame]:
    """Fit a regression for each predictor. Give the table that is shown, and its unrounded numbers."""
    development = evidence.development
    steps = _choose_steps(clinical)
    ratios = univariate_odds_ratios(_in_steps(clinical, steps), development.y, patients=development.patients)
    ratios = _with_steps_named(ratios, steps)
    note = _PROSE.write(
        "alone_note",
        evidence=evidence,
        most=_MOST_PREDICTORS,
        is_clustered=_is_clustered(evidence),
    )
    table = ratio_table(ratios, unit=evidence.unit)
    return ReportTable("table_odds_alone", "Each clinical predictor alone", table, note), ratios


def _fit_together(evidence: Evidence, terms: pd.DataFrame) -> tuple[ReportTable, pd.DataFrame]:
    """Fit one regression on all the terms. Give the table that is shown, and its unrounded numbers."""
    development = evidence.development
    steps = _choose_steps(terms)
    regression = fit_odds_ratios(_in_steps(terms, steps), development.y, patients=development.patients)
    vif = variance_inflation(regression)["vif_glm"]
    ratios = _with_steps_named(regression.table, steps)
    ratios["vif"] = ratios["predictor"].map(vif)
    note = _PROSE.write(
        "together_note",
        row_count=regression.design.rows.sum(),
        unit=evidence.unit,
        is_clustered=_is_clustered(evidence),
        is_stack=evidence.read("scores") is not None,
    )
    title = "The final model's terms together"
    return ReportTable("table_odds_together", title, ratio_table(ratios, vif, evidence.unit), note), ratios


def _choose_steps(predictors: pd.DataFrame) -> dict[str, float]:
    """Give a step for each measurement of which one unit is far more, or far less, than patients differ by.

    Its odds ratio is then stated per step, which is the largest power of ten that does not exceed its SD.
    """
    steps = {}
    for name, sd in predictors.select_dtypes("number").std().items():
        if 0 < sd < _SMALLEST_USUAL_SD or sd > _LARGEST_USUAL_SD:
            steps[str(name)] = 10.0 ** np.floor(np.log10(sd))
    return steps


def _in_steps(predictors: pd.DataFrame, steps: dict[str, float]) -> pd.DataFrame:
    scaled = predictors.copy()
    for name, step in steps.items():
        scaled[name] = predictors[name] / step
    return scaled


def _with_steps_named(ratios: pd.DataFrame, steps: dict[str, float]) -> pd.DataFrame:
    """Give the odds ratios with words such as "per 0.01" as the level of each predictor that has a step."""
    named = ratios.copy()
    for name, step in steps.items():
        named.loc[named["predictor"] == name, "level"] = f"per {step:g}"
    return named
