"""A delivered stack as a nomogram, with the formula of each linear score."""

import pandas as pd

from radnest.columns import DOSE_CAVEAT, is_dose, readable_name
from radnest.errors import InputError
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.scorers import Linear
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.nomogram import nomogram_figure
from radnest.report.sections.stack import nomogram_of, scores_of
from radnest.report.tables.odds_and_survival import figures

_TITLE = "Nomogram"


def nomogram(evidence: Evidence) -> Section | None:
    if evidence.read("scores") is None:
        return None
    predictor, scores = evidence.model.predictor, scores_of(evidence, evidence.rows.index)
    try:
        drawn = nomogram_of(predictor, scores, evidence.development.features)
    except InputError as error:
        return Section(_TITLE, [Paragraph(str(error))])
    caption = (
        "Go straight up from each of a patient's values to the top scale, add the points, and read the "
        "probability under their total. It is the frozen model's. The scores cannot be read off a scan: this "
        "study's are in results/scores.csv, and a prediction works out a new patient's."
        + f" {DOSE_CAVEAT}"
        * any(map(is_dose, drawn.scales))
    )
    figure = nomogram_figure(drawn, f"Probability of “{evidence.event}”")
    blocks: list[Block] = [Picture.of("nomogram", _TITLE, caption, figure, evidence.synthetic)]
    members = zip(scores, predictor.members, strict=False)
    if rows := [row for name, member in members for row in _formula(name, member)]:
        note = (
            "A score is its intercept plus, for each feature, weight × (value − mean) / SD. It is in "
            "log-odds, and was fitted on the whole development set."
            + " The values are those after ComBat."
            * bool(predictor.sites)
        )
        frame = pd.DataFrame(rows, columns=["Score", "Feature", "Column", "Weight", "Mean", "SD"])
        title = "The features and weights of each score"
        blocks.append(
            ReportTable("table_scores", title, frame, note, grouped_by=("Score",), unshown=("Column",))
        )
    marks = [
        (name, str(mark), points) for name, scale in drawn.scales.items() for mark, points in scale.items()
    ]
    return Section(_TITLE, blocks, {"nomogram": pd.DataFrame(marks, columns=["predictor", "mark", "points"])})


def _formula(name: str, member: Pipeline) -> list[tuple[str, ...]]:
    encoder, scorer = member.encoder, member.scorer
    if not isinstance(scorer, Linear) or encoder.scaling != "z":
        return []
    terms = zip(encoder.terms, scorer.coefficients, encoder.centre, encoder.scale, strict=True)
    rows = [
        (name, readable_name(column) + (f": {level}" if level else ""), column, *map(figures, numbers))
        for (column, level), *numbers in sorted(terms, key=lambda term: -abs(term[1]))
    ]
    return [*rows, (name, "Intercept", "", figures(scorer.intercept), "", "")]
