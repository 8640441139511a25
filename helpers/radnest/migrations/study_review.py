"""This module sets what release 0.2.0 read from a study's sheet beside what this release reads from it.

A difference is of one of two kinds. Where this release merely has a better default, the study keeps its
earlier reading, in the setting `table.kept_readings`. Every other difference is a misreading, and is told.
"""

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pandas as pd

from radnest.cohort.columns.template import BEFORE_TREATMENT
from radnest.cohort.counting import A_COPY_UNDER_ANOTHER_ID
from radnest.cohort.loading import Cohort
from radnest.cohort.log import Question
from radnest.columns import image_group, is_short_feature_name
from radnest.errors import InputError, counted, listing
from radnest.migrations.earlier_results import EarlierResults
from radnest.migrations.scan_review import review_scans
from radnest.migrations.stored_reading import ReadFile, StoredReading, differing_rows
from radnest.protocol.cohort import KeptReadings

_NAMES_LISTED = 4
_FEWEST_SHORT_NAMES_THAT_ENTER = 10
_OUTCOME_COLUMNS = {
    "outcome": "the outcome",
    "follow_up_months": "the length of follow-up",
    "volume_change": "the change in volume",
}
_SWAPPED_DATES = "had day and month swapped"
"""These words stand in the note on dates that a spreadsheet has swapped."""


def review_study(folder: Path, read: ReadFile) -> EarlierResults | None:
    """Review a study of format 1. Give None for any other, and for one whose files allow no review."""
    stored = _stored_reading(folder, read)
    if stored is None or (stored.rows.index.empty and stored.features.index.empty):
        return None
    try:
        review = _review(stored)
    except InputError:
        if stored.features.index.empty:
            return None
        fault = "The sheet cannot be read as it stands, and the next run says why."
        review = EarlierResults(model=stored.model, misreadings=(fault,))
    if not stored.with_scans:
        return review
    modalities, faults = review_scans(folder, read, stored)
    return review.model_copy(update={"modalities": modalities, "misreadings": (*review.misreadings, *faults)})


def review_beside(model_path: Path, model: str) -> EarlierResults | None:
    """Give the findings of the study in which a model or its bundle lies. `model` is the model's checksum."""
    for folder in model_path.absolute().parents[:2]:  # The second is for a model in previous/.

        def read(name: str, folder: Path = folder) -> bytes | None:
            path = folder / name
            return path.read_bytes() if path.is_file() else None

        with suppress(OSError, ValueError, AttributeError):
            saved = json.loads(read("study.json") or b"{}").get("earlier_results")
            review = EarlierResults.model_validate(saved) if saved else review_study(folder, read)
            if review and review.model == model:
                return review
    return None


def cohort_as_stored(folder: Path, read: ReadFile, review: EarlierResults | None) -> Cohort | None:
    """Give the rows by whose names a study of format 1 knows its split and its exclusions, or else None.

    They are those of its own copy of the sheet, since the original may have been edited since.
    """
    if review is None:
        return None
    stored = _stored_reading(folder, read)
    with suppress(InputError):
        if stored:
            return stored.read_anew(kept_readings=review.kept_readings)
    return None


def _stored_reading(folder: Path, read: ReadFile) -> StoredReading | None:
    with suppress(InputError, OSError, ValueError, KeyError, TypeError):
        inputs = json.loads(read("study.json") or b"{}")
        if inputs.get("format_version") == 1 and inputs["table"]:
            return StoredReading.of(folder, inputs, read)
    return None


def _review(stored: StoredReading) -> EarlierResults:
    cohort, kept = _keep_earlier_readings(stored)
    if stored.features.index.empty:
        return EarlierResults(model=stored.model, kept_readings=kept)

    used = stored.features.index.intersection(cohort.rows.index)
    patients = pd.Series(cohort.patients, cohort.rows.index)[used]
    counted_apart = _rows_counted_apart(stored, cohort, patients, kept)
    misreadings = counted_apart + _unfit_predictors(stored, cohort) + _changed_values(stored, cohort)
    misreadings += dict.fromkeys(map(_describe_question, cohort.questions))
    if any(_SWAPPED_DATES in note for note in cohort.notes):
        misreadings.append("Some dates were read with day and month swapped, as a spreadsheet had left them.")

    still_used = used[cohort.rows.loc[used, "reason"] == ""]
    sides = stored.split.reindex(index=still_used, columns=["split"])["split"]
    identifiers = [
        meaning.name for meaning in cohort.dictionary if _identifies(meaning.role, meaning.caution)
    ]
    site = cohort.leakage.site
    return EarlierResults(
        model=stored.model,
        misreadings=tuple(misreadings),
        site=str(site or ""),
        site_alone=site.value if site else None,
        cautions=tuple(cohort.leakage.cautions),
        used_identifiers=bool(misreadings) and bool(stored.features.columns.isin(identifiers).any()),
        split_divides_patients=bool((sides.groupby(patients[still_used]).nunique() > 1).any()),
        kept_readings=kept,
    )


def _identifies(role: str, caution: str) -> bool:
    return role in ("id", "patient", "identifier") or "hospital numbers" in caution or "birth" in caution


# Better defaults


def _keep_earlier_readings(stored: StoredReading) -> tuple[Cohort, KeptReadings]:
    """Find what makes the sheet be read as it was, and give it with the cohort that is then read."""
    kept: KeptReadings = {}
    cohort = stored.read_anew()
    unrecognised = _newly_recognised(stored, cohort)
    if unrecognised:
        kept["unrecognised"] = unrecognised
        cohort = stored.read_anew(kept_readings=kept)

    unused = _newly_used(stored, cohort)
    if unused:
        kept["unused"] = unused
    changed = stored.changed_predictors(cohort)
    as_spelt = []
    for meaning in cohort.dictionary:
        if meaning.kind == "category" and meaning.header and meaning.name in changed:
            as_spelt.append(meaning.header)
    if as_spelt:
        kept["as_spelt"] = tuple(as_spelt)
    if unused or as_spelt:
        cohort = stored.read_anew(kept_readings=kept)
    return cohort, kept


def _newly_recognised(stored: StoredReading, cohort: Cohort) -> tuple[str, ...]:
    """Give the headers that are now taken for IDs, for columns of the template, or for image features."""
    names = stored.rows.index.union(stored.features.index)
    has_other_ids = len(names) > 0 and cohort.rows.index.intersection(names).empty
    had_no_ids = has_other_ids and names.str.fullmatch(r"row-\d+(_.*)?").any()
    headers = []
    short_names = []
    for meaning in cohort.dictionary:
        is_new = meaning.name in cohort.predictors and meaning.name not in stored.features
        if had_no_ids and meaning.role in ("id", "identifier", "patient") and meaning.header:
            headers.append(meaning.header)  # Any of these could be taken for the IDs.
        elif has_other_ids and stored.with_scans and meaning.role == "id":
            headers.append(meaning.header)  # Release 0.2.0 went by people's names, if those came first.
        elif len(stored.features) and meaning.name in BEFORE_TREATMENT and meaning.header and is_new:
            headers.append(meaning.header)
        elif len(stored.features) and is_short_feature_name(meaning.header):
            short_names.append(meaning.header)
    if len(short_names) >= _FEWEST_SHORT_NAMES_THAT_ENTER:
        headers += short_names
    return tuple(headers)


def _newly_used(stored: StoredReading, cohort: Cohort) -> tuple[str, ...]:
    """Give the headers of the predictors that release 0.2.0 left out."""
    if stored.features.index.empty:
        return ()
    headers = []
    for meaning in cohort.dictionary:
        may_have_been_deleted = "features.csv" in stored.edited and image_group(meaning.header)
        is_new = meaning.name in cohort.predictors and meaning.name not in stored.features
        if is_new and meaning.name == meaning.header and not may_have_been_deleted:
            headers.append(meaning.header)
    return tuple(headers)


# Misreadings


def _rows_counted_apart(
    stored: StoredReading, cohort: Cohort, patients: pd.Series, kept: KeptReadings
) -> list[str]:
    """Say if rows of one patient were taken for several patients. `patients` names those of the used rows."""
    if patients.is_unique:
        return []
    as_stated = stored.read_anew(kept_readings=kept, find_patients=False)
    earlier_count = pd.Series(as_stated.patients, as_stated.rows.index)[patients.index].nunique()
    if earlier_count == patients.nunique():
        return []
    cause = "rows of one patient were counted apart"
    if (cohort.rows["reason"] == A_COPY_UNDER_ANOTHER_ID).any():
        cause = "some were entered twice"
    return [
        f"It counted {counted(earlier_count, 'patient')} where there are {patients.nunique():,}, because "
        f"{cause}. A model that has seen a patient before looks better than it is."
    ]


def _unfit_predictors(stored: StoredReading, cohort: Cohort) -> list[str]:
    """Name the predictors that are now kept out, by the reason."""
    names_by_reason = defaultdict(list)
    for meaning in cohort.dictionary:
        if meaning.role != "predictor" and meaning.name in stored.features and meaning.header:
            names_by_reason[meaning.reason.partition(";")[0]].append(f"'{meaning.header}'")
    sentences = []
    for reason, names in names_by_reason.items():
        sentences.append(f"It learnt from {listing(names, _NAMES_LISTED)}, which it should not ({reason}).")
    return sentences


def _changed_values(stored: StoredReading, cohort: Cohort) -> list[str]:
    """Say which outcomes and predictors are now read otherwise. An edited table cannot show that."""
    sentences = []
    if "cohort.csv" not in stored.edited:
        sentences += _changed_outcomes(stored, cohort)
    if "features.csv" in stored.edited:
        return sentences

    gone = stored.features.index.difference(cohort.rows.index)
    if len(gone):
        sentences.append(f"It took {counted(len(gone), 'row')} for patients that the sheet does not have.")
    unknown = []
    other = []
    for name, rows in stored.changed_predictors(cohort).items():
        place = f"'{name}' ({counted(len(rows), 'row')})"
        if cohort.predictors.loc[rows, name].isna().all():
            unknown.append(place)
        else:
            other.append(place)
    if unknown:
        sentences.append(
            'It took impossible values, or codes for "unknown" such as -99, for true values of '
            f"{listing(unknown, _NAMES_LISTED)}."
        )
    if other:
        sentences.append(f"It read other values than the sheet gives for {listing(other, _NAMES_LISTED)}.")
    return sentences


def _changed_outcomes(stored: StoredReading, cohort: Cohort) -> list[str]:
    shared = stored.rows.index.intersection(cohort.rows.index)
    present = cohort.rows.loc[shared]
    present = present[present["reason"] != A_COPY_UNDER_ANOTHER_ID]
    earlier = stored.rows.loc[present.index]

    sentences = []
    is_unknown_now = present["outcome"].isna() & earlier["outcome"].notna()
    if is_unknown_now.any():
        sentences.append(
            f"It gave an outcome to {counted(int(is_unknown_now.sum()), 'row')} whose outcome is not known, "
            "as when a patient is lost to follow-up or a date cannot be right."
        )
    has_an_outcome = present["outcome"].notna()
    for column, words in _OUTCOME_COLUMNS.items():
        if column not in earlier:
            continue
        rows = differing_rows(earlier.loc[has_an_outcome, column], present.loc[has_an_outcome, column])
        if len(rows):
            sentences.append(f"It misread {words} in {counted(len(rows), 'row')}.")
    return sentences


def _describe_question(question: Question) -> str:
    """Put a question that 0.2.0 did not ask into a sentence without the names of files or any cells."""
    if "before-treatment" in question.answers:
        finding, _, _ = question.text.partition(" Leave it out with")
        return "The predictor '" + finding.partition(", '")[2]
    if "predictor" in question.answers:
        return question.text.partition(" Leave it out with")[0]
    subject = f"the column '{question.column}'" if question.column else "the sheet"
    return f"It passed over a doubt about {subject}, which the next run asks you to settle."
