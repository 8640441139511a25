"""This module finds the column that holds a table's IDs."""

from radnest.cohort.columns import header_cues, value_cues
from radnest.cohort.columns.template import recognised
from radnest.cohort.reading.headers import header_key
from radnest.cohort.reading.tables import SheetColumn, Table
from radnest.columns import image_group
from radnest.protocol.cohort import TableSettings

MOST_ROWS_A_PATIENT = 12
"""A column whose values each stand in more rows than this, on average, does not name patients."""
_DECIMALS_OF_AN_ID = 4
_FEWEST_IDS_IN_A_LONG_SHEET = 10
_FEWEST_CODES = 3
_NEARLY_ALL = 0.95


def id_candidates(table: Table, settings: TableSettings, needed: bool) -> list[str]:
    """Give the headers that may stand over the IDs, the likeliest first.

    Hospital numbers and names under a header that is not the template's are candidates only if IDs are
    `needed`, as for matching scans. Elsewhere the rows are better named by their places.
    """
    named = settings.id or settings.columns.get("id")
    if named is not None and (not named or table.find(named)):
        return list(filter(None, [named and table.find(named)]))

    taken = [
        settings.outcome,
        settings.time,
        settings.site,
        settings.date,
        *settings.columns.values(),
        *settings.dictionary,
    ]
    if not needed:
        taken += settings.kept_readings.get("unrecognised", ())
    taken_headers = {table.find(name) for name in taken if name}
    free = [header for header in table.headers if header not in taken_headers and not image_group(header)]
    group = table.find(settings.group or "")

    def rank(header: str) -> tuple[bool, ...]:
        """Put the patient's column before a bare "ID", which may only number a patient's lesions."""
        column = table[header]
        is_unfit = column.is_empty or not _has_many_values(column)
        return is_unfit, header == group, not names_patients(column), header_key(header) != "id"

    by_header = [
        header for header in free if recognised(header) == "id" and not _has_few_values(table[header])
    ]
    # "Id" is also the name of a texture feature.
    candidates = sorted((header for header in by_header if not _is_measured(table[header])), key=rank)

    others = [header for header in free if header != group and _could_be_ids(table, header)]
    others.sort(key=lambda header: not header_cues.says_id(header))
    candidates += [header for header in others if not identifies_people(table[header])]
    if needed:
        candidates += others
    is_an_earlier_study = not set(candidates).isdisjoint(settings.kept_readings.get("unrecognised", ()))
    if needed and not is_an_earlier_study:  # Exports go by numbers, and two patients may share a name.
        candidates.sort(key=lambda header: value_cues.looks_like_personal_names(table[header], fewest=1))
    as_before = [header for header in free if _was_the_id(header, settings)]
    return list(dict.fromkeys([*as_before, *candidates]))


def names_patients(column: SheetColumn) -> bool:
    """Tell whether a column has one of the template's headers for people, and not for lesions or scans."""
    is_for_people = header_key(column.header).startswith(("pat", "subj", "partic"))
    return is_for_people and recognised(column.header) == "id" and _has_many_values(column)


def _has_few_values(column: SheetColumn) -> bool:
    """Tell whether a column is a category whatever its header says, as ``Case`` with 0 and 1 is."""
    return len(set(column.filled)) < _FEWEST_IDS_IN_A_LONG_SHEET < len(column.filled) / 5


def _has_many_values(column: SheetColumn) -> bool:
    return len(set(column.filled)) >= len(column.filled) / MOST_ROWS_A_PATIENT


def identifies_people(column: SheetColumn) -> bool:
    """Tell whether a column holds hospital numbers or names, and not codes that were made for a study."""
    if header_cues.says_hospital_number(column.header) or header_cues.says_personal_name(column.header):
        return True
    if column.numbers.are_plain:
        return value_cues.looks_like_hospital_numbers(column) and not value_cues.looks_like_row_numbers(
            column
        )
    return value_cues.looks_like_personal_names(column) or value_cues.have_long_numbers(column)


def _is_measured(column: SheetColumn) -> bool:
    """Tell whether a column holds numbers with many decimals, and not IDs such as 12.1 for a first lesion."""
    known = column.numbers.known
    return column.numbers.are_plain and bool((known != known.round(_DECIMALS_OF_AN_ID)).any())


def _was_the_id(header: str, settings: TableSettings) -> bool:
    return header in settings.proposed and settings.proposed[header].role == "id"


def _could_be_ids(table: Table, header: str) -> bool:
    """Tell whether a column is filled in every row, and its header or its values look like IDs."""
    column = table[header]
    if recognised(header) or (column.numbers.are_plain and not column.numbers.are_whole):
        return False
    if len(column.filled) < len(table):
        return False
    distinct = len(set(column.filled))
    are_many = _has_many_values(column)
    nearly_all_differ = distinct >= _NEARLY_ALL * len(table)
    if header_cues.says_patient(header) and not header_cues.says_personal_name(header):
        return are_many
    if header_cues.says_id(header):
        return nearly_all_differ
    is_first = header == table.headers[0]
    if distinct < _FEWEST_CODES:
        return is_first and nearly_all_differ and value_cues.looks_like_codes(column)
    if nearly_all_differ:
        return value_cues.looks_like_codes(column) or value_cues.looks_like_hospital_numbers(column)
    return is_first and are_many and value_cues.looks_like_numbered_codes(column)
