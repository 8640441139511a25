"""All that a report holds because its outcome is a time to an event."""

import numpy as np
import pandas as pd

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.outcomes.time_to_event.scores import RiskPredictions
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.kind import FiguresWithNumbers, ReportParts
from radnest.report.sections.time_to_event import curves
from radnest.report.sections.time_to_event.follow_up import time_to_the_event
from radnest.report.sections.time_to_event.hazard_ratios import hazard_ratios, log_hazard_of
from radnest.report.words import DASH
from radnest.stats import sample_size
from radnest.stats.censoring import EVENT, cumulative_incidence
from radnest.stats.cox import CoxLoss, fit_cox
from radnest.stats.design import identifiable_columns
from radnest.stats.harrell import concordance_over_folds
from radnest.stats.intervals import UNKNOWN, Estimate


class TimeToEventReportParts(ReportParts):
    """The report's parts for a time to an event."""

    opening_sections = (time_to_the_event,)
    regression_sections = (hazard_ratios,)

    prose = Prose(__name__)
    predictions_noun = "risks"
    effect_name = "hazard ratio"
    is_confounded_by_follow_up = False
    groups_can_be_tested = False
    measure_to_detect = 0.65
    measure_expected = 0.75
    paired_test_name = "a paired test"
    paired_test_citation = "Kang 2015"

    def count_outcomes(self, y: np.ndarray) -> dict[str, int]:
        return {"events": int((y[:, 1] == EVENT).sum())}

    def describe_outcomes(self, y: np.ndarray, kind: OutcomeKind) -> str:
        return f"{self.count_outcomes(y)['events']} with “{kind.target}”"

    def describe_one_outcome(self, y: np.ndarray, kind: OutcomeKind) -> str:
        months, status = y
        ending = ("Censored", "Event", "Competing event")[int(status)]
        return f"{ending} at {months:.0f} months"

    def observed_and_predicted(self, held_out: HeldOutPredictions) -> dict[str, float]:
        """Give the cumulative incidence and the mean risk by the horizon, unless too few were followed."""
        assert isinstance(held_out, RiskPredictions)
        months, status = held_out.y.T
        if len(np.unique(held_out.patients)) < FEWEST_PATIENTS or months.max() < held_out.horizon:
            return {"observed": np.nan, "predicted": np.nan}
        observed = cumulative_incidence(months, status, np.array(held_out.horizon))
        return {"observed": float(observed), "predicted": held_out.prediction.mean()}

    def observed_risk(self, kind: TimeToEvent, predictions: pd.DataFrame) -> float:
        """Give the cumulative incidence by the horizon in some rows of predictions.csv. It may be NaN."""
        assert kind.horizon
        return curves.observed_risk(kind.y_of(predictions), kind.horizon).value

    def show_observed_and_predicted(self, subgroup: pd.Series) -> dict[str, str]:
        cells = {"Events": str(subgroup["events"]), "Observed risk": DASH, "Predicted risk": DASH}
        if pd.notna(subgroup["observed"]):
            cells["Observed risk"] = f"{subgroup['observed']:.0%}"
            cells["Predicted risk"] = f"{subgroup['predicted']:.0%}"
        return cells

    def counts_in_the_flow(self, evidence: Evidence, ids: pd.Index) -> list[str]:
        return [evidence.outcome_kind.describe_outcomes(evidence.outcomes_of(ids))]

    def outcome_characteristics(self, evidence: Evidence) -> dict[str, pd.Series]:
        return {
            f"Event (“{evidence.outcome_kind.target}”)": (evidence.rows["outcome"] == EVENT).astype(int),
            "Months to the event or to censoring": evidence.rows["months"],
        }

    def measure_of_a_factor(self, y: np.ndarray, values: np.ndarray, patients: np.ndarray) -> Estimate:
        months, status = y.T
        return concordance_over_folds(months, status, values[None], patients, np.ones((1, len(y)))).interval()

    def linear_predictor(self, prediction: np.ndarray) -> np.ndarray:
        return log_hazard_of(prediction)

    def last_coefficient(self, design: np.ndarray, y: np.ndarray, patients: np.ndarray) -> Estimate:
        """Fit a Cox regression. That has no intercept, so the columns that only add up to one are dropped."""
        covariates = design[:, :-1] - design[:, :-1].mean(axis=0)
        independent, _ = identifiable_columns(covariates)
        fit = fit_cox(np.column_stack([covariates[:, independent], design[:, -1]]).T, CoxLoss(*y.T))
        if fit is None:
            return UNKNOWN
        return fit.estimates(patients)[-1]

    def patients_against_chance(self, y: np.ndarray) -> tuple[int, int]:
        events = sample_size.events_against_chance(self.measure_to_detect)
        patients = int(np.ceil(events / _event_fraction(y)))
        return patients, patients

    def patients_for_a_stable_model(self, parameters: int, y: np.ndarray) -> int:
        return sample_size.riley_size_for_times(parameters, _event_fraction(y), self.measure_expected)

    def assumptions_of_sizes(self, y: np.ndarray) -> dict[str, float]:
        return {"event_fraction": _event_fraction(y)}

    def performance_figures(self, evidence: Evidence) -> FiguresWithNumbers:
        """Draw the risk groups' curves, the calibration and the decision curves."""
        return curves.draw_final_model(evidence)

    def external_figures(
        self, predictions: pd.DataFrame, performance: pd.DataFrame, kind: OutcomeKind, synthetic: bool
    ) -> FiguresWithNumbers:
        """Draw the same figures as for the final model in its own study."""
        return curves.draw_risks({"external": predictions}, {}, kind, synthetic)


def _event_fraction(y: np.ndarray) -> float:
    return float(np.mean(y[:, 1] == EVENT))
