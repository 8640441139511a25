"""Survival of the patients whom the model calls one way and the other."""

import pandas as pd

from radnest.columns import readable_name
from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.survival import survival_figure
from radnest.report.sections.subgroups import levels_of, whose_predictions
from radnest.report.tables.odds_and_survival import survival_table
from radnest.stats.survival import ALL_PATIENTS, kaplan_meier

_TITLE = "Survival by predicted group"


def survival(evidence: Evidence) -> Section | None:
    if not evidence.asks_for("survival"):
        return None
    rows = _one_row_a_patient(evidence)
    if len(rows) < 2 * FEWEST_PATIENTS:
        absent = (
            "No survival curves were drawn, since too few patients have a survival time. Name its columns in "
            "table.survival_time and table.survival_event."
        )
        return Section(_TITLE, [Paragraph(absent)])
    parts, remarks = _subgroups(evidence, rows.index)
    panels = {
        name: kaplan_meier(
            *(rows.loc[ids, column] for column in ("survival_months", "survival_event", "call"))
        )
        for name, ids in {ALL_PATIENTS: rows.index, **parts}.items()
    }
    caption = (
        f"Kaplan-Meier curves with 95% bands; ticks mark the end of a follow-up. The groups come from "
        f"{whose_predictions(evidence)}, so no patient's own outcome put them there."
    )
    blocks: list[Block] = [
        *map(Paragraph, remarks),
        Picture.of("survival", _TITLE, caption, survival_figure(panels, "Survival"), evidence.synthetic),
        ReportTable("table_survival", "Median survival", survival_table(panels)),
    ]
    methods = (
        "Survival was estimated by Kaplan and Meier's method with log-log bands, and compared between the "
        "predicted groups by the log-rank test."
        + " A patient with several cases counted once, by the case with the highest probability."
        * evidence.has_repeated_patients
    )
    tests = pd.DataFrame(
        [(name, one.statistic, one.p) for name, one in panels.items()], columns=["patients", "statistic", "p"]
    )
    return Section(_TITLE, blocks, {"log_rank": tests}, methods=[Paragraph(methods, lead="Survival.")])


def _one_row_a_patient(evidence: Evidence) -> pd.DataFrame:
    calls = [f"Predicted: {label}" for label in evidence.model.card.outcome_kind.labels]
    rows = evidence.table("predictions").set_index("id").loc[evidence.data.features.index]
    rows = rows.join(evidence.rows[["survival_months", "survival_event"]]).assign(
        patient=evidence.data.patients, call=pd.Categorical.from_codes(rows["predicted"].astype(int), calls)
    )
    known = rows.dropna(subset=["survival_months", "survival_event"])
    return known.sort_values("probability", kind="stable").drop_duplicates("patient", keep="last")


def _subgroups(evidence: Evidence, among: pd.Index) -> tuple[dict[str, pd.Index], list[str]]:
    if (name := evidence.protocol.report.survival_subgroup) is None:
        return {}, []
    if name not in evidence.clinical:
        return {}, [
            f"There are no curves by {name}: report.survival_subgroup must be one of the clinical predictors "
            f"({listing(evidence.clinical, 20) or 'there are none'})."
        ]
    levels = levels_of(evidence.data.features.loc[among, name], evidence.patients)
    parts = {f"{readable_name(name)}: {level}": ids for level, ids in levels.items()}
    small = [part for part, ids in parts.items() if evidence.patients[ids].nunique() < FEWEST_PATIENTS]
    remarks = [f"Too few patients for curves of their own: {listing(small)}."] * bool(small)
    return {part: ids for part, ids in parts.items() if part not in small}, remarks
