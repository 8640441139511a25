"""Running a later step, and showing what it made."""

from collections.abc import Sequence

import ipywidgets as widgets
import pandas as pd

from radnest.app.controls import Tone, button, choice, heading, part, said
from radnest.app.session import Session
from radnest.app.stages import Stage, Waiting
from radnest.app.widgets.download import DownloadButton
from radnest.columns import feature_family, image_group, readable_name
from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.protocol.modalities import intensity_units
from radnest.report.figures.feature_histogram import feature_figure
from radnest.report.figures.style import as_png, mark_if_synthetic
from radnest.report.tables.main_paper import table_2, table_3
from radnest.study.records.lesion_matches import lesions_table
from radnest.study.store.folder import STEPS
from radnest.study.store.tables import read_table


def step_panel(session: Session, stage: Stage, step: str, what_next: str) -> list[widgets.Widget]:
    session.findings = {}
    session.needs(STEPS[STEPS.index(step) - 1])
    return _run(session, stage, step, ["train", step] if step == "report" else [step], what_next)


def whole_study_panel(session: Session, stage: Stage, what_next: str) -> list[widgets.Widget]:
    if "prepare" not in session.findings:
        raise Waiting("The study runs here once the scans are prepared.")
    session.findings = {"prepare": session.findings["prepare"]}
    if not session.stages.may_work:
        raise Waiting("The patients have changed.", "Run the study")
    return _run(session, stage, STEPS[-1], STEPS[1:], what_next)


def features_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("extract")
    folder = session.study.folder
    features = read_table(folder, "features.csv").set_index("id")
    patients = session.patients()
    numeric = list(features.select_dtypes("number"))
    if not numeric:
        return [DownloadButton(folder.path / "features.csv")]
    shown = stage.memory.get("feature", numeric[0])

    def show(name: str) -> None:
        stage.memory["feature"] = name
        stage.redraw()

    families = pd.Series(
        [feature_family(name) if image_group(name) else "Clinical" for name in features]
    ).value_counts()
    units = intensity_units(patients.protocol)
    words = {name: readable_name(name, units) for name in numeric}
    figure = mark_if_synthetic(feature_figure(features[shown], words[shown]), patients.synthetic)
    return [
        part("table", families.rename_axis("Family").reset_index(name="Features")),
        choice("Feature", words, shown, show),
        part("picture", as_png(figure, dpi=150), f"The spread of {words[shown]}", 560),
        said(f"In features.csv it is called {shown}.", "quiet"),
        DownloadButton(folder.path / "features.csv"),
    ]


def table_2_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("train")
    folder = session.study.folder
    parts = []
    table = table_2(read_table(folder, "results/performance.csv"), load_model(folder.path).card.outcome_kind)
    for split, rows in table.groupby("Validation", sort=False):
        parts += [heading(str(split)), part("long_table", rows.drop(columns="Validation"))]
    return [*parts, DownloadButton(folder.path / "model.radnest")]


def table_3_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("explain")
    folder = session.study.folder
    table = table_3(read_table(folder, "results/importance.csv"), load_model(folder.path).card.outcome_kind)
    return [part("table", table.drop(columns="Column", errors="ignore"))]


def figures_panel(session: Session, stage: Stage, names: Sequence[str]) -> list[widgets.Widget]:
    session.needs_findings("explain")
    paths = [session.study.folder.path / f"results/{name}.png" for name in names]
    return [
        part("picture", path.read_bytes(), path.stem, 440 if path.stem == "roc" else 700)
        for path in paths
        if path.is_file()
    ]


def _run(
    session: Session, stage: Stage, until: str, shown: Sequence[str], what_next: str
) -> list[widgets.Widget]:
    try:
        findings = session.run(until)
    except InputError as error:
        return refusal_with_a_way_on(error, session, stage)
    return [*(said(findings[step], _tone(session, step)) for step in shown), said(what_next, "note")]


def refusal_with_a_way_on(error: InputError, session: Session, stage: Stage) -> list[widgets.Widget]:
    """Show why a run was refused, with a button if the user can overrule that."""

    def confirm_ids() -> None:
        session.study.confirm_ids()
        stage.carry_on()

    def confirm_lesions() -> None:
        session.study.confirm_lesions()
        stage.carry_on()

    def redraw() -> None:
        session.redraw_split = True
        stage.carry_on()

    parts = [stage.refuse(error)]
    if "--confirm-ids" in str(error):
        parts.append(button("The IDs are right as they are now", confirm_ids))
    if "--confirm-lesions" in str(error):
        matches = lesions_table(session.patients(afresh=True).joined.lesion_matches)
        parts.append(part("long_table", matches.drop(columns="code").fillna("")))
        parts.append(button("The lesions are matched rightly", confirm_lesions))
    if "--redraw-split" in str(error):
        parts.append(button("Draw the test set again", redraw))
    return parts


def _tone(session: Session, step: str) -> Tone:
    """Green would read as praise for a model that is no better than chance."""
    if step == "train":
        return "good" if load_model(session.study.folder.path).card.validation.beats_chance else "doubt"
    return "good" if step == "extract" else ""
