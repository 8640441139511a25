"""What the tumours with the highest and the lowest predictions look like."""

import pandas as pd

from radnest.report.document.parts import Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.examples import ExampleTumour, examples_figure
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS

_PROSE = Prose(__name__)
_TITLE = "Tumours with the highest and the lowest predictions"
_IN_A_ROW = 4


def examples(evidence: Evidence) -> Section | None:
    """Show the tumours at both ends of the out-of-fold predictions. Their outcomes have no say in that."""
    if not evidence.model.card.image_columns:
        return None
    rows: dict[str, list[ExampleTumour]] = {}
    for title, words_by_id in ends_of_the_predictions(evidence, _IN_A_ROW).items():
        rows[title] = []
        for name, words in words_by_id.items():
            patch = evidence.patch(name)
            if patch is None:
                return None
            rows[title].append(ExampleTumour(patch, words))

    scans = evidence.protocol.scans
    figure = examples_figure(rows, scans.modality_of(scans.labels[0]))
    caption = _PROSE.write("caption", evidence=evidence, sequences=scans.labels)
    return Section(_TITLE, [Picture.of("examples", _TITLE, caption, figure, evidence.synthetic)])


def ends_of_the_predictions(evidence: Evidence, count: int) -> dict[str, dict[str, str]]:
    """Give, under two titles, the development rows with the highest and the lowest out-of-fold predictions.

    Each comes by its ID, with two lines that state its prediction and its outcome.
    """
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    ids = evidence.ids_in("development")
    rising = pd.Series(evidence.held_out(ids).prediction.mean(axis=0), ids).sort_values(kind="stable")
    ends = {"Highest predictions": rising[::-1].head(count), "Lowest predictions": rising.head(count)}

    described: dict[str, dict[str, str]] = {title: {} for title in ends}
    for title, predictions in ends.items():
        for name, y in zip(predictions.index, evidence.outcomes_of(predictions.index), strict=True):
            outcome = parts.describe_one_outcome(y, kind)
            described[title][name] = f"Predicted: {kind.show(predictions[name])}\n{outcome}"
    return described
