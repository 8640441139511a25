"""Which columns are predictors. No choice here looks at an outcome."""

import re
from dataclasses import dataclass

import numpy as np

from radnest.cohort import cells, clinical
from radnest.cohort.dates import looks_like_dates
from radnest.cohort.sheets import Sheet
from radnest.cohort.tables import Table
from radnest.cohort.vocabulary import BEFORE_TREATMENT, header_words, recognised, suggestions
from radnest.columns import CLINICAL, FeatureGroup, image_group
from radnest.errors import InputError

_MOST_CATEGORIES = 20
_FEWEST_READY_FEATURES = 30
_ROLES = {
    "outcome": "the outcome",
    "date": "a date",
    "group": "names the patient",
    "site": "names the site",
    "survival_time": "known only after treatment",
    "survival_event": "known only after treatment",
}
_TEMPLATE_ROLES = {
    "id": "the ID",
    "lesion": "the lesion's number",
    "treatment_date": "a date",
    "scan": "a file's path",
    "mask": "a file's path",
}
_LATER = re.compile(
    r"follow|surviv|death|recurr|relaps|progress|salvage|retreat|respon[sd]|outcome|shrink|radionecro"
    r"|\b(last|final|after|fu|os|pfs|dfs|surv|dead|died|alive|event|censor(ed)?|change|delta|rano|recist)\d*\b"
    r"|\bpost(?! ?(contrast|gd|gad|erior|meno)) ?(op|treat|srs|gk|rt|surg|rad|vol)|\b(time|days|months) to\b"
    r"|vital|local ?control|failure|toxicit|complicat|adverse|vol\w* ?\d+ ?[my]\b"
    r"|\d ?(months?|mo|years?|yrs?)\b|\b(month|year) ?\d"
)
_IDENTIFIER = re.compile(r"\b(id|mrn|name|surname|initials|accession|unnamed)\b|^(index|no|nr|row)$")


@dataclass(frozen=True)
class Chosen:
    values: dict[str, np.ndarray]
    kinds: dict[str, FeatureGroup]
    left_out: dict[str, str]
    given: list[str]
    """The template's pre-treatment columns that the sheet itself fills."""
    from_mask: bool


def choose_predictors(sheet: Sheet, baselines: np.ndarray, with_scans: bool) -> Chosen:
    """`baselines` are the pre-treatment volumes that serial volumes may have supplied."""
    table, settings = sheet.table, sheet.settings
    barred = barred_columns(sheet)
    unwanted = {resolve(sheet, name, "table.leave_out") for name in settings.leave_out}
    asked = [] if settings.predictors == "all" else settings.predictors
    named = {resolve(sheet, name, "table.predictors") for name in asked}
    if refused := sorted(named & barred.keys()):
        raise InputError(
            f"The column '{refused[0]}' cannot be a predictor ({barred[refused[0]]}). "
            "Take it out of table.predictors (--predictors)."
        )
    template = [name for name in BEFORE_TREATMENT if sheet.has(name) and sheet.headers[name] not in barred]
    values = clinical.read_clinical(sheet, template)
    if not np.isnan(baselines).all() and sheet.headers.get(clinical.VOLUME) not in barred:
        stated = values.get(clinical.VOLUME, baselines)
        values[clinical.VOLUME] = np.where(np.isnan(stated), baselines, stated)
    given, from_mask = list(values), with_scans and bool(values)
    if from_mask:
        values.setdefault(clinical.VOLUME, np.full(len(table), np.nan))
    values = clinical.derive(values, settings.alpha_beta_gy, set(given) & set(clinical.OWN_SCALE))
    left_out = barred | dict.fromkeys(sorted(unwanted), "listed in table.leave_out")
    unwanted |= {name for name, header in sheet.headers.items() if header in barred}
    values = {name: values[name] for name in CLINICAL if name in values and name not in unwanted}
    if "total_max_dose_gy" in given:
        left_out[sheet.headers["total_max_dose_gy"]] = "enters as the maximum dose per fraction"
    mapped = set(sheet.headers.values())
    for header in table.headers:
        if header in left_out:
            continue
        if table.is_empty(header):
            if header not in values:
                left_out[header] = "empty"
        elif header not in mapped:
            wanted = header in named
            reason = "" if wanted else why_left_out(table, header, settings.predictors == "all")
            if header in values or header in CLINICAL:
                reason = "another column was named for it"
            column = None if reason else _read(table, header, insist=wanted)
            if column is None:
                left_out[header] = reason or "free text or dates"
            else:
                values[header] = column
    return Chosen(values, _kinds(values, with_scans), left_out, given, from_mask)


def resolve(sheet: Sheet, name: str, setting: str) -> str:
    """A predictor's name, from that or from the user's header for it."""
    if name in CLINICAL:
        return name
    header = sheet.table.require(name, setting)
    ours = [key for key in CLINICAL if sheet.headers.get(key) == header]
    return ours[0] if ours else header


def barred_columns(sheet: Sheet) -> dict[str, str]:
    """The headers that no setting can make a predictor, with the reason."""
    barred = {
        header: _TEMPLATE_ROLES.get(name, "known only after treatment")
        for name, header in sheet.headers.items()
        if name not in BEFORE_TREATMENT
    }
    return barred | {header: reason for role, reason in _ROLES.items() if (header := sheet.role(role))}


def why_left_out(table: Table, header: str, everything: bool) -> str:
    """For a column that the user has not named; empty if it enters. `everything` stands for `all`."""
    words = " ".join(header_words(header))
    if "diagnostics_" in header:
        return "describes the extraction, not the tumour"
    if _LATER.search(words):
        return "looks like follow-up; if it was known before treatment, tick it or name it in --predictors"
    if image_group(header):
        return ""
    if header in table.unnamed:
        return "has no header"
    is_measured = any("." in text for text in table.raw(header)[:20]) and words.endswith(" id")  # "GLCM ID"
    if recognised(header) == "id" or (_IDENTIFIER.search(words) and not is_measured):
        return "looks like an identifier"
    if re.search(r"\b(date|dob|birth|begin|start|end)\b", words):
        return "a date"
    if everything:
        return ""
    if likely := suggestions(header):
        return f"not chosen; if it is {' or '.join(likely)}, confirm that in table.columns"
    return "not chosen; if it was known before treatment, tick it or name it in --predictors"


def are_categories(texts: list[str]) -> bool:
    filled = [cells.folded(text) for text in texts if text]
    return len(set(filled)) <= min(_MOST_CATEGORIES, max(len(filled) // 2, 3))


def _read(table: Table, header: str, insist: bool) -> np.ndarray | None:
    """Numbers or categories; None for free text and dates."""
    numbers, unread = table.try_numbers(header)
    if not unread:
        return numbers
    texts = table.texts(header)
    if all(cells.answer(text) is not None for text in texts if text):
        return table.answers(header)
    if image_group(header) or len(np.unique(numbers[~np.isnan(numbers)])) > max(5, len(unread)):
        return table.numbers(header)
    if are_categories(texts) and not looks_like_dates(texts):
        return clinical.categories(texts, header)
    if insist:
        raise InputError(
            f"The column '{header}' in {table.label} holds dates, or too many different texts to learn from. "
            "Group them into a few categories, or take it out of table.predictors (--predictors)."
        )
    return None


def _kinds(values: dict[str, np.ndarray], with_scans: bool) -> dict[str, FeatureGroup]:
    unknown = {
        name
        for name, column in values.items()
        if name not in CLINICAL and column.dtype != object and not image_group(name)
    }
    measured = sum(bool(np.nansum(values[name] % 1)) for name in unknown)
    ready_made = unknown if not with_scans and measured >= _FEWEST_READY_FEATURES else set()
    return {name: image_group(name) or ("radiomics" if name in ready_made else "clinical") for name in values}
