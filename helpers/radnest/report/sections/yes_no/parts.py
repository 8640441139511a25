"""All that a report holds because its outcome is a yes or a no."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions
from radnest.report.document.parts import Picture
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.kind import FiguresWithNumbers, ReportParts
from radnest.report.sections.yes_no import curves
from radnest.report.sections.yes_no.concordance import concordance
from radnest.report.sections.yes_no.confounding import confounding
from radnest.report.sections.yes_no.nomogram import nomogram
from radnest.report.sections.yes_no.odds_ratios import odds_ratios
from radnest.report.sections.yes_no.sample_size import sample_size
from radnest.report.words import DASH, estimate

_WIDE_SLOPE_INTERVAL = 1
"""A calibration slope whose interval is wider than this cannot vouch for the probabilities."""


class YesNoReportParts(ReportParts):
    """The report's parts for an event that either happened or did not."""

    regression_sections = (odds_ratios, nomogram, concordance)
    appraisal_sections = (confounding, sample_size)

    prose = Prose(__name__)
    target_noun = "event"
    paired_test_name = "DeLong's paired test"
    paired_test_citation = "DeLong 1988"
    change_unit = "percentage points"
    change_factor = 100
    measures_side_by_side: ClassVar[Mapping[str, str]] = {
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
        "ppv": "PPV",
        "npv": "NPV",
        "accuracy": "Accuracy",
    }
    measures_by_fold: ClassVar[Mapping[str, str]] = {
        "auc": "AUC",
        "accuracy": "Accuracy",
        "sensitivity": "Recall",
        "ppv": "Precision",
        "f1": "F1",
    }

    def count_outcomes(self, y: np.ndarray) -> dict[str, int]:
        """Count the rows with the event."""
        return {"events": int(y.sum())}

    def describe_outcomes(self, y: np.ndarray) -> str:
        """Give the number and the percentage of rows with the event."""
        return f"{y.sum()} ({y.mean():.0%}) with the event"

    def observed_and_predicted(self, held_out: HeldOutPredictions) -> dict[str, float]:
        """Give the event rate and the mean probability. Of too few patients, that mean is withheld."""
        predicted = np.nan
        if len(np.unique(held_out.patients)) >= FEWEST_PATIENTS:
            predicted = held_out.prediction.mean()
        return {"observed": held_out.y.mean(), "predicted": predicted}

    def show_observed_and_predicted(self, subgroup: pd.Series) -> dict[str, str]:
        """Give both as percentages, the observed one after its count."""
        observed = f"{subgroup['events']} ({subgroup['observed']:.0%})"
        predicted = DASH
        if pd.notna(subgroup["predicted"]):
            predicted = f"{subgroup['predicted']:.0%}"
        return {"With the event": observed, "Predicted percentage": predicted}

    def describe_calibration(self, measures: pd.Series) -> str:
        """Name a fault if the slope's interval leaves out 1, or the intercept's leaves out 0."""
        if pd.isna(measures["calibration_slope"]):
            return "Calibration could not be estimated from these patients."
        faults = []
        if measures["calibration_slope_high"] < 1:
            faults.append("too extreme")
        if measures["calibration_slope_low"] > 1:
            faults.append("too cautious")
        if measures["calibration_intercept_high"] < 0:
            faults.append("too high on average")
        if measures["calibration_intercept_low"] > 0:
            faults.append("too low on average")

        slope = estimate(measures, "calibration_slope")
        intercept = estimate(measures, "calibration_intercept")
        figures = f"slope {slope}, intercept {intercept}"
        if faults:
            return f"Its probabilities were {listing(faults)}: calibration {figures}."
        if measures["calibration_slope_high"] - measures["calibration_slope_low"] > _WIDE_SLOPE_INTERVAL:
            return f"There were too few patients to judge its probabilities: calibration {figures}."
        return f"Its probabilities showed no clear miscalibration: {figures}."

    def performance_figures(self, evidence: Evidence) -> FiguresWithNumbers:
        """Draw ROC, calibration and decision curves, and confusion matrices."""
        return curves.draw_final_model(evidence)

    def comparison_figures(
        self, evidence: Evidence, models: Sequence[str], performance: pd.DataFrame
    ) -> list[Picture]:
        """Draw each model's ROC curve, decision curve and confusion matrix."""
        return curves.draw_side_by_side(evidence, models, performance)

    def external_figures(
        self, predictions: pd.DataFrame, performance: pd.DataFrame, labels: tuple[str, ...], synthetic: bool
    ) -> FiguresWithNumbers:
        """Draw the same figures as for the final model in its own study."""
        return curves.draw_new_cohort(predictions, performance, labels, synthetic)
