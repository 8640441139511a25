"""This module gathers what the user must be told or asked while a sheet is read.

Where the values settle a doubt, the reading acts on them and leaves a note. A cell that cannot be used costs
only itself. What nothing settles becomes a question, and all questions are asked at once.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from radnest.cohort.reading.tables import SheetColumn
from radnest.errors import InputError, listing

_FEWEST_CELLS_FOR_A_QUESTION = 3
_MOST_QUESTIONS_ASKED = 12
_MOST_CELLS_LISTED = 4

CellFate = Literal["unusable", "code", "read"]
"""An odd cell is unusable, or is a code for "unknown", or could be read after all."""


@dataclass(frozen=True)
class Question:
    """This is something about a sheet that only the user can settle."""

    column: str
    """The header that it is about, or a pattern of several, or "" for the sheet as a whole."""
    text: str
    answers: tuple[str, ...] = ()
    """What `--column` can say of the column to settle it."""


class OpenQuestionsError(InputError):
    """The sheet cannot be used until these questions are answered."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(questions)
        self.questions = list(questions)

    def __str__(self) -> str:
        if len(self.questions) == 1:
            return self.questions[0].text
        lines = [f"There are {len(self.questions)} things to settle first."]
        for number, question in enumerate(self.questions[:_MOST_QUESTIONS_ASKED], 1):
            lines.append(f"{number}. {question.text}")
        others = [question.column for question in self.questions[_MOST_QUESTIONS_ASKED:]]
        if others:
            lines.append(f"The others are about {listing(others)}.")
        return "\n".join(lines)


@dataclass(frozen=True)
class OddCell:
    """This is a cell that could not be taken as it stands."""

    column: SheetColumn
    row: int
    problem: str
    fate: CellFate

    def __str__(self) -> str:
        return f"The value {self.column.quote(self.row)} under '{self.column.header}' {self.problem}."


@dataclass
class ReadingLog:
    """These are the notes, odd cells and questions of one reading."""

    asks_about_cells: bool = True
    """False for a batch of predictions, where doubtful cells make their own patients unreliable instead."""
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    _odd_cells: dict[SheetColumn, dict[int, OddCell]] = field(default_factory=dict)

    def ask(self, column: str, text: str, answers: Sequence[str] = ()) -> None:
        """Add a question, unless it is there already."""
        question = Question(column, text, tuple(answers))
        if question not in self.questions:
            self.questions.append(question)

    @contextmanager
    def going_on(self, column: str = "") -> Iterator[None]:
        """Turn a refusal into a question, so that the reading goes on and finds the other questions too."""
        try:
            yield
        except InputError as error:
            self.ask(column, str(error))

    def raise_questions(self) -> None:
        """Raise OpenQuestionsError if there are any."""
        if self.questions:
            raise OpenQuestionsError(self.questions)

    def reject_cells(
        self, column: SheetColumn, rows: Sequence[int], problem: str, advice: str, most: float = 1 / 2
    ) -> None:
        """Note cells that cannot be used. If over the fraction `most` are, the column was misunderstood.

        Then the user is asked. In a batch of predictions, its other cells are not trusted either.
        """
        if len(rows) < _FEWEST_CELLS_FOR_A_QUESTION or len(rows) <= most * len(column.filled):
            self._mark(column, rows, problem, "unusable")
            return
        filled_rows = [row for row, text in enumerate(column.texts) if text]
        if not self.asks_about_cells:
            beside = f"stands in a column where {column.quote(rows[0])} {problem}. {advice}"
            self._mark(column, filled_rows, beside, "unusable")
        self.ask_about_cells(column, rows, problem, advice)

    def ask_about_cells(self, column: SheetColumn, rows: Sequence[int], problem: str, advice: str) -> None:
        """Ask about the first of some cells that have the same problem."""
        if self.asks_about_cells:
            self.ask(column.header, column.describe(rows[0], f"{problem}. {advice}"))
        else:
            self._mark(column, rows, f"{problem}. {advice}", "unusable")

    def mark_codes(self, column: SheetColumn, rows: Iterable[int], problem: str) -> None:
        """Note cells that are taken as codes for "unknown"."""
        self._mark(column, rows, problem, "code")

    def mark_readings(self, column: SheetColumn, rows: Iterable[int], remark: str) -> None:
        """Note cells that were read, but not quite as they stand."""
        self._mark(column, rows, remark, "read")

    def take_odd_cells_from(self, other: "ReadingLog") -> None:
        """Add the odd cells that another reading of the same sheet has found."""
        for cell in other.odd_cells():
            self._mark(cell.column, [cell.row], cell.problem, cell.fate)

    def odd_cells(self) -> Iterator[OddCell]:
        """Yield every odd cell, column by column."""
        for cells in self._odd_cells.values():
            yield from cells.values()

    def odd_rows(self, column: SheetColumn) -> list[int]:
        """Give the rows of a column's odd cells."""
        return list(self._odd_cells.get(column, {}))

    def describe_odd_cells(self, headers: Container[str | None] | None = None) -> list[str]:
        """Give a sentence for each kind of odd cell in each column, or in those with these headers."""
        alike = defaultdict(list)
        for cell in self.odd_cells():
            if headers is None or cell.column.header in headers:
                alike[cell.column, cell.problem, cell.fate].append(cell.row)

        sentences = []
        for (column, problem, fate), rows in alike.items():
            sentence = column.describe(rows[0], problem)
            if fate != "read":
                sentence += " It counts as unknown."
            others = [f"{column.lines[row]} ({column.quote(row)})" for row in rows[1:]]
            if others:
                sentence += f" Likewise in row {listing(others, _MOST_CELLS_LISTED)}."
            sentences.append(sentence)
        return sentences

    def _mark(self, column: SheetColumn, rows: Iterable[int], problem: str, fate: CellFate) -> None:
        for row in map(int, rows):
            self._odd_cells.setdefault(column, {})[row] = OddCell(column, row, problem, fate)
