"""The grid of models: how each of its cells did in the inner folds of the final fit.

A cell is one source of features (a sequence and a region), one selection and one classifier. Its RSD, the
relative standard deviation, is the SD of the main measure over the inner folds divided by its mean.
"""

import pandas as pd

from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import Origin
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.heat_maps import grid_figure
from radnest.report.prose import Prose
from radnest.report.words import capital, classifier_name, rounded

_PROSE = Prose(__name__)
_MODELS_SHOWN = 10


def grid(evidence: Evidence) -> Section | None:
    """Write the choice from each grid that the protocol has, with heat maps of all its cells."""
    cells = evidence.read("grid")
    if cells is None:
        return None
    blocks: list[Block] = []
    grids = _with_readable_names(cells).groupby("model", sort=False)
    for number, (name, own_cells) in enumerate(grids, start=1):
        file_name = "grid"
        if number > 1:
            file_name = f"grid{number}"
        blocks += _describe_grid(evidence, str(name), own_cells, file_name)
    return Section("The grid of models", blocks)


def _with_readable_names(cells: pd.DataFrame) -> pd.DataFrame:
    """Give grid.csv with the words for each cell's `source`, `selection` and classifier (`short_title`)."""
    sources = []
    for sequence, region in cells[["sequence", "region"]].to_numpy(object, na_value=""):
        if region:
            sources.append(capital(str(Origin(str(sequence), region))))
        else:
            sources.append("All columns")
    short_titles = [CLASSIFIERS[name].short_title or classifier_name(name) for name in cells["classifier"]]
    selections = cells["selection"].astype(str).map(capital)
    return cells.assign(source=sources, selection=selections, short_title=short_titles)


def _chosen_cell(cells: pd.DataFrame) -> pd.Series:
    return cells[cells["chosen"] == 1].iloc[0]


def _describe_grid(evidence: Evidence, name: str, cells: pd.DataFrame, file_name: str) -> list[Block]:
    kind = evidence.outcome_kind
    chosen = _chosen_cell(cells)
    finding = _PROSE.write(
        "finding",
        kind=kind,
        name=name,
        cell_count=len(cells),
        stable_count=int((cells["stable"] * cells["eligible"]).sum()),
        chosen=chosen,
        classifier=classifier_name(chosen["classifier"]),
    )

    best = cells.sort_values(["chosen", kind.measure], ascending=False, kind="stable").head(_MODELS_SHOWN)
    table = ReportTable(
        f"table_{file_name}",
        f"The chosen model, and the others with the best {kind.measure_name}",
        _lay_out(best, kind),
        _PROSE.write("note", kind=kind, idle_count=int((cells["learnt"] == 0).sum())),
    )

    # A model that learnt nothing is perfectly steady, which must not look like a merit.
    cells = cells.assign(rsd=cells["rsd"].where(cells["learnt"] == 1))
    measure_words = f"Cross-validated {kind.measure_name}"
    return [
        Paragraph(finding),
        table,
        _heat_map(evidence, cells, kind.measure, measure_words, file_name, higher_is_better=True),
        _heat_map(evidence, cells, "rsd", "RSD (SD over mean)", file_name, higher_is_better=False),
    ]


def _heat_map(
    evidence: Evidence, cells: pd.DataFrame, column: str, words: str, file_name: str, higher_is_better: bool
) -> Picture:
    """Draw one column of grid.csv, with a panel of selections by classifiers for each source."""
    selections = cells["selection"].unique()
    classifiers = cells["short_title"].unique()
    panels = {}
    for source, own_cells in cells.groupby("source", sort=False):
        panel = own_cells.pivot(index="selection", columns="short_title", values=column)
        panels[str(source)] = panel.reindex(index=selections, columns=classifiers)

    chosen = _chosen_cell(cells)
    outlined = (chosen["source"], chosen["selection"], chosen["short_title"])
    figure = grid_figure(panels, words, outlined, higher_is_better)
    caption = _PROSE.write("caption")
    return Picture.of(f"{file_name}_{column}", f"{words} of every model", caption, figure, evidence.synthetic)


def _lay_out(cells: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    lines = []
    for _, cell in cells.iterrows():
        remarks = []
        if cell["chosen"]:
            remarks.append("chosen")
        if not cell["stable"]:
            remarks.append("unstable")
        if not cell["eligible"]:
            remarks.append("holds patients' rows")
        line = {
            "Features": cell["source"],
            "Selection": cell["selection"],
            "Classifier": classifier_name(cell["classifier"]),
            kind.measure_name: rounded(cell[kind.measure], 3),
            "RSD": f"{cell['rsd']:.1%}",
            "Note": ", ".join(remarks),
        }
        lines.append(line)
    return pd.DataFrame(lines)
