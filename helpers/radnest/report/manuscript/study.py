"""The manuscript of a study: its text from the abstract to the conclusion, around its tables and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from radnest.columns import DOSE_CAVEAT, FINAL_MODEL, is_dose
from radnest.errors import listing
from radnest.model.validation import Validation
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Block, Document, Paragraph, Section, for_the_author
from radnest.report.equation import Equation
from radnest.report.evidence import Evidence
from radnest.report.manuscript import common
from radnest.report.manuscript.displays import FOLLOW_UP_FIGURE, PATIENTS_TABLE, Displays
from radnest.report.methods.images import name_modalities
from radnest.report.methods.section import main_methods
from radnest.report.plain_words import plain_sentences
from radnest.report.prose import Prose
from radnest.report.sections.kind import ReportParts, calibration_faults, is_calibration_unknown
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.verdict import describe_permutation_test
from radnest.report.verdict_card import VerdictCard, deciding_row

_PROSE = Prose(__name__)
_PERFORMANCE_TABLES = ("table_baselines", "table2", "table_fold_means", "table_models")
_FEATURE_TABLES = ("table3_delivered", "table3", "table_scores")


@dataclass(frozen=True, eq=False)
class Draft:
    """All that the manuscript's text is written from. Its templates read nothing else."""

    evidence: Evidence
    results: Sequence[Section]
    numbers: dict[str, pd.DataFrame]
    """The unrounded numbers of all the results, by the name of their file."""
    card: VerdictCard
    displays: Displays

    @property
    def kind(self) -> OutcomeKind:
        """The kind of outcome."""
        return self.evidence.outcome_kind

    @property
    def parts(self) -> ReportParts:
        """The report's words for that kind."""
        return REPORT_PARTS[self.kind.name]

    @property
    def validation(self) -> Validation:
        """The final model's figures, and the doubts about them."""
        return self.evidence.model.card.validation

    @cached_property
    def measures(self) -> dict[str, pd.Series]:
        """The final model's rows of performance.csv, by split."""
        performance = self.evidence.table("performance")
        return {
            row["split"]: row for _, row in performance[performance["classifier"] == FINAL_MODEL].iterrows()
        }

    @cached_property
    def small(self) -> pd.Series | None:
        """The row of small_model.csv for the patients on whom the verdict rests, if there is such a model."""
        if self.evidence.small_model is None:
            return None
        return deciding_row(self.evidence.table("small_model"), self.validation)

    @cached_property
    def baselines(self) -> list[pd.Series]:
        """The rows of comparisons.csv for the same patients."""
        comparisons = self.evidence.table("comparisons")
        return [row for _, row in comparisons.iterrows() if row["split"] == self.validation.deciding.split]

    @property
    def confounding(self) -> list[str]:
        """The cautions about factors that may explain the model."""
        return next((section.cautions for section in self.results if "confounding" in section.numbers), [])

    @cached_property
    def pooled(self) -> float:
        """The main measure in the development set with each repeat's folds pooled, as a mean over repeats."""
        held_out = self.evidence.held_out(self.evidence.ids_in("development"))
        return float(np.mean([self.kind.main_measure(held_out.y, repeat) for repeat in held_out.prediction]))

    @property
    def calibration_faults(self) -> list[str]:
        """What is wrong with the predictions' calibration, in the patients on whom the verdict rests."""
        return calibration_faults(self.measures[self.validation.deciding.split])

    @property
    def is_calibration_unknown(self) -> bool:
        """Whether those patients are too few to vouch for it."""
        return is_calibration_unknown(self.measures[self.validation.deciding.split])

    def summary_of(self, *names: str, cited: bool = True) -> str:
        """Give the summary of the section with the first of these tables or figures, citing them all."""
        for section in self.results:
            if any(getattr(block, "name", "") == names[0] for block in section.blocks):
                return self.displays.citing(section.summary, *names) if cited else section.summary
        return ""

    def write(self, passage: str) -> str:
        """Give one passage of `templates/study.txt`."""
        return _PROSE.write(passage, draft=self)

    @property
    def source(self) -> str:
        """Words for what the predictors come from, such as "MRI and clinical data"."""
        return describe_source(self.evidence)


def describe_source(evidence: Evidence) -> str:
    """Say what the predictors come from, such as "MRI and clinical data"."""
    sources = []
    if evidence.model.card.from_scans:
        sources.append(name_modalities(evidence.protocol))
    elif evidence.has_image_features:
        sources.append("image features")
    if evidence.clinical:
        sources.append("clinical data")
    return listing(sources)


def study_manuscript(draft: Draft) -> Document:
    """Write the whole manuscript."""
    headings = ("Objective", "Methods", "Results", "Conclusion")
    abstract = {heading: draft.write(f"abstract_{heading.lower()}") for heading in headings}
    key_points = [draft.write(f"point_on_{topic}") for topic in ("performance", "simpler_models", "outlines")]
    keywords = ["prediction model", "machine learning", "cross-validation"]
    if draft.evidence.has_image_features:
        keywords.insert(0, "radiomics")
    sections = [
        *common.abstract(abstract, [*key_points, draft.write("point_on_validation")], keywords),
        common.introduction(draft.write("aim")),
        main_methods(draft.evidence, draft.results, draft.displays),
        Section(
            "Results", [*_patients(draft), *_performance(draft), *_predictors(draft), *_small_model(draft)]
        ),
        common.discussion(draft.write("findings"), _limitations(draft), draft.write("conclusion")),
    ]
    return common.manuscript(draft.write("title"), sections)


def _paragraph(lead: str, *passages: str) -> list[Block]:
    """Join the passages that are not empty into a paragraph. Without any, there is no paragraph."""
    text = " ".join(passage for passage in passages if passage)
    if not text:
        return []
    return [Paragraph(text, lead=f"{lead}.")]


def _patients(draft: Draft) -> list[Block]:
    displays = draft.displays
    follow_up = [draft.summary_of("kaplan_meier", "table_risks"), draft.summary_of("volumes")]
    return [
        *_paragraph(
            "Patients", draft.write("where_patients_are"), draft.summary_of("flow", cited=False), *follow_up
        ),
        *displays.shown("flow", *PATIENTS_TABLE, *FOLLOW_UP_FIGURE),
    ]


def _performance(draft: Draft) -> list[Block]:
    displays = draft.displays
    in_the_manuscript = [name for name in _PERFORMANCE_TABLES if displays.shown(name)]
    permutation_test = describe_permutation_test(draft.evidence.read("permutations"), draft.kind)
    blocks = _paragraph(
        "Performance",
        displays.citing(draft.write("main_estimate"), *in_the_manuscript, "performance"),
        displays.citing(draft.write("further_estimates"), "table2_delivered", "confusion"),
        draft.write("risk_groups"),
        common.describe_net_benefit(
            draft.numbers.get("decision_curve") if draft.validation.beats_chance else None
        ),
        draft.write("test_estimate"),
        displays.citing(" ".join(permutation_test), "permutations"),
    )
    blocks += displays.shown(*_PERFORMANCE_TABLES, "performance")
    blocks += _paragraph(
        "Comparison with simpler models", draft.summary_of("table_baselines"), draft.write("other_models")
    )
    blocks += _paragraph("Dependence on the outline", draft.summary_of("robustness", "table_robustness"))
    blocks += _paragraph(
        "Subgroups and confounding",
        draft.summary_of("table_subgroups"),
        draft.summary_of("table_confounding"),
    )
    return blocks


def _predictors(draft: Draft) -> list[Block]:
    in_the_manuscript = [name for name in _FEATURE_TABLES if draft.displays.shown(name)]
    leading = draft.summary_of("table3_delivered", *in_the_manuscript, "beeswarm")
    return [
        *_paragraph(
            "Predictors",
            leading,
            draft.write("other_ranking"),
            draft.write("examples"),
            draft.write("each_alone"),
        ),
        *draft.displays.shown(*_FEATURE_TABLES, "beeswarm", "examples"),
    ]


def _small_model(draft: Draft) -> list[Block]:
    """Give the small model's equation or, for a paper's workflow, its regression and its nomogram."""
    displays = draft.displays
    if draft.evidence.small_model is None:
        blocks = _paragraph("Regression", draft.write("regression"))
    else:
        opening = displays.citing(draft.write("small_model"), "table_small_model", "small_nomogram")
        blocks = _paragraph("Small model", opening, "Its equation is:")
        blocks.append(Paragraph(f"L = {Equation.of(draft.evidence.small_model.predictor)}", "equation"))
        how_to_use = draft.summary_of("table_small_measures", cited=False)
        blocks.append(Paragraph(f"{how_to_use} {draft.write('small_measures')}"))
    return blocks + displays.shown("table_small_model", "table_odds_together", "small_nomogram", "nomogram")


def _limitations(draft: Draft) -> list[Block]:
    """Give the limitations that this study has. Each section's caution is among them."""
    evidence = draft.evidence
    cautions = []
    for section in draft.results:
        # The text has passages of its own on these two.
        if not {"sample_size", "confounding"} & set(section.numbers):
            cautions += section.cautions
    on_causes = "The predictors' weights are associations, and do not show the effect of any treatment."
    if any(map(is_dose, evidence.data.features)):
        on_causes = DOSE_CAVEAT
    blocks = _paragraph(
        "Limitations",
        draft.write("size"),
        *cautions,
        *(
            draft.write(f"limits_of_{topic}")
            for topic in ("calibration", "confounding", "validation", "data", "outlines", "follow_up")
        ),
        on_causes,
        "[Author: further limitations, such as how the patients were selected and how the outcome was read.]",
    )
    doubts = plain_sentences([*draft.validation.caveats, *draft.validation.outcome_cautions])
    if doubts:
        blocks.append(for_the_author(f"Settle this before you submit. {' '.join(doubts)}"))
    return blocks
