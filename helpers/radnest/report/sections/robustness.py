"""How much the features, and the predictions, depend on who drew the outline."""

import pandas as pd

from radnest.columns import feature_family, readable_name
from radnest.errors import counted
from radnest.report.document.parts import Answer, Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.outlines import robustness_figure
from radnest.report.words import estimate, rounded

_GOOD, _EXCELLENT = 0.75, 0.9
_SHOWN = 10
_OFTEN, _LOPSIDED = 0.2, 0.8
_TITLE = "Dependence on the outline"


def robustness(evidence: Evidence) -> Section | None:
    table, outlines = evidence.read("robustness"), evidence.read("outlines")
    if table is None or outlines is None or table["icc"].isna().all():
        return None
    by_reader = table["outlines"].iloc[0] == "second reader"
    known, threshold = table.dropna(subset="icc"), evidence.model.predictor.link.threshold
    flips = (outlines["probability_as_drawn"] >= threshold) != (outlines["probability"] >= threshold)
    flipped = f"The call changed for {flips.sum()} of the {counted(len(flips), 'other outline')}"
    groups = known.groupby(known["feature"].map(feature_family))["icc"]
    figure = robustness_figure(
        {str(name): values.to_numpy() for name, values in groups}, (_GOOD, _EXCELLENT), outlines, threshold
    )
    caption = (
        f"Left: each dot is a feature, with lines at {_GOOD} and {_EXCELLENT}; an ICC below 0 is drawn at 0. "
        "Right: each dot is another outline of a development patient, and the dotted lines are the model's "
        "threshold. Dots near the diagonal mean that the prediction does not hang on the outline."
    )
    blocks: list[Block] = [
        Paragraph(f"{_overlap(evidence, outlines, by_reader)} {_features(table)}"),
        Paragraph(
            f"{_movement(outlines)} {flipped}. The model was fitted to these patients, so this shows its "
            "steadiness, not its accuracy."
        ),
        Picture.of(
            "robustness", "Features and predictions under other outlines", caption, figure, evidence.synthetic
        ),
        *_leading(evidence, table),
    ]
    caution = f"The predictions depend on how the outline is drawn. {flipped}."
    return Section(
        _TITLE,
        blocks,
        cautions=[caution] * bool(flips.mean() > _OFTEN),
        methods=[Paragraph(_methods(evidence, outlines, by_reader), lead="Reliability of the outlines.")],
        answers=_answers(evidence, by_reader),
    )


def _who(evidence: Evidence, outlines: pd.DataFrame) -> str:
    return counted(outlines["id"].nunique(), f"development {evidence.unit}")


def _overlap(evidence: Evidence, outlines: pd.DataFrame, by_reader: bool) -> str:
    low, middle, high = (rounded(value) for value in outlines["dice"].quantile([0, 0.5, 1]))
    done = (
        f"A second reader outlined {_who(evidence, outlines)}."
        if by_reader
        else f"In place of a second reader, radnest perturbed the outlines of {_who(evidence, outlines)}."
    )
    return f"{done} The median overlap with the study's outline (Dice) was {middle} (range {low} to {high})."


def _features(table: pd.DataFrame) -> str:
    values = table["icc"].dropna()
    unknown = len(table) - len(values)
    return (
        f"Of {counted(len(values), 'image feature')}, {(values >= _EXCELLENT).sum():,} had an intraclass "
        f"correlation (ICC) of at least {_EXCELLENT}, and {(values < _GOOD).sum() or 'none'} fell below "
        f"{_GOOD}; the median was {rounded(values.median())}."
    ) + f" Another {unknown:,} had none, being constant or missing." * bool(unknown)


def _movement(outlines: pd.DataFrame) -> str:
    change = 100 * (outlines["probability"] - outlines["probability_as_drawn"])
    points, up, down = change.abs(), (change > 0).mean(), (change < 0).mean()
    lopsided = (
        f" It {'rose' if up > down else 'fell'} for {max(up, down):.0%} of them, so outlines drawn in "
        "another style may shift every prediction one way."
    )
    return (
        f"Another outline moved the delivered model's probability by a median of {points.median():.1f} "
        f"percentage points, and by {points.max():.1f} at most."
    ) + lopsided * bool(max(up, down) > _LOPSIDED)


def _leading(evidence: Evidence, table: pd.DataFrame) -> list[Block]:
    importance = evidence.table("delivered_importance")
    used = importance.loc[importance["mean_abs_shap"] > 0, ["feature"]].merge(table).head(_SHOWN)
    frame = pd.DataFrame(
        {
            "Feature": list(map(readable_name, used["feature"])),
            "Column": list(used["feature"]),
            "ICC (95% CI)": [estimate(row, "icc") for _, row in used.iterrows()],
            "n": list(used["n"].astype(str)),
        }
    )
    title = "Reliability of the image features that the delivered model leans on most"
    note = "1 means that the outline makes no difference. Every feature's ICC is in results/robustness.csv."
    return [ReportTable("table_robustness", title, frame, note, unshown=("Column",))] if len(frame) else []


def _methods(evidence: Evidence, outlines: pd.DataFrame, by_reader: bool) -> str:
    settings = evidence.protocol.robustness
    made = (
        f"A second reader's outlines of {_who(evidence, outlines)} were prepared and measured like the first."
        if by_reader
        else f"For {_who(evidence, outlines)}, chosen at random, the outline was perturbed "
        f"{counted(settings.perturbations, 'time')}: its border was displaced by a smooth random field and, "
        f"in turn, outward, inward or neither, by about {settings.border_mm:g} mm in all. The regions and "
        "features were then derived anew."
    )
    use = (
        "The filter on the ICC used each training set's own patients, and not the figures given for all."
        if "icc" in evidence.steps_run
        else "These results had no part in choosing features or fitting the model."
    )
    return (
        f"{made} Overlap is the Dice coefficient, and each feature's agreement the two-way ICC for absolute "
        f"agreement of single measurements, ICC(2,1). {use}"
    )


def _answers(evidence: Evidence, by_reader: bool) -> dict[str, Answer]:
    source = "a second reader's outlines" if by_reader else "perturbed outlines"
    return {
        "METRICS 14": Answer("Yes", f"Filtered within folds by the ICC under {source}")
        if "icc" in evidence.steps_run
        else Answer("No", f"The ICC under {source} is reported, but no feature was dropped for it."),
        "CLEAR 31": Answer("Yes", f"{_TITLE}: {source}"),
    }
