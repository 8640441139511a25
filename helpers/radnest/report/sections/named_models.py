"""The named models beside the delivered one: their measures, curves and confusion matrices."""

import pandas as pd

from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.models import models_roc_figure
from radnest.report.figures.probabilities import confusion_figure, decision_figure
from radnest.report.words import DASH, SPLIT_NAMES, estimate, model_name, p_value, rounded

_MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "accuracy": "Accuracy",
}


def named_models(evidence: Evidence) -> Section | None:
    if (compared := evidence.read("model_comparisons")) is None:
        return None
    names = ["delivered", *evidence.models.other_named, *({"clinical"} & evidence.baselines)]
    rows = _rows(evidence, names, pd.concat([compared, evidence.table("comparisons")]))
    sides = {"nested": evidence.side("development"), "test": evidence.side("test")}
    sides = {split: ids for split, ids in sides.items() if evidence.data.subset(ids).outcome.nunique() == 2}
    note = (
        "Estimates with 95% intervals. p compares the AUC with the delivered model's on the same patients "
        "(DeLong's paired test), without adjusting for the number of comparisons. PPV and NPV are the "
        "positive and negative predictive values. Each model has its own threshold."
    )
    blocks: list[Block] = [
        ReportTable(
            "table_models", "The models side by side", _shown(rows), note, grouped_by=("Validation",)
        ),
        _roc(evidence, rows[rows["split"].isin(sides)]),
        _decisions(evidence, names, sides),
        _confusion(evidence, names, *[*sides.items()][-1]),
    ]
    methods = (
        "Each named model was compared with the delivered one by a paired test of the AUC (DeLong 1988)."
    )
    return Section("The models side by side", blocks, methods=[Paragraph(methods, lead="Comparisons.")])


def _rows(evidence: Evidence, names: list[str], comparisons: pd.DataFrame) -> pd.DataFrame:
    table = evidence.table("performance")
    table = table.assign(
        model=table["classifier"].mask(table["classifier"] == "baseline", table["feature_set"])
    )
    tests = comparisons.rename(columns={"against": "model"})[["model", "split", "p"]]
    rows = pd.DataFrame({"model": names}).merge(table).merge(tests, "left")
    return rows.sort_values("split", kind="stable")


def _shown(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Validation": f"{SPLIT_NAMES[row.split]} (n = {row.n})",
            "Model": model_name(row.model),
            "AUC": estimate(row, "auc"),
            "p": DASH if pd.isna(row.p) else p_value(row.p),
            **{heading: estimate(row, name) for name, heading in _MEASURES.items()},
        }
        for _, row in rows.iterrows()
    )


def _roc(evidence: Evidence, rows: pd.DataFrame) -> Picture:
    folds = dict(iter(evidence.table("fold_predictions").groupby(["split", "model"])))
    panels = {
        SPLIT_NAMES[str(split)]: {
            f"{model_name(row.model)}: {rounded(row.auc)}": folds[split, row.model]
            for row in own.itertuples()
        }
        for split, own in rows.groupby("split")
    }
    caption = "The legend gives each model's AUC. A nested curve is the mean of the outer folds' curves."
    figure = models_roc_figure(panels)
    return Picture.of("models_roc", "ROC curves of each model", caption, figure, evidence.synthetic)


def _decisions(evidence: Evidence, names: list[str], sides: dict[str, pd.Index]) -> Picture:
    panels = {
        SPLIT_NAMES[split]: (
            evidence.data.subset(ids).y,
            {model_name(name): evidence.scored(ids, name).prediction for name in names},
        )
        for split, ids in sides.items()
    }
    caption = (
        "At each threshold, the highest curve is the most useful model. Small differences may be chance."
    )
    figure = decision_figure(panels)
    return Picture.of(
        "models_decision_curve", "Decision curves of each model", caption, figure, evidence.synthetic
    )


def _confusion(evidence: Evidence, names: list[str], split: str, ids: pd.Index) -> Picture:
    scored = {model_name(name): evidence.scored(ids, name) for name in names}
    panels = {name: (one.y, one.prediction >= one.threshold) for name, one in scored.items()}
    return Picture.of(
        "models_confusion",
        "Each model's calls against the observed outcomes",
        f"{SPLIT_NAMES[split]}. Counts (the mean over any repeats), with the share of each row.",
        confusion_figure(panels, evidence.model.card.outcome_kind.labels),
        evidence.synthetic,
    )
