"""All that a report holds because its outcome is a yes or a no."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.report.document.parts import Picture
from radnest.report.evidence import Evidence
from radnest.report.figures.style import wrap_label
from radnest.report.prose import Prose
from radnest.report.sections.kind import FiguresWithNumbers, ReportParts
from radnest.report.sections.yes_no import curves
from radnest.report.sections.yes_no.concordance import concordance
from radnest.report.sections.yes_no.nomogram import nomogram
from radnest.report.sections.yes_no.odds_ratios import odds_ratios
from radnest.report.words import DASH, capital
from radnest.stats import calibration, sample_size
from radnest.stats.auc import Auc
from radnest.stats.intervals import Estimate


class YesNoReportParts(ReportParts):
    """The report's parts for an event that either happened or did not."""

    regression_sections = (odds_ratios, nomogram, concordance)

    prose = Prose(__name__)
    predictions_noun = "probabilities"
    effect_name = "odds ratio"
    measure_to_detect = 0.7
    measure_expected = 0.8
    paired_test_name = "DeLong's paired test"
    paired_test_citation = "DeLong 1988"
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

    def describe_outcomes(self, y: np.ndarray, kind: OutcomeKind) -> str:
        """Give the number and the percentage of rows with the event."""
        return f"{y.sum()} ({y.mean():.0%}) with the outcome “{kind.target}”"

    def describe_one_outcome(self, y: np.ndarray, kind: OutcomeKind) -> str:
        return wrap_label(capital(kind.labels[int(y)]), 26)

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

    def outcome_characteristics(self, evidence: Evidence) -> dict[str, pd.Series]:
        return {f"Event (“{evidence.outcome_kind.target}”)": evidence.rows["outcome"]}

    def measure_of_a_factor(self, y: np.ndarray, values: np.ndarray, patients: np.ndarray) -> Estimate:
        return Auc.of(y, values, patients).interval()

    def linear_predictor(self, prediction: np.ndarray) -> np.ndarray:
        return calibration.log_odds_of(prediction)

    def last_coefficient(self, design: np.ndarray, y: np.ndarray, patients: np.ndarray) -> Estimate:
        return calibration.last_coefficient(design, y, 0.0, patients)

    def patients_against_chance(self, y: np.ndarray) -> tuple[int, int]:
        return sample_size.patients_against_chance(self.measure_to_detect, float(y.mean()))

    def patients_for_a_stable_model(self, parameters: int, y: np.ndarray) -> int:
        prevalence = float(y.mean())
        r_squared = sample_size.cox_snell_r_squared(self.measure_expected, prevalence)
        return max(sample_size.riley_sizes(parameters, prevalence, r_squared))

    def assumptions_of_sizes(self, y: np.ndarray) -> dict[str, float]:
        return {"prevalence": float(y.mean())}

    def performance_figures(self, evidence: Evidence) -> FiguresWithNumbers:
        """Draw ROC, calibration and decision curves, and confusion matrices."""
        return curves.draw_final_model(evidence)

    def comparison_figures(
        self, evidence: Evidence, models: Sequence[str], performance: pd.DataFrame
    ) -> list[Picture]:
        """Draw each model's ROC curve, decision curve and confusion matrix."""
        return curves.draw_side_by_side(evidence, models, performance)

    def external_figures(
        self, predictions: pd.DataFrame, performance: pd.DataFrame, kind: OutcomeKind, synthetic: bool
    ) -> FiguresWithNumbers:
        """Draw the same figures as for the final model in its own study."""
        return curves.draw_new_cohort(predictions, performance, kind.labels, synthetic)
