"""How much the features, and the predictions, depend on who drew the outline.

Two tables are read. robustness.csv has each feature's intraclass correlation (ICC) between outlines.
steadiness.csv has a row for each other outline, with its out-of-fold prediction and the drawn outline's.
"""

import pandas as pd

from radnest.columns import readable_name
from radnest.errors import counted
from radnest.report.document.parts import Answer, Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.robustness import RedrawnPredictions, robustness_figure
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import estimate

_PROSE = Prose(__name__)
_TITLE = "Dependence on the outline"
_GOOD_ICC = 0.75
_EXCELLENT_ICC = 0.9
_FEATURES_SHOWN = 10
_ONE_SIDED = 0.8
"""It is pointed out if more than this fraction of the other outlines move the prediction the same way."""


def robustness(evidence: Evidence) -> Section | None:
    """Write how features and predictions change with a second reader's or a perturbed outline, if any."""
    agreement = evidence.read("robustness")
    outlines = evidence.other_outlines
    steadiness = evidence.model.card.validation.steadiness
    if agreement is None or outlines is None or agreement["icc"].isna().all():
        return None
    kind = evidence.outcome_kind
    by_reader = agreement["outlines"].iloc[0] == "second reader"
    who = counted(outlines["id"].nunique(), f"development {evidence.unit}")
    overlap = _PROSE.write("overlap", by_reader=by_reader, who=who, dice=outlines["dice"])
    change = outlines[kind.prediction_name] - outlines[f"{kind.prediction_name}_as_drawn"]

    blocks: list[Block] = [
        Paragraph(" ".join([_describe_agreement(agreement["icc"]), *_describe_direction(change)])),
        _figure(evidence, agreement, outlines),
        *_table_of_leading_features(evidence, agreement),
    ]
    summary = overlap
    numbers = {}
    cautions = []
    if steadiness:
        summary += " " + _PROSE.write("movement", kind=kind, steadiness=steadiness)
        numbers["steadiness"] = pd.DataFrame([steadiness.model_dump()])
        if not steadiness.is_steady:
            cautions.append("The predictions depend on how the outline is drawn.")
    methods = _PROSE.write("methods", evidence=evidence, by_reader=by_reader, who=who)
    return Section(
        _TITLE,
        blocks,
        numbers,
        cautions,
        summary,
        main_methods=[Paragraph(methods, lead="Dependence on the outline.")],
        answers=_checklist_answers(evidence, by_reader),
    )


def _describe_agreement(icc: pd.Series) -> str:
    known = icc.dropna()
    return _PROSE.write(
        "agreement",
        known=known,
        unknown_count=len(icc) - len(known),
        excellent=_EXCELLENT_ICC,
        excellent_count=(known >= _EXCELLENT_ICC).sum(),
        good=_GOOD_ICC,
        poor_count=(known < _GOOD_ICC).sum(),
    )


def _describe_direction(change: pd.Series) -> list[str]:
    """Give a sentence if nearly all the other outlines moved the prediction one way."""
    sentences = []
    fractions = {"rose": (change > 0).mean(), "fell": (change < 0).mean()}
    for direction, fraction in fractions.items():
        if fraction > _ONE_SIDED:
            sentences.append(_PROSE.write("one_sided", direction=direction, fraction=fraction))
    return sentences


def _figure(evidence: Evidence, agreement: pd.DataFrame, outlines: pd.DataFrame) -> Picture:
    known = agreement.dropna(subset="icc")
    families = known["feature"].map(lambda name: evidence.data.records[name].family)
    icc_by_family = {str(family): icc.to_numpy() for family, icc in known["icc"].groupby(families)}
    kind = evidence.outcome_kind
    redrawn = RedrawnPredictions(
        as_drawn=outlines[f"{kind.prediction_name}_as_drawn"],
        other=outlines[kind.prediction_name],
        is_changed=outlines["changed"] == 1,
        in_percent=REPORT_PARTS[kind.name].predictions_are_percentages,
    )
    figure = robustness_figure(icc_by_family, (_GOOD_ICC, _EXCELLENT_ICC), redrawn)
    title = "Features and predictions under other outlines"
    caption = _PROSE.write("caption", good=_GOOD_ICC, excellent=_EXCELLENT_ICC)
    return Picture.of("robustness", title, caption, figure, evidence.synthetic)


def _table_of_leading_features(evidence: Evidence, agreement: pd.DataFrame) -> list[Block]:
    """Give the ICCs of the final model's weightiest image features, or no table if it uses none."""
    importance = evidence.table("delivered_importance")
    used = importance.loc[importance["mean_abs_shap"] > 0, ["feature"]]
    leading = used.merge(agreement, on="feature").head(_FEATURES_SHOWN)
    if leading.empty:
        return []
    lines = []
    for _, row in leading.iterrows():
        lines.append((readable_name(row["feature"]), row["feature"], estimate(row, "icc"), str(row["n"])))
    table = ReportTable(
        "table_robustness",
        "Reliability of the image features that the final model leans on most",
        pd.DataFrame(lines, columns=["Feature", "Column", "ICC (95% CI)", "n"]),
        _PROSE.write("note"),
        unshown=("Column",),
    )
    return [table]


def _checklist_answers(evidence: Evidence, by_reader: bool) -> dict[str, Answer]:
    source = "perturbed outlines"
    if by_reader:
        source = "a second reader's outlines"
    if "icc" in evidence.steps_run:
        dropped = Answer("Yes", f"Filtered within folds by the ICC under {source}")
    elif "steadying" in evidence.steps_run:
        dropped = Answer("Draft", "None was dropped, but the model was trained to ignore their fragile part.")
    else:
        dropped = Answer("No", f"The ICC under {source} is reported, but no feature was dropped for it.")
    return {"METRICS 14": dropped, "CLEAR 31": Answer("Yes", f"Results: {_TITLE}")}
