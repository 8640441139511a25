"""This module proposes what each column is, from its header and its values. It never looks at an outcome.

What the user has said comes first, then the template's headers, then what the column looks like.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from radnest.cohort.columns import header_cues, value_cues
from radnest.cohort.columns.dictionary import ColumnMeaning, Entry
from radnest.cohort.columns.suggesting import fitting_suggestions
from radnest.cohort.columns.template import BEFORE_TREATMENT, recognised
from radnest.cohort.columns.values import template_meaning
from radnest.cohort.reading.headers import closing_unit, header_words
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.reading.units import unit_spelt, units_of
from radnest.cohort.sheets import Sheet
from radnest.columns import CLINICAL, image_group, is_short_feature_name
from radnest.protocol.cohort import ColumnKind, ColumnRole

_FEWEST_SHORT_FEATURE_NAMES = 10
_MOST_COLUMNS_OF_ASSIGNED_NUMBERS = 10
"""If more columns look like row numbers or hospital numbers, they are ranks or counts of some kind."""
_MOST_FOLLOW_UP_COLUMNS = 20
_FEWEST_EQUAL_VALUES = 15
_HOW_TO_CHOOSE = "if it was known before treatment, tick it or name it in --predictors"


class _Finding(NamedTuple):
    role: ColumnRole
    reason: str
    is_from_values: bool = False


_AFTER = _Finding("after-treatment", "known only after treatment")
_BY_SETTING = {
    "outcome": _Finding("outcome", "the outcome"),
    "time": _Finding("after-treatment", "the time to the event"),
    "date": _Finding("date", "a date"),
    "group": _Finding("patient", "names the patient"),
    "site": _Finding("site", "names the site"),
    "survival_time": _AFTER,
    "survival_event": _AFTER,
}
_BY_TEMPLATE_NAME = {
    "id": _Finding("id", "the ID"),
    "lesion": _Finding("lesion", "the lesion's number"),
    "treatment_date": _Finding("date", "a date"),
    "scan": _Finding("path", "a file's path"),
    "mask": _Finding("path", "a file's path"),
}
_BY_STATEMENT = {
    "unused": _Finding("unused", "you left it out"),
    "after-treatment": _Finding("after-treatment", "you said that it is from after treatment"),
    "identifier": _Finding("identifier", "you said that it identifies the patient"),
}
_ROW_NUMBER = _Finding("row-number", "its values number the rows", is_from_values=True)
_HOSPITAL_NUMBER = _Finding("identifier", "its values look like hospital numbers", is_from_values=True)
_DATE_AS_NUMBER = _Finding("identifier", "its values look like dates, such as of birth", is_from_values=True)


def propose_dictionary(sheet: Sheet, patient_headers: Collection[str] = ()) -> list[ColumnMeaning]:
    """Give a meaning for each column, from left to right. `patient_headers` were found to name patients."""
    proposer = _Proposer(sheet, patient_headers)
    return [proposer.meaning(header) for header in sheet.table.headers]


def short_feature_names(sheet: Sheet) -> set[str]:
    """Give the headers such as ``Sphericity``, if there are so many that they must be image features."""
    headers = set(filter(is_short_feature_name, sheet.table.headers))
    headers.difference_update(sheet.settings.kept_readings.get("unrecognised", ()))
    if len(headers) < _FEWEST_SHORT_FEATURE_NAMES:
        return set()
    return headers


@dataclass(frozen=True)
class _Proposer:
    sheet: Sheet
    patient_headers: Collection[str]

    def meaning(self, header: str) -> ColumnMeaning:
        name = self.sheet.name_of(header)
        if self.sheet.headers.get(name) == header:
            return self._template_column(header, name)

        column = self.sheet.table[header]
        kind, kind_reason = self._kind(column)
        role, reason, entry, caution = self._use(column, kind)
        if kind_reason and role == "predictor":
            reason = f"{reason}; {kind_reason}"
        return ColumnMeaning(
            header=header,
            name=header,
            role=role,
            kind=kind,
            unit=self._unit(column) if kind == "number" else None,
            factor=self.sheet.statement(header).factor,
            reason=reason,
            entry=entry,
            caution=caution,
        )

    # The role

    def _template_column(self, header: str, name: str) -> ColumnMeaning:
        entry: Entry = "automatic"
        finding = _Finding("predictor", f"the template's {name}")
        if header in self._fixed_roles:
            entry = "never"
            finding = self._fixed_roles[header]
            self._refuse_if_named(header, finding.reason)
        elif not self.sheet.has(name):
            entry = "never"
            finding = _Finding("unused", "empty")
        else:
            finding = self._kept_out_by_the_user(header) or finding
        details = {"role": finding.role, "reason": finding.reason, "entry": entry}
        return template_meaning(self.sheet, name).model_copy(update=details)

    def _use(self, column: SheetColumn, kind: ColumnKind) -> tuple[ColumnRole, str, Entry, str]:
        """Give the role of a column that is not the template's, the reason, how it enters, and a caution."""
        header = column.header
        never = self._fixed_roles.get(header) or self._unfit(column, kind)
        if never:
            self._refuse_if_named(header, never.reason)
            return never.role, never.reason, "never", ""

        suspicion = self._suspicion(column)
        entry: Entry = "optional"
        if suspicion:
            entry = "doubtful"
        elif image_group(header) or header in self._automatic_short_names:
            entry = "automatic"

        kept_out = self._kept_out_by_the_user(header)
        if kept_out:
            return kept_out.role, kept_out.reason, entry, ""
        if self._is_named(header):
            return "predictor", "you chose it", entry, self._caution_for_a_named_column(header, suspicion)
        if suspicion:
            return suspicion.role, suspicion.reason, entry, ""
        if header in self.sheet.settings.kept_readings.get("unused", ()):
            return "unused", f"not a predictor when the study was made; {_HOW_TO_CHOOSE}", entry, ""
        if entry == "automatic":
            return "predictor", "an image feature", entry, ""
        if self.sheet.settings.predictors == "all":
            return "predictor", "all columns were asked for", entry, ""
        likely = fitting_suggestions(self.sheet, header)
        if likely:
            return (
                "unused",
                f"not chosen; if it is {' or '.join(likely)}, confirm that in table.columns",
                entry,
                "",
            )
        return "unused", f"not chosen; {_HOW_TO_CHOOSE}", entry, ""

    def _unfit(self, column: SheetColumn, kind: ColumnKind) -> _Finding | None:
        """Say why no model could learn from a column."""
        header = column.header
        if kind == "empty":
            return _Finding("unused", "empty")
        if header in CLINICAL:
            return _Finding("unused", "has one of the template's names, but is not that column")
        if kind == "date":
            return _Finding("identifier", "dates, from which no model can learn")
        if kind == "text":
            return _Finding("identifier", "free text, or too many different texts to learn from")
        picked_by = map(self.sheet.table.find, self.sheet.settings.keep_rows)
        if header in picked_by and len(set(column.filled)) == 1:
            return _Finding("unused", "picks the rows")
        return None

    def _suspicion(self, column: SheetColumn) -> _Finding | None:
        """Say why a column that could be a predictor probably must not be one."""
        header = column.header
        if "diagnostics_" in header or header.startswith("general_info_"):
            return _Finding("unused", "describes the extraction, not the tumour")
        if header in self._assigned_numbers:
            return self._assigned_numbers[header]
        if header_cues.says_after_treatment(header):
            return _Finding("after-treatment", f"its header suggests follow-up; {_HOW_TO_CHOOSE}")
        if header_cues.says_after_treatment(column.band):
            return _Finding("after-treatment", f"the heading above it suggests follow-up; {_HOW_TO_CHOOSE}")
        if image_group(header):
            return None
        if value_cues.deaths_by_value(column):
            return _Finding("after-treatment", f"it says whether the patient is alive; {_HOW_TO_CHOOSE}")
        if self._goes_with_the_follow_up(column):
            return _Finding("after-treatment", f"it goes with a column of follow-up; {_HOW_TO_CHOOSE}")
        if not column.has_header:
            return _Finding("unused", "has no header")
        is_measured = column.numbers.are_plain and not column.numbers.are_whole  # As under "GLCM ID".
        if (recognised(header) == "id" or header_cues.says_identifier(header)) and not is_measured:
            return _Finding("identifier", "its header suggests an identifier")
        if header_cues.says_date(header) and not is_measured:
            return _Finding("identifier", "its header suggests a date")
        if header_cues.says_free_text(header) and not column.numbers.are_plain:
            return _Finding("identifier", "its header suggests free text")
        if header_cues.says_bookkeeping(header):
            return _Finding("unused", "belongs to an earlier analysis")
        return None

    def _goes_with_the_follow_up(self, column: SheetColumn) -> bool:
        """Tell whether a column is the time to an event that another column names, or repeats a follow-up.

        Times to different events are equal for all patients who were last seen without any.
        """
        words = set(header_words(column.header)) - {"in", "time"}
        unit = closing_unit(column.header)
        subject = {word for word in words if not unit_spelt(word)}
        for other in self._follow_up_columns:
            if unit in units_of("time") and subject and subject <= set(header_words(other.header)):
                return True
            equal = column.numbers.values[column.numbers.values == other.numbers.values]
            if len(np.unique(equal)) >= max(len(self.sheet) / 4, _FEWEST_EQUAL_VALUES):
                return True
        return False

    def _caution_for_a_named_column(self, header: str, suspicion: _Finding | None) -> str:
        """Give the caution for the verdict. A row number or an identifier needs more than being listed."""
        if suspicion is None or suspicion.role == "unused":
            return ""
        why = suspicion.reason.partition(";")[0]
        if suspicion.is_from_values and self.sheet.statement(header).role is None:
            self.sheet.log.ask(
                header,
                f"The column '{header}' is among the predictors, but {why}. Leave it out with "
                f'--column "{header}: unused", or keep a true measurement with --column "{header}: '
                'predictor".',
                ["unused", "predictor"],
            )
        return why

    def _kept_out_by_the_user(self, header: str) -> _Finding | None:
        role = self.sheet.statement(header).role
        if role:
            return _BY_STATEMENT.get(role)
        if self.sheet.name_of(header) in self._left_out:
            return _Finding("unused", "listed in table.leave_out")
        return None

    def _is_named(self, header: str) -> bool:
        role = self.sheet.statement(header).role
        if role:
            return role not in _BY_STATEMENT
        return self.sheet.name_of(header) in self._listed

    def _refuse_if_named(self, header: str, reason: str) -> None:
        """Ask about a column that can never be a predictor, if it was named other than by a pattern."""
        settings = self.sheet.settings
        is_named_alone = header in settings.dictionary or self.sheet.name_of(header) in self._listed
        if is_named_alone and self._is_named(header) and reason != "empty":
            self.sheet.log.ask(
                header,
                f"The column '{header}' cannot be a predictor ({reason}). "
                f'Take it out of table.predictors (--predictors), or say --column "{header}: unused".',
                ["unused"],
            )

    # The kind and the unit

    def _kind(self, column: SheetColumn) -> tuple[ColumnKind, str]:
        stated = self.sheet.statement(column.header).kind
        if column.is_empty:
            return "empty", ""
        if stated:
            return stated, f"you said that it is a {stated}"
        kind, reason = value_cues.kind_of(column)
        if image_group(column.header) and kind != "yes/no":
            return "number", ""
        return kind, reason

    def _unit(self, column: SheetColumn) -> str | None:
        """Give the unit that the user states, or the header's, or the one that most cells name."""
        stated = self.sheet.statement(column.header).unit
        if stated or image_group(column.header):
            return stated
        in_cells = Counter(unit_spelt(text.strip()) for text in column.numbers.suffixes.values())
        commonest = None
        if in_cells.total() > len(column.numbers.known) / 2:
            commonest, _ = in_cells.most_common(1)[0]
        return closing_unit(column.header) or commonest

    # What is known of the whole sheet

    @cached_property
    def _fixed_roles(self) -> dict[str, _Finding]:
        """The columns that no setting can make a predictor."""
        roles = dict.fromkeys(
            self.patient_headers, _Finding("patient", "rows with one value are one patient's")
        )
        for name, header in self.sheet.headers.items():
            if name not in BEFORE_TREATMENT:
                roles[header] = _BY_TEMPLATE_NAME.get(name, _AFTER)
        for setting, finding in _BY_SETTING.items():
            header_for_it = self.sheet.role(setting)
            if header_for_it:
                roles[header_for_it] = finding
        if self.sheet.competing_header:
            roles[self.sheet.competing_header] = _Finding("after-treatment", "the competing event")
        return roles

    @cached_property
    def _follow_up_columns(self) -> list[SheetColumn]:
        """The outcome, and some of the columns whose headers speak of follow-up."""
        columns = []
        for header, column in self.sheet.table.columns.items():
            is_later = header_cues.says_after_treatment(header) and not image_group(header)
            if header in map(self.sheet.role, ("outcome", "time")) or (
                is_later and not header_cues.says_size(header)
            ):
                columns.append(column)
        return columns[:_MOST_FOLLOW_UP_COLUMNS]

    @cached_property
    def _listed(self) -> set[str]:
        predictors = self.sheet.settings.predictors
        if predictors == "all":
            return set()
        return self.sheet.names_in("predictors", predictors)

    @cached_property
    def _left_out(self) -> set[str]:
        return self.sheet.names_in("leave_out", self.sheet.settings.leave_out)

    @cached_property
    def _automatic_short_names(self) -> set[str]:
        """The short names of image features, unless the user has picked among them."""
        headers = short_feature_names(self.sheet)
        if headers & self._listed:
            return set()
        return headers

    @cached_property
    def _assigned_numbers(self) -> dict[str, _Finding]:
        """The columns of numbers that were given to a row or a person, and measure nothing."""
        ages = None
        if self.sheet.has("age"):
            ages = self.sheet.column("age").numbers.values
        features = short_feature_names(self.sheet)
        found = {}
        for header, column in self.sheet.table.columns.items():
            if column.numbers.are_whole and not image_group(header) and header not in features:
                finding = self._as_assigned_numbers(column, ages)
                if finding:
                    found[header] = finding
        if len(found) > _MOST_COLUMNS_OF_ASSIGNED_NUMBERS:
            return {}
        return found

    def _as_assigned_numbers(self, column: SheetColumn, ages: np.ndarray | None) -> _Finding | None:
        if value_cues.looks_like_dates_as_numbers(column, ages):
            return _DATE_AS_NUMBER
        if value_cues.looks_like_hospital_numbers(column):
            return _HOSPITAL_NUMBER
        if value_cues.looks_like_row_numbers(column):
            return _ROW_NUMBER
        earlier = self.sheet.settings.proposed.get(column.header)
        for finding in (_DATE_AS_NUMBER, _HOSPITAL_NUMBER, _ROW_NUMBER):
            if earlier and earlier.reason == finding.reason:
                return finding
        return None
