"""The grid of models: every one's AUC and RSD in the inner folds of the final fit."""

import pandas as pd

from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import Origin
from radnest.errors import counted
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.heat_maps import grid_figure
from radnest.report.words import capital, classifier_name, rounded

_SHOWN = 10


def grid(evidence: Evidence) -> Section | None:
    if (table := evidence.read("grid")) is None:
        return None
    places = table[["sequence", "region"]].to_numpy(object, na_value="")
    table = table.assign(
        source=[
            capital(str(Origin(str(sequence), region))) if region else "All columns"
            for sequence, region in places
        ],
        selection=table["selection"].astype(str).map(capital),
        short=[CLASSIFIERS[name].short_title or classifier_name(name) for name in table["classifier"]],
    )
    blocks = [
        block
        for number, (name, rows) in enumerate(table.groupby("model", sort=False))
        for block in _one(evidence, str(name), rows, f"grid{number + 1 if number else ''}")
    ]
    return Section("The grid of models", blocks)


def _one(evidence: Evidence, name: str, rows: pd.DataFrame, file: str) -> list[Block]:
    chosen = rows[rows["chosen"] == 1].iloc[0]

    def heat_map(values: pd.Series, measure: str, higher_is_better: bool) -> Picture:
        order = {"index": rows["selection"].unique(), "columns": rows["short"].unique()}
        panels = {
            str(source): own.pivot(index="selection", columns="short", values="value").reindex(**order)
            for source, own in rows.assign(value=values).groupby("source", sort=False)
        }
        figure = grid_figure(
            panels, measure, (chosen.source, chosen.selection, chosen.short), higher_is_better
        )
        caption = (
            "Rows are selections and columns classifiers. Darker is better; the chosen model is outlined."
        )
        return Picture.of(
            f"{file}_{values.name}", f"{measure} of every model", caption, figure, evidence.synthetic
        )

    stable = int((rows["stable"] * rows["eligible"]).sum())
    finding = (
        f"Of {counted(len(rows), 'model')}, {stable} could be delivered and had a stable AUC in the inner "
        f"folds of the development set. Chosen as “{name}”: {chosen.source}; {chosen.selection}; "
        f"{classifier_name(chosen.classifier)}, with an AUC of {rounded(chosen.auc)} and an RSD of "
        f"{chosen.rsd:.1%}. The best of so many is partly lucky, so do not quote that AUC. Table 2 repeats "
        "the whole choice in each outer fold."
    )
    best = rows.sort_values(["chosen", "auc"], ascending=False, kind="stable").head(_SHOWN)
    note = "RSD is the SD of the inner folds' AUCs over their mean. Every model is in results/grid.csv."
    if idle := int((rows["learnt"] == 0).sum()):
        note += (
            f" With so few patients, {counted(idle, 'model')} learnt nothing in some fold: no RSD is drawn."
        )
    return [
        Paragraph(finding),
        ReportTable(
            f"table_{file}", "The chosen model, and the others with the best AUC", _shown(best), note
        ),
        heat_map(rows["auc"], "Cross-validated AUC", True),
        heat_map(rows["rsd"].where(rows["learnt"] == 1), "RSD (SD over mean)", False),
    ]


def _shown(rows: pd.DataFrame) -> pd.DataFrame:
    def standing(row: pd.Series) -> str:
        reasons = {"chosen": row.chosen, "unstable": not row.stable, "holds patients' rows": not row.eligible}
        return ", ".join(words for words, holds in reasons.items() if holds)

    return pd.DataFrame(
        {
            "Features": row.source,
            "Selection": row.selection,
            "Classifier": classifier_name(row.classifier),
            "AUC": rounded(row.auc, 3),
            "RSD": f"{row.rsd:.1%}",
            "Note": standing(row),
        }
        for _, row in rows.iterrows()
    )
