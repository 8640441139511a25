"""The short report of an external validation."""

from dataclasses import dataclass

import pandas as pd

from radnest.errors import counted, listing
from radnest.learning.dataset import number_patients
from radnest.model.frozen import FrozenModel
from radnest.model.prediction import RESEARCH_ONLY
from radnest.model.validation import ENOUGH_FOR_A_VERDICT
from radnest.report.contents import references
from radnest.report.document.parts import (
    Block,
    Document,
    Paragraph,
    Picture,
    ReportTable,
    Section,
    for_the_author,
)
from radnest.report.figures.performance import roc_figure
from radnest.report.methods.learning import interval_methods
from radnest.report.methods.outcome import outcome_methods
from radnest.report.sections.performance import ROC_ADVICE, probability_pictures
from radnest.report.sections.summary import HOW_TO_READ_AN_AUC
from radnest.report.tables.main_paper import one_model
from radnest.report.verdict import calibration_in_words
from radnest.report.words import SPLIT_NAMES, estimate, rounded


@dataclass(frozen=True, eq=False)
class External:
    model: FrozenModel
    """With the protocol under which the new sheet was read."""
    labels: tuple[str, ...]
    """The new sheet's words for outcome 0 and 1."""
    predictions: pd.DataFrame
    """Of those with both an outcome and a probability."""
    performance: pd.DataFrame
    excluded: dict[str, int]
    shared_ids: int
    """How many of the IDs also occur in the model's own study."""
    synthetic: bool

    @property
    def row(self) -> pd.Series:
        return self.performance.iloc[0]

    @property
    def fewest_with_an_outcome(self) -> int:
        rows = self.predictions
        kind = self.model.card.outcome_kind
        return min(
            kind.patients_by_stratum(kind.encode(rows["outcome"]), number_patients(rows.index, rows["group"]))
        )

    @property
    def unit(self) -> str:
        return "case" if self.row.patients < self.row.n else "patient"

    @property
    def size(self) -> str:
        return f"{self.row.n} cases from " * (self.unit == "case") + counted(self.row.patients, "patient")


def external_verdict(found: External) -> list[str]:
    """The headline first."""
    row, card = found.row, found.model.card
    finding = (
        "predicted the outcome better than chance"
        if row.auc_low > 0.5
        else "ranked patients the wrong way round (check which outcome counts as the event)"
        if row.auc_high < 0.5
        else "was no better than chance, as far as these patients can show"
    )
    sentences = [
        f"In the new cohort of {found.size} the model {finding}: AUC {estimate(row, 'auc')}.",
        f"In its own study it had {card.validation.deciding}.",
        calibration_in_words(row),
    ]
    if found.shared_ids:
        sentences.append(
            f"{found.shared_ids} of the IDs also occur in the model's own study. If they are the same "
            "patients, this is no external validation, and the figures flatter the model."
        )
    if found.fewest_with_an_outcome < ENOUGH_FOR_A_VERDICT:
        sentences.append(
            f"With fewer than {ENOUGH_FOR_A_VERDICT} patients of an outcome, all figures are rough."
        )
    if doubtful := int(found.predictions["doubtful"].sum()):
        sentences.append(
            f"For {counted(doubtful, found.unit)} the inputs were incomplete or unlike those that the model "
            "learnt from. They are counted all the same; results/predictions.csv gives the reasons."
        )
    return sentences + ["These results rest on SYNTHETIC data."] * found.synthetic


def external_report(found: External) -> Document:
    headline, *details = external_verdict(found)
    is_good = found.row.auc_low > 0.5 and not found.shared_ids
    verdict: list[Block] = [
        Paragraph(" ".join(details), "good" if is_good else "doubt", lead=headline),
        Paragraph(f"{HOW_TO_READ_AN_AUC} {RESEARCH_ONLY}", "quiet"),
    ]
    sections = [Section("Verdict", verdict), _results(found), _methods(found)]
    return Document(
        f"External validation of a model for “{found.model.card.outcome_kind.target}”",
        f"A frozen model, applied unchanged to {found.size}",
        [*sections, references(sections)],
        found.synthetic,
    )


def _results(found: External) -> Section:
    row, rows, name = found.row, found.predictions, SPLIT_NAMES["external"]
    left = listing(f"{count} with {reason}" for reason, count in found.excluded.items())
    panels = {name: (rows["outcome"].to_numpy(), {"Frozen model": rows["probability"].to_numpy()})}
    calls = {name: (rows["outcome"].to_numpy(), rows["predicted"].to_numpy())}
    pictures, numbers = probability_pictures({name: rows}, panels, calls, found.labels, found.synthetic)
    blocks: list[Block] = [
        Paragraph(
            f"Of {counted(row.n, found.unit)}, {row.events} ({row.events / row.n:.0%}) had "
            f"“{found.labels[1]}”; the model expected {rows['probability'].mean():.0%}. "
            + (f"Left out beforehand: {left}." if left else "Nobody was left out.")
        ),
        ReportTable(
            "table_performance",
            "Performance in the new cohort",
            one_model(found.performance),
            f"Estimates with 95% intervals, at the model's own threshold of {rounded(row.threshold)}.",
        ),
        Picture.of("roc", "ROC curve", ROC_ADVICE, roc_figure(rows, found.performance), found.synthetic),
        *pictures,
    ]
    return Section("Results", blocks, numbers)


def _methods(found: External) -> Section:
    model = found.model
    blocks: list[Block] = [
        for_the_author(
            "Say where and when these patients were treated and scanned, how they were chosen and outlined, "
            "and that none of them took part in the model's own study."
        ),
        Paragraph(outcome_methods(model.protocol, found.labels), lead="Outcome."),
        Paragraph(
            f"{model.card.description} It was frozen by radnest {model.card.made_with}. Nothing was "
            "refitted: the preparation of its inputs, its calibration and its threshold were those of its "
            "own study.",
            lead="Model.",
        ),
        Paragraph(
            f"{interval_methods(found.unit == 'case')} Usefulness was shown by a decision curve (Vickers "
            "2006).",
            lead="Statistics.",
        ),
    ]
    return Section("Methods", blocks)
