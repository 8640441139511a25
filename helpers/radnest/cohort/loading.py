"""From the clinical sheet to outcomes and predictors."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort import clinical, identity
from radnest.cohort.giveaways import refuse_giveaways
from radnest.cohort.outcomes import read_outcomes
from radnest.cohort.predictors import choose_predictors, resolve
from radnest.cohort.recipe import Recipe
from radnest.cohort.sheets import Sheet, open_sheets
from radnest.cohort.tables import as_frame
from radnest.columns import FeatureGroup
from radnest.errors import InputError, listing
from radnest.outcomes.kind import OutcomeKind
from radnest.outcomes.yes_no.kind import YesNo
from radnest.packing import State
from radnest.protocol.whole import Protocol


@dataclass(frozen=True)
class Cohort:
    rows: pd.DataFrame
    """By row ID. Unknown text is empty, an unknown number NaN, an unknown date NaT."""
    predictors: pd.DataFrame
    """On the same index: float64, or object for categories."""
    kinds: dict[str, FeatureGroup]
    left_out: dict[str, str]
    """The reason for each column that is not a predictor."""
    notes: list[str]
    outcome_kind: OutcomeKind
    recipe: State
    ids_identify: bool = False
    """Whether the IDs are hospital numbers or names, and so must not leave the study's folder."""


def load_cohort(path: Path, protocol: Protocol, with_scans: bool, volumes: Path | None = None) -> Cohort:
    """`volumes` is a second file with serial volumes, a row a scan."""
    sheet, serial = open_sheets(path, protocol.table, volumes)
    sheet, notes = identity.identified(sheet)
    label = sheet.table.label
    with_scans = with_scans or (sheet.has("scan") and sheet.has("mask"))
    if with_scans and not sheet.has("id") and not sheet.has("scan"):
        raise InputError(
            f"No column of patient IDs was found in {label}, so its rows cannot be matched to the scans. "
            f"Name it in table.id (--id). The columns are {listing(sheet.table.headers, 20)}."
        )
    index = identity.row_ids(sheet)
    groups, group_notes = identity.groups(sheet)
    outcomes = read_outcomes(sheet, serial, protocol.endpoint)
    results, copies = outcomes.results, identity.copies(sheet)
    rows = as_frame(
        {
            "outcome": np.where(copies, np.nan, results["outcome"]),
            "date": _treatment_dates(sheet),
            "group": groups,
            "reason": np.where(copies, "a copy of an earlier row", results["reason"]).tolist(),
            "follow_up_months": results["follow_up_months"].to_numpy(),
            "volume_change": results["volume_change"].to_numpy(),
            "scan": sheet.texts("scan"),
            "mask": sheet.texts("mask"),
            **_site_and_survival(sheet),
        },
        index,
    )
    with_scans = with_scans or bool(((rows["scan"] != "") & (rows["mask"] != "")).any())
    chosen = choose_predictors(sheet, results["baseline_cm3"].to_numpy(), with_scans)
    if not chosen.values and not with_scans:
        raise InputError(
            f"No column of {label} is a predictor, and no scans were given. Name the columns that were known "
            "before treatment in table.predictors (--predictors), or give all for ready-made features."
        )
    predictors = as_frame(chosen.values, index)
    vouched = [
        resolve(sheet, name, "table.known_before_treatment") for name in protocol.table.known_before_treatment
    ]
    refuse_giveaways(predictors.drop(columns=vouched, errors="ignore"), rows["outcome"], label)
    notes += group_notes + outcomes.notes
    notes += [
        f"Check {listing(index[who])}: {words}." for words, who in clinical.doubts(chosen.values).items()
    ]
    recipe = Recipe.of(sheet, chosen, groups).model_dump()
    return Cohort(rows, predictors, chosen.kinds, chosen.left_out, notes, YesNo(outcomes.labels), recipe)


def _treatment_dates(sheet: Sheet) -> np.ndarray:
    header = sheet.role("date")
    dates = (sheet.dates_under(header) if header else sheet.dates("treatment_date")).astype("datetime64[ns]")
    # Days counted from each patient's own first scan do not say who was treated last.
    hidden = sheet.settings.day_zero and not header
    return np.full_like(dates, "NaT") if hidden else dates


def _site_and_survival(sheet: Sheet) -> dict[str, np.ndarray | list[str]]:
    site, time, event = map(sheet.role, ("site", "survival_time", "survival_event"))
    if bool(time) != bool(event):
        raise InputError(
            "Survival needs both table.survival_time and table.survival_event. Set the other too."
        )
    unknown = np.full(len(sheet.table), np.nan)
    months = sheet.measured(time, "survival_time", "months") if time else unknown
    if time and (months < 0).any():
        raise sheet.table.refusal(
            time, int((months < 0).argmax()), "is below zero. Correct it, or empty the cell"
        )
    return {
        "site": identity.first_spelling(sheet.table.texts(site)) if site else [""] * len(unknown),
        "survival_months": months,
        "survival_event": sheet.table.answers(event) if event else unknown,
    }
