"""All that a report holds because its outcome is a measurement."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.report.document.parts import Picture
from radnest.report.evidence import Evidence
from radnest.report.figures.panels import LetteredPanel, panels_figure
from radnest.report.figures.values import intervals_figure, observed_figure
from radnest.report.prose import Prose
from radnest.report.sections.common import describe_sets
from radnest.report.sections.kind import FiguresWithNumbers, ReportParts
from radnest.report.words import SPLIT_NAMES, three_digits
from radnest.stats import sample_size
from radnest.stats.intervals import Z95, Estimate
from radnest.stats.r_squared import last_slope

_HIGHEST_CORRELATION = 1 - 1e-12


class MeasuredReportParts(ReportParts):
    """The report's parts for a measured outcome."""

    regression_sections = ()

    prose = Prose(__name__)
    predictions_noun = "predictions"
    effect_name = "slope"
    effect_is_a_ratio = False
    measure_to_detect = 0.15
    measure_expected = 0.3
    riley_citation = "Riley, part I, 2019"
    predictions_are_percentages = False
    paired_test_name = "a paired test"
    paired_test_citation = "by each patient's influence on the difference"

    def count_outcomes(self, y: np.ndarray) -> dict[str, int]:
        return {}

    def describe_outcomes(self, y: np.ndarray, kind: OutcomeKind) -> str:
        return f"with a median outcome of {kind.show(float(np.median(y)))}"

    def describe_one_outcome(self, y: np.ndarray, kind: OutcomeKind) -> str:
        return f"Observed: {kind.show(float(y))}"

    def observed_and_predicted(self, held_out: HeldOutPredictions) -> dict[str, float]:
        """Give the two means. Of too few patients, they are withheld."""
        if len(np.unique(held_out.patients)) < FEWEST_PATIENTS:
            return {"observed": np.nan, "predicted": np.nan}
        return {"observed": held_out.y.mean(), "predicted": held_out.prediction.mean()}

    def show_observed_and_predicted(self, subgroup: pd.Series) -> dict[str, str]:
        return {
            "Observed mean": three_digits(subgroup["observed"]),
            "Predicted mean": three_digits(subgroup["predicted"]),
        }

    def groups_by_outcome(self, evidence: Evidence) -> dict[str, pd.Index]:
        """Divide the rows at the median outcome."""
        ids = evidence.ids_in("development")
        is_higher = evidence.outcome_kind.divided_in_two(evidence.outcomes_of(ids))[0]
        return {"Higher half of outcomes": ids[is_higher], "Lower half": ids[~is_higher]}

    def counts_in_the_flow(self, evidence: Evidence, ids: pd.Index) -> list[str]:
        return []

    def outcome_characteristics(self, evidence: Evidence) -> dict[str, pd.Series]:
        return {f"Outcome: {evidence.outcome_kind.with_unit}": evidence.rows["outcome"]}

    def measure_of_a_factor(self, y: np.ndarray, values: np.ndarray, patients: np.ndarray) -> Estimate:
        """Give the squared correlation with its sign, and Fisher's interval for the number of patients."""
        correlation = np.clip(np.corrcoef(y, values)[0, 1], -_HIGHEST_CORRELATION, _HIGHEST_CORRELATION)
        margin = Z95 / np.sqrt(max(len(np.unique(patients)) - 3, 1))
        correlations = np.tanh(np.arctanh(correlation) + np.array([0, -margin, margin]))
        return Estimate(*(correlations * np.abs(correlations)).tolist())

    def linear_predictor(self, prediction: np.ndarray) -> np.ndarray:
        return prediction

    def last_coefficient(self, design: np.ndarray, y: np.ndarray, patients: np.ndarray) -> Estimate:
        return last_slope(design, y, patients)

    def patients_against_chance(self, y: np.ndarray) -> tuple[int, int]:
        patients = sample_size.patients_to_detect_r_squared(self.measure_to_detect)
        return patients, patients

    def patients_for_a_stable_model(self, parameters: int, y: np.ndarray) -> int:
        return sample_size.riley_size_for_measurements(parameters, self.measure_expected)

    def performance_figures(self, evidence: Evidence) -> FiguresWithNumbers:
        """Draw observed against predicted values, and the prediction intervals."""
        by_split = {str(split): rows for split, rows in evidence.table("predictions").groupby("split")}
        return self._draw(by_split, evidence.outcome_kind, evidence.synthetic)

    def external_figures(
        self, predictions: pd.DataFrame, performance: pd.DataFrame, kind: OutcomeKind, synthetic: bool
    ) -> FiguresWithNumbers:
        """Draw the same figures as for the final model in its own study."""
        return self._draw({"external": predictions}, kind, synthetic)

    def _draw(
        self, by_split: Mapping[str, pd.DataFrame], kind: OutcomeKind, synthetic: bool
    ) -> FiguresWithNumbers:
        panels = {SPLIT_NAMES[split]: rows for split, rows in by_split.items()}
        figures = {
            "calibration": ("Observed against predicted values", observed_figure, 3),
            "intervals": ("Prediction intervals", intervals_figure, 4),
        }
        pictures = []
        for name, (title, draw, _) in figures.items():
            pictures.append(Picture.of(name, title, "", draw(panels, kind.with_unit), synthetic))
        row = [
            LetteredPanel(partial(draw, panels, kind.with_unit), width) for _, draw, width in figures.values()
        ]
        caption = self.prose.write("caption_of_both", sets=describe_sets(by_split))
        title = "Observed against predicted values, and prediction intervals"
        both = Picture.of("performance", title, caption, panels_figure([row], [4.2]), synthetic)
        return FiguresWithNumbers([both], {}, pictures)
