"""This module reads a column's values by its meaning. Studies and new patients alike are read through it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.template import EVERY_COLUMN, TEMPLATE_UNITS, TemplateColumn, suggestions
from radnest.cohort.columns.value_cues import shares_one_word
from radnest.cohort.log import ReadingLog
from radnest.cohort.reading import cells
from radnest.cohort.reading.dates import read_dates
from radnest.cohort.reading.headers import bracketed_unit, stated_unit
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.reading.units import are_convertible, converted, unit_spelt, units_of
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, listing
from radnest.protocol.cohort import ColumnKind

CODES_FOR_UNKNOWN = frozenset(
    [-1, -9, -88, -99, -888, -999, -9999, -99999, 99, 777, 888, 999, 8888, 9999, 99999, 999999, 99.9, 999.9]
)
_FEWEST_VALUES_BESIDE_A_CODE = 2
_HIGHEST_DOSE_GY = 250
_DOSE_AND_FRACTIONS = re.compile(r"[\d.,]+ ?(gy)? ?(/|x|in) ?[\d.,]+ ?\D{0,9}", re.IGNORECASE)
_HIGHEST_AGE = 120
_LONGEST_FOLLOW_UP_MONTHS = 600
_LOWEST_PERCENTAGE = 10
"""A coverage or selectivity above this is a percentage. One between 1 and this is neither, and so a slip."""

_KINDS: dict[str, ColumnKind] = {"text": "text", "date": "date", "yes/no": "yes/no", "category": "category"}
_SHORT_FOR_A_SEX = ("f", "w", "woman", "m", "man", "h")
_SEXES = {
    "female": "f w woman weiblich frau femme feminin mujer femenino feminino mulher femmina donna v vrouw k "
    "kvinna kvinne kobieta kadın ж жен женскии 女 女性 여 여성",
    "male": "m man mannlich maennlich mann h homme masculin hombre varon masculino homem maschio uomo "
    "mezczyzna erkek м муж мужскои 男 男性 남 남성",
}
_SEX_BY_KEY = {}
for _sex, _words in _SEXES.items():
    _SEX_BY_KEY.update(dict.fromkeys(_words.split(), _sex))


@dataclass(frozen=True)
class Learnt:
    """This is what a model knows of a column, and so what a new patient's values must be brought to."""

    unit: str | None = None
    categories: tuple[str, ...] = ()
    usual: tuple[float, float] | None = None
    """The range in which most of the study's values lay."""


_NOTHING_LEARNT = Learnt()


def read_column(sheet: Sheet, meaning: ColumnMeaning, learnt: Learnt = _NOTHING_LEARNT) -> np.ndarray:
    """Give numbers with NaN for unknown, yes and no as 1 and 0, categories with None, or days with NaT.

    One of the template's columns comes in the template's unit. Odd cells go into the sheet's log.
    """
    column = sheet.table[meaning.header]
    if meaning.kind == "date":
        related = [sheet.column(name) for name in sheet.headers if name.endswith("_date")]
        return read_dates(column, related, sheet.settings, sheet.log)
    if meaning.kind == "category":
        known = learnt.categories
        if not known and meaning.header in sheet.settings.kept_readings.get("as_spelt", ()):
            known = tuple(map(cells.folded, column.filled))
        return _read_categories(column, meaning, known)
    if meaning.kind == "yes/no":
        return read_answers(column, sheet.log)

    is_the_templates = sheet.headers.get(meaning.name) == meaning.header
    if is_the_templates:
        return _read_quantity(column, meaning, EVERY_COLUMN[meaning.name], learnt, sheet.log)
    values = _read_numbers(column, meaning, learnt, sheet.log)
    if meaning.unit and learnt.unit and are_convertible(meaning.unit, learnt.unit):
        return converted(values, meaning.unit, learnt.unit)
    return values


def template_meaning(sheet: Sheet, name: str) -> ColumnMeaning:
    """Give the kind and the unit of one of the template's columns. Its role is for the caller to say."""
    header = sheet.headers[name]
    template = EVERY_COLUMN[name]
    statement = sheet.statement(header)
    kind = _KINDS.get(template.holds, "number")
    if statement.kind not in (None, kind):
        raise InputError(
            f"The column '{header}' is read as the template's {name}, whose kind is {kind}. "
            f"To use it as a {statement.kind}, give it another header."
        )
    unit = None
    if template.holds in TEMPLATE_UNITS:
        unit = find_unit(sheet, header, name, template.quantity, assumed=TEMPLATE_UNITS[template.holds])
    return ColumnMeaning(
        header=header, name=name, role="unused", kind=kind, unit=unit, factor=statement.factor
    )


def read_template_column(sheet: Sheet, name: str) -> np.ndarray:
    """Read one of the template's columns of numbers, answers or dates. If it is absent, all are unknown."""
    if sheet.has(name):
        return read_column(sheet, template_meaning(sheet, name))
    if EVERY_COLUMN[name].holds == "date":
        return np.full(len(sheet), "NaT", dtype="datetime64[D]")
    return np.full(len(sheet), np.nan)


def find_unit(sheet: Sheet, header: str, name: str, quantity: str, assumed: str | None = None) -> str:
    """Give a column's unit: the one that the user stated, or its header's, or else the assumed one."""
    unit = sheet.statement(header).unit or stated_unit(header, quantity) or sheet.settings.units.get(name)
    unit = unit or assumed
    if unit is None or unit not in units_of(quantity):
        raise InputError(
            f"The unit of the column '{header}' in {sheet.table.label} is not known. "
            f"Set table.units.{name} to one of {listing(units_of(quantity))}."
        )
    return unit


def read_answers(column: SheetColumn, log: ReadingLog) -> np.ndarray:
    """Give 1 for yes, 0 for no, and NaN for anything else."""
    answers = np.array([cells.answer(text) for text in column.texts], dtype=float)
    others = [row for row, text in enumerate(column.texts) if text and np.isnan(answers[row])]
    advice = f'Say what each value counts as, as in --column "{column.header}: VALUE=yes"'
    log.reject_cells(column, others, "is neither yes nor no", advice, most=1 / 4)
    return answers


# Categories


def _read_categories(column: SheetColumn, meaning: ColumnMeaning, known: tuple[str, ...]) -> np.ndarray:
    """Give each category in lower case and in one spelling: a model's own, or else the commonest."""
    texts = list(map(cells.folded, column.texts))
    differ_only_in_case = len(set(texts) - {""}) == 1 and len(set(column.filled)) > 2 and not known
    if differ_only_in_case or any(category != category.casefold() for category in known):
        return np.array([text or None for text in column.texts], dtype=object)  # As AA, Aa and aa do.
    is_sex = suggestions(meaning.name) == ["sex"]
    if meaning.name == "sex":
        sexes = _sexes_among(texts)
        texts = [sexes[text] if text in _SHORT_FOR_A_SEX else text for text in texts]

    counts = Counter(filter(None, texts))
    commonest_first = sorted(counts, key=lambda text: (-counts[text], text))
    own_keys = _category_keys(commonest_first, is_sex)
    known_keys = _category_keys(known, is_sex)
    spelling_by_key: dict[object, str] = {}
    for text, key in [*known_keys.items(), *own_keys.items()]:
        spelling_by_key.setdefault(key, text)

    spelling = {}
    for text, key in own_keys.items():
        spelling[text] = text if known_keys.get(text) == key else spelling_by_key[key]
    return np.array([spelling.get(text) for text in texts], dtype=object)


def _category_keys(texts: Sequence[str], is_sex: bool) -> dict[str, object]:
    """Give, for each text, a key that all spellings of its category share."""
    if is_sex:
        return dict(_sexes_among(texts))
    keys: dict[str, object] = {}
    for text in texts:
        keys[text] = cells.value_key(text)
        if cells.answer(text) is not None and len(text) > 1:  # One letter or digit may as well be a code.
            keys[text] = cells.answer(text)
    return keys


def _sexes_among(texts: Sequence[str]) -> dict[str, str]:
    """Give "female" or "male" for each text that says so, and any other text as it is."""
    sexes = {text: _SEX_BY_KEY.get(cells.value_key(text), text) for text in texts}
    if "m" in sexes and "h" in sexes and "f" not in sexes:
        sexes["m"] = "female"  # These are the Spanish mujer and hombre.
    return sexes


# Numbers


def _read_quantity(
    column: SheetColumn, meaning: ColumnMeaning, template: TemplateColumn, learnt: Learnt, log: ReadingLog
) -> np.ndarray:
    """Read one of the template's numbers in the template's unit, without those that it cannot be."""
    unit = TEMPLATE_UNITS.get(template.holds)
    if template.holds == "share":
        learnt = Learnt(usual=(0, 1))
    elif meaning.unit != unit:
        learnt = _NOTHING_LEARNT  # Its range is in another unit than the cells.
    values = _read_numbers(column, meaning, learnt, log)
    if meaning.unit and unit:
        values = converted(values, meaning.unit, unit)
    if template.holds == "share":
        values = np.array(
            [cells.hundredth(value) if value > _LOWEST_PERCENTAGE else value for value in values]
        )

    checks = [(values < 0, "is below zero", "Correct it, or empty the cell")]
    if template.holds == "dose" and meaning.name != "bed_gy":
        advice = f"If the column is in cGy, say so in its header, or set table.units.{meaning.name} to cGy"
        checks.append((values > _HIGHEST_DOSE_GY, "is too high for a dose in Gy", advice))
    if template.holds == "age":
        advice = f'If the column is in months or days, say so, as in --column "{column.header}: months"'
        checks.append((values > _HIGHEST_AGE, "is too high for an age in years", advice))
    if template.holds == "time":
        advice = f'If the column is in days, say so with --column "{column.header}: days"'
        checks.append((values > _LONGEST_FOLLOW_UP_MONTHS, "is too long for a follow-up in months", advice))
    if template.holds == "share":
        checks.append((values > 1, "is not a fraction or a percentage", "Type it as 0.96 or 96%"))
    if meaning.name == "fractions":
        checks.append(((values == 0) | (values % 1 > 0), "is not a whole number of fractions", "Correct it"))
    for is_impossible, problem, advice in checks:
        log.reject_cells(column, np.flatnonzero(is_impossible).tolist(), problem, advice)
        values = np.where(is_impossible, np.nan, values)
    return values


def _read_numbers(column: SheetColumn, meaning: ColumnMeaning, learnt: Learnt, log: ReadingLog) -> np.ndarray:
    """Give the numbers in the column's own unit."""
    numbers = column.numbers
    values = numbers.values.copy()
    if numbers.ambiguous:
        rows = list(numbers.ambiguous)
        advice = "Retype it, or set table.decimal to point or comma"
        log.ask_about_cells(column, rows, f"could mean {numbers.ambiguous[rows[0]]}", advice)
    log.mark_readings(column, numbers.limits, "is read as the limit itself")

    is_a_code = _are_codes_for_unknown(column, learnt.usual)
    log.mark_codes(
        column, np.flatnonzero(is_a_code), "is taken for a code, as it lies far from all other values"
    )
    values[is_a_code] = np.nan

    unusable = list(numbers.unread)
    if numbers.suffixes:
        unusable += _apply_units_in_cells(values, column, meaning.unit, learnt.usual, log)
    values[unusable] = np.nan
    advice = (
        f'Type numbers alone, or say what each value counts as, as in --column "{column.header}: VALUE=1"'
    )
    if unusable and _DOSE_AND_FRACTIONS.fullmatch(column.texts[unusable[0]]) and "dose" in meaning.name:
        advice = "Give the dose and the number of fractions a column each: Excel's Text to Columns does that"
    log.reject_cells(column, sorted(unusable), "is not a number", advice)

    model_learnt_fractions = learnt.usual is not None and learnt.usual[1] <= 1
    if meaning.unit == "%" and model_learnt_fractions and (values > 1).any():
        is_bare = np.isin(np.arange(len(values)), list(numbers.suffixes), invert=True)
        values[is_bare] = list(map(cells.hundredth, values[is_bare]))
    if meaning.factor:
        values *= meaning.factor
    return values


def _apply_units_in_cells(
    values: np.ndarray,
    column: SheetColumn,
    unit: str | None,
    usual: tuple[float, float] | None,
    log: ReadingLog,
) -> list[int]:
    """Bring numbers that name their own unit to the column's, in place. Give the rows that fail."""
    suffixes = column.numbers.suffixes
    bare = np.delete(values, list(suffixes))
    bare = bare[bare > 0]
    from_a_model = usual is not None
    if usual is None and len(bare):
        usual = (float(bare.min()), float(bare.max()))
    counts_in_percent = usual is not None and usual[1] > 1
    if unit == "%" and len(bare) and (bare % 1 == 0).all() and not from_a_model:
        counts_in_percent = True
    own_unit_text = bracketed_unit(column.header)
    strange_words = {row: text for row, text in suffixes.items() if not unit_spelt(text.strip())}

    unusable = []
    for row, text in suffixes.items():
        own_unit = unit_spelt(text.strip())
        if own_unit == "%" and unit in (None, "%"):
            if not counts_in_percent:
                values[row] = cells.hundredth(values[row])
        elif own_unit and unit and are_convertible(own_unit, unit):
            values[row] = converted(values[row], own_unit, unit)
            if own_unit != unit:
                log.mark_readings(column, [row], f"is converted to {unit}")
        elif own_unit_text:
            if cells.folded(text) != own_unit_text:
                unusable.append(row)
        elif unit or not (own_unit or shares_one_word(strange_words)):
            unusable.append(row)
        elif usual is None or usual[0] / 3 <= values[row] <= usual[1] * 3:
            log.mark_readings(column, [row], "is read as the number alone")
        else:
            unusable.append(row)  # The column's unit is not known, and this one is probably another.
    return unusable


def _are_codes_for_unknown(column: SheetColumn, usual: tuple[float, float] | None) -> np.ndarray:
    """Tell which cells hold a number such as 999 or −99 that stands for "unknown".

    It must lie further from the other values than twice their range, or be the only kind of negative value.
    """
    values = column.numbers.values
    known = column.numbers.known
    is_a_code = np.zeros(len(values), bool)
    if not len(known) or not CODES_FOR_UNKNOWN & {known.min(), known.max()}:
        return is_a_code
    others = np.unique(known[np.isin(known, list(CODES_FOR_UNKNOWN), invert=True)])
    if usual:
        others = np.union1d(others, usual)
    if len(others) < _FEWEST_VALUES_BESIDE_A_CODE:
        return is_a_code

    lowest = others[0]
    highest = others[-1]
    margin = 2 * (highest - lowest)
    for code in CODES_FOR_UNKNOWN.intersection(known):
        if code == -1:  # This may also be the next value below 0 on a scale.
            stands_apart = lowest > 1
        else:
            stands_apart = code > highest + margin or code < min(lowest - margin, 0) or code < 0 <= lowest
        is_confirmed = f"{code:g}" in column.counts_as.values()
        if stands_apart and not is_confirmed:
            is_a_code |= values == code
    return is_a_code
