"""This module reads sheets as far as that can be done, for the panels in which a user says what they hold.

Nothing here raises InputError. Whatever stops the reading becomes a question, beside all that was read.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.proposing import propose_dictionary
from radnest.cohort.columns.suggesting import fitting_suggestions
from radnest.cohort.columns.template import TEMPLATE_UNITS, TemplateColumn
from radnest.cohort.loading import Cohort, cohort_in
from radnest.cohort.log import OpenQuestionsError, Question, ReadingLog
from radnest.cohort.patients.several_files import join_tables
from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.tables import SheetColumn, Table
from radnest.cohort.sheets import OpenedFiles, Sheet, as_sheet
from radnest.columns import image_group
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings
from radnest.protocol.whole import Protocol


@dataclass
class Inspection:
    """This is what one reading of some sheets has found. Fields that it did not get to stay empty."""

    settings: TableSettings
    files: OpenedFiles | None = None
    tables: list[Table] = field(default_factory=list)
    """Each file's table, before any rows are picked or joined."""
    notes_on_files: list[str] = field(default_factory=list)
    """Which rows were read, how the files were joined, and who is in only one of them."""
    sheet: Sheet | None = None
    serial_volumes: Sheet | None = None
    dictionary: list[ColumnMeaning] = field(default_factory=list)
    cohort: Cohort | None = None
    questions: list[Question] = field(default_factory=list)

    @contextmanager
    def as_far_as_possible(self) -> Iterator[None]:
        """Turn whatever stops a part of the reading into questions."""
        try:
            yield
        except OpenQuestionsError as error:
            self.questions += error.questions
        except InputError as error:
            self.questions.append(Question("", str(error)))

    @property
    def columns(self) -> dict[str, SheetColumn]:
        """The columns by header: the joined sheet's, or else those of the single files."""
        if self.sheet is not None:
            return self.sheet.table.columns
        return self.columns_of_all_rows

    @property
    def columns_of_all_rows(self) -> dict[str, SheetColumn]:
        """The files' columns by header, with the rows that are not kept too."""
        columns: dict[str, SheetColumn] = {}
        for table in self.tables:
            for header, column in table.columns.items():
                columns.setdefault(header, column)
        return columns

    @property
    def sheet_names(self) -> list[str]:
        """The names of the first workbook's sheets. A CSV file has none."""
        if self.files is None:
            return []
        return [name for name in self.files.grids[0] if name]

    def top_rows(self, count: int) -> pd.DataFrame:
        """Give the first file's first rows as they stand, numbered from 1, to choose the row of headers."""
        if self.files is None:
            return pd.DataFrame()
        grids = self.files.grids[0]
        first_sheet = next(iter(grids.values()))
        top = grids.get(self.settings.sheet or "", first_sheet).rows[:count]
        return pd.DataFrame(top, index=range(1, len(top) + 1), dtype=object).fillna("")


@dataclass(frozen=True)
class Suggestion:
    """This is a header that may be one of the template's columns. Nothing happens until it is confirmed."""

    header: str
    names: tuple[str, ...]
    """What it may be. Of several, such as a total dose and one per fraction, none is preferred."""
    lacks_a_unit: bool


def inspect_files(paths: Sequence[Path], settings: TableSettings, expected: Iterable[str] = ()) -> Inspection:
    """Find each file's table. `expected` are headers by which the row of headers can be known."""
    found = Inspection(settings)
    log = ReadingLog()
    with found.as_far_as_possible():
        found.files = OpenedFiles.of(paths)
        found.tables = found.files.tables(settings, log, expected)
    found.notes_on_files = log.notes
    return found


def inspect_study(
    paths: Sequence[Path], protocol: Protocol, with_scans: bool, volumes: Path | None = None
) -> Inspection:
    """Read a study's sheets as `draft_cohort` does, and keep what each step of that has found."""
    settings = protocol.table
    found = inspect_files(paths, settings)
    if found.files is None or found.questions:
        return found

    log = ReadingLog(notes=list(found.notes_on_files))
    with found.as_far_as_possible():
        rows = join_tables(found.tables, settings, with_scans, log)
        found.notes_on_files = list(log.notes)
        found.sheet = as_sheet(rows, settings, log)
        found.serial_volumes = found.files.serial_volumes(found.sheet, volumes)
        found.cohort = cohort_in(found.sheet, found.serial_volumes, protocol, with_scans)
        found.dictionary = found.cohort.dictionary
    if found.sheet is not None and found.cohort is None:
        with suppress(InputError):  # The reason is among the questions already.
            found.dictionary = propose_dictionary(found.sheet)
    found.questions += log.questions
    return found


def suggest_columns(sheet: Sheet, template: Mapping[str, TemplateColumn]) -> list[Suggestion]:
    """Give the candidates for the template's columns, among the headers that are not yet understood."""
    found = []
    for header in sheet.table.headers:
        if header in sheet.headers.values() or image_group(header):
            continue
        names = [name for name in fitting_suggestions(sheet, header, template) if name not in sheet.headers]
        if not names:
            continue
        column = template[names[0]]
        needs_a_unit = column.holds in TEMPLATE_UNITS and column.holds != "age"
        lacks_a_unit = needs_a_unit and not stated_unit(header, column.quantity)
        found.append(Suggestion(header, tuple(names), lacks_a_unit))
    return found
