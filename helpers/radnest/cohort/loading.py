"""This module takes a study's sheets in, and gives its outcomes, its predictors and its dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort.columns import derived
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.leakage_checks import LeakageFindings, check_for_leakage
from radnest.cohort.columns.predictors import read_predictors
from radnest.cohort.columns.proposing import propose_dictionary
from radnest.cohort.columns.recipe import Recipe, columns_for_a_model, harmless_values
from radnest.cohort.columns.suggesting import likely_treatment_days
from radnest.cohort.columns.values import Learnt, find_unit, read_answers, read_column, read_template_column
from radnest.cohort.counting import CountedRows, count_rows
from radnest.cohort.endpoints.outcomes import Outcomes, read_outcomes, volumes_over_time
from radnest.cohort.log import OpenQuestionsError, Question
from radnest.cohort.patients.grouping import find_patients
from radnest.cohort.patients.id_column import identifies_people
from radnest.cohort.patients.identity import (
    RowNames,
    ask_about_rows_for_structures,
    describe_near_copies,
    possible_lesion_columns,
)
from radnest.cohort.patients.matching import first_spelling
from radnest.cohort.reading.tables import as_frame
from radnest.cohort.sheets import Sheet, open_sheets
from radnest.columns import FeatureGroup
from radnest.errors import InputError, listing
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol.whole import Protocol

_MOST_HEADERS_LISTED = 20


@dataclass(frozen=True)
class Cohort:
    """This is all that a study takes from its sheets."""

    rows: pd.DataFrame
    """Each row's outcome and other facts, by its name. What is unknown is empty, NaN or NaT."""
    predictors: pd.DataFrame
    """The predictors, on the same index. They are float64, or object for categories."""
    kinds: dict[str, FeatureGroup]
    outcome_kind: OutcomeKind
    names: RowNames
    patients: list[str]
    """A name for each row's patient."""
    follow_up: pd.DataFrame
    """The volumes and months behind each row's outcome: the fields of `endpoints.rules.Result`."""
    dictionary: list[ColumnMeaning]
    recipe: Recipe
    harmless_values: set[str]
    """The values in `table.dictionary` that may leave the study, since they point to no one patient."""
    leakage: LeakageFindings
    notes: list[str]
    questions: list[Question]
    """What must be settled before the cohort can be used. `load_cohort` gives no cohort that has any."""
    ids_identify: bool = False
    """Whether the IDs are hospital numbers or names, and not codes that were made for the study."""
    possible_lesion_columns: dict[str, list[str]] = field(default_factory=dict)
    """The cells of the columns that the outlines may show to be the lesions' names, by header."""
    outcome_labels_in_the_sheet: tuple[str, ...] = ()
    """The labels of a ready outcome, before the user's own names replace them."""
    likely_treatment_dates: dict[str, date] = field(default_factory=dict)
    """Each row's day of treatment, even if the user has not chosen that column. Scans are checked by it."""
    outcome_cautions: list[str] = field(default_factory=list)
    """What the verdict must say of how the outcome is defined."""
    volumes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each follow-up scan's `months` and relative `change` in volume, under its row's name."""

    @property
    def outcomes_differ(self) -> bool:
        """Whether there is anything to predict: not everyone with an outcome has the same."""
        return len(self.rows[list(self.outcome_kind.columns)].dropna().drop_duplicates()) > 1

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column that is not a predictor."""
        unused = [meaning for meaning in self.dictionary if meaning.role != "predictor"]
        return {meaning.header or meaning.name: meaning.reason for meaning in unused}


def load_cohort(
    paths: Path | Sequence[Path], protocol: Protocol, with_scans: bool, volumes: Path | None = None
) -> Cohort:
    """Read a study's sheet, or several that are joined by ID. Raise OpenQuestionsError if any are open.

    `volumes` is a further file with serial volumes, a row for each scan.
    """
    cohort = draft_cohort(paths, protocol, with_scans, volumes)
    if cohort.questions:
        raise OpenQuestionsError(cohort.questions)
    return cohort


def draft_cohort(
    paths: Path | Sequence[Path], protocol: Protocol, with_scans: bool, volumes: Path | None = None
) -> Cohort:
    """Read as `load_cohort` does, but give the cohort with its open questions, to show them."""
    sheet, serial = open_sheets(paths, protocol.table, volumes, needs_ids=with_scans)
    return cohort_in(sheet, serial, protocol, with_scans)


def cohort_in(sheet: Sheet, serial: Sheet | None, protocol: Protocol, with_scans: bool) -> Cohort:
    """Give the cohort of sheets that are open already, with its open questions."""
    log = sheet.log
    with_scans = with_scans or (sheet.has("scan") and sheet.has("mask"))
    if with_scans:
        _ask_for_ids(sheet)
    names = RowNames.of(sheet)
    ask_about_rows_for_structures(sheet, names)
    log.notes += describe_near_copies(sheet, names)
    grouping = find_patients(sheet, names)
    outcomes = read_outcomes(sheet, serial, protocol.endpoint)
    follow_up = outcomes.results.set_axis(names.index)

    proposed = propose_dictionary(sheet, grouping.headers)
    chosen = read_predictors(sheet, proposed, follow_up["baseline_cm3"].to_numpy(), with_scans)
    predictors = as_frame(chosen.values, names.index)
    counted = count_rows(sheet, names, grouping, outcomes, None if with_scans else predictors)
    if not with_scans:
        _ask_for_predictors(sheet, predictors, counted.outcome)
    for words, rows in derived.likely_slips(chosen.values).items():
        log.notes.append(f"Check {listing(names.index[rows])}: {words}.")

    facts = as_frame(_facts(sheet, outcomes, counted, grouping.groups), names.index)
    dictionary = _with_outcome_values(chosen.dictionary, outcomes)
    leakage = check_for_leakage(sheet, dictionary, predictors, facts, outcomes.kind, grouping.patients)
    patients = pd.Series(grouping.patients, names.index)
    recipe = Recipe(
        columns=columns_for_a_model(sheet, dictionary, chosen.given, predictors, patients),
        alpha_beta_gy=protocol.table.alpha_beta_gy,
        given=tuple(chosen.given),
        from_mask=chosen.from_mask,
    )
    volumes = volumes_over_time(sheet, serial, protocol.endpoint)
    return Cohort(
        rows=facts,
        predictors=predictors,
        kinds=chosen.groups,
        outcome_kind=outcomes.kind,
        names=names,
        patients=grouping.patients,
        follow_up=follow_up,
        dictionary=dictionary,
        recipe=recipe,
        harmless_values=_values_that_may_be_shared(sheet, patients),
        leakage=leakage,
        notes=log.notes + log.describe_odd_cells(),
        questions=log.questions,
        ids_identify=sheet.has("id") and identifies_people(sheet.column("id")),
        possible_lesion_columns=possible_lesion_columns(sheet),
        outcome_labels_in_the_sheet=outcomes.labels_in_the_sheet,
        likely_treatment_dates=likely_treatment_days(sheet, names.index) if with_scans else {},
        outcome_cautions=outcomes.cautions,
        volumes=volumes.set_axis(names.index[volumes["row"].to_numpy(int)]).drop(columns="row"),
    )


def _ask_for_ids(sheet: Sheet) -> None:
    if not sheet.has("id") and not sheet.has("scan"):
        sheet.log.ask(
            "",
            f"No column of patient IDs was found in {sheet.table.label}, so its rows cannot be matched to "
            "the scans. Name it in table.id (--id). The columns are "
            f"{listing(sheet.table.headers, _MOST_HEADERS_LISTED)}.",
        )


def _ask_for_predictors(sheet: Sheet, predictors: pd.DataFrame, outcome: np.ndarray) -> None:
    """Ask if a study without scans has no predictors, or none in the rows that have an outcome."""
    if predictors.columns.empty:
        sheet.log.ask(
            "",
            f"No column of {sheet.table.label} is a predictor, and no scans were given. Name the columns "
            "that were known before treatment in table.predictors (--predictors), or give all for ready-made "
            "features.",
        )
    has_values = predictors.notna().any(axis=1).to_numpy()
    has_an_outcome = ~np.isnan(outcome)
    if has_values.any() and has_an_outcome.any() and not has_values[has_an_outcome].any():
        sheet.log.ask(
            "",
            f"In {sheet.table.label}, the outcomes stand in other rows than the predictors, as in an export "
            "with a row for each visit. Save the first visit and the outcomes as two files, and give the "
            "study both.",
        )


def _facts(sheet: Sheet, outcomes: Outcomes, counted: CountedRows, groups: Sequence[str]) -> dict:
    """Give the columns of `Cohort.rows`."""
    return {
        **counted.outcome_columns,
        "date": _treatment_dates(sheet),
        "group": groups,
        "reason": counted.reasons,
        "follow_up_months": outcomes.results["follow_up_months"].to_numpy(),
        "volume_change": outcomes.results["volume_change"].to_numpy(),
        "scan": sheet.texts("scan"),
        "mask": sheet.texts("mask"),
        "site": _sites(sheet),
        **_survival(sheet),
    }


def _values_that_may_be_shared(sheet: Sheet, patients: pd.Series) -> set[str]:
    harmless: set[str] = set()
    rare: set[str] = set()
    for header in sheet.statements.keys() & sheet.table.columns.keys():
        own = harmless_values(sheet, header, patients)
        harmless.update(own)
        rare.update(sheet.statement(header).values.keys() - own.keys())
    return harmless - rare


def _with_outcome_values(dictionary: list[ColumnMeaning], outcomes: Outcomes) -> list[ColumnMeaning]:
    completed = []
    for meaning in dictionary:
        if meaning.role == "outcome":
            meaning = meaning.model_copy(update={"values": outcomes.counts_as, "kind": outcomes.column_kind})
        completed.append(meaning)
    return completed


def _treatment_dates(sheet: Sheet) -> np.ndarray:
    """Give the dates by which the split is made."""
    header = sheet.role("date")
    if header:
        dates = read_column(sheet, ColumnMeaning(header=header, name=header, role="date", kind="date"))
    else:
        dates = read_template_column(sheet, "treatment_date")
    if sheet.settings.day_zero and not header:
        # Days that are counted from each patient's own first scan do not say who was treated last.
        dates = np.full_like(dates, "NaT")
    return dates.astype("datetime64[ns]")


def _sites(sheet: Sheet) -> list[str]:
    header = sheet.role("site")
    if header is None:
        return [""] * len(sheet)
    return first_spelling(sheet.table[header].texts)


def _survival(sheet: Sheet) -> dict[str, np.ndarray]:
    """Give the months to death or last contact, and whether they ended in the event."""
    time = sheet.role("survival_time")
    event = sheet.role("survival_event")
    months = events = np.full(len(sheet), np.nan)
    if bool(time) != bool(event):
        raise InputError(
            "Survival needs both a column of times and a column of events, but only one is chosen. "
            "Set both table.survival_time and table.survival_event."
        )
    if time and event:
        events = read_answers(sheet.table[event], sheet.log)
        with sheet.log.going_on(time):
            unit = find_unit(sheet, time, "survival_time", "time")
            meaning = ColumnMeaning(header=time, name="", role="after-treatment", kind="number", unit=unit)
            months = read_column(sheet, meaning, Learnt(unit="months"))
            negative = np.flatnonzero(months < 0).tolist()
            sheet.log.reject_cells(
                sheet.table[time], negative, "is below zero", "Correct it, or empty the cell"
            )
            months[negative] = np.nan
    return {"survival_months": months, "survival_event": events}
