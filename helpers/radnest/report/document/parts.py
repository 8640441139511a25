"""What a report says, apart from how it is shown. The HTML page and the Word file are both made from this.

A `Document` is a list of sections, and a `Section` a list of blocks: paragraphs, tables and pictures.
"""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase
from typing import ClassVar, Literal, NamedTuple, Self

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from radnest.report.figures.style import DPI, mark_if_synthetic, png_and_svg

Tone = Literal["plain", "good", "doubt", "quiet", "author"]
"""How a paragraph stands out: not at all, as good news, as a caution, as small print, or as a task."""

_MOST_NARROW_COLUMNS = 6
_LINES_A_PAGE = 32
_WIDE_LINES_A_PAGE = 24

_INTERVAL = r"\([−\d.]+ to [−\d.]+\)"
_SPACE_BEFORE_INTERVAL = re.compile(f" (?={_INTERVAL})")
_KEPT_TOGETHER = re.compile(
    "|".join(
        [
            _INTERVAL,  # (0.61 to 0.78)
            r"\(n = \d+\)",  # (n = 96)
            r" (?=\(\d+%\))",  # The space in 12 (25%)
            r"Mean \|",  # Mean |SHAP|
        ]
    )
)
_ONLY_NUMBERS = re.compile(r"(?:[^a-zA-Z]| to )*")


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of plain text."""

    kind: ClassVar = "paragraph"
    text: str
    tone: Tone = "plain"
    lead: str = ""
    """Bold words that open it."""


def for_the_author(text: str) -> Paragraph:
    """Make a paragraph that asks the author for something that no record of the study can supply."""
    return Paragraph(text, "author", "For the author.")


@dataclass(frozen=True, eq=False)
class ReportTable:
    """A table with its title and note, and the rules of layout that the page and the Word file share."""

    kind: ClassVar = "table"
    name: str
    """It begins with "table". The frame is saved as ``results/<name>.csv``."""
    title: str
    frame: pd.DataFrame
    """The cells are text, as the reader sees it."""
    note: str = ""
    number: str = ""
    """1 to 3, as in the main paper; those that share one get letters. Others are numbered as they come."""
    grouped_by: tuple[str, ...] = ()
    """Columns that are shown as headings between the rows."""
    unshown: tuple[str, ...] = ()
    """Columns that only the CSV file and the workbook have."""

    @cached_property
    def columns(self) -> list[str]:
        """The names of the columns that are shown as columns."""
        others = self.grouped_by + self.unshown
        return [name for name in self.frame if name not in others]

    @property
    def headings(self) -> list[str]:
        """The columns' headings, as they are shown."""
        return [_keep_together(name) for name in self.columns]

    @cached_property
    def is_centred(self) -> list[bool]:
        """For each column, whether it is centred. Those with only numbers are, except the first column."""
        centred = [False]
        for name in self.columns[1:]:
            centred.append(all(_ONLY_NUMBERS.fullmatch(str(cell)) for cell in self.frame[name]))
        return centred

    @property
    def is_wide(self) -> bool:
        """Whether it has so many columns that its type is smaller, with each interval under its estimate."""
        return len(self.columns) > _MOST_NARROW_COLUMNS

    @property
    def fits_a_page(self) -> bool:
        """Whether it is short enough to be kept on one printed page."""
        if self.is_wide:
            return len(self.lines) <= _WIDE_LINES_A_PAGE
        return len(self.lines) <= _LINES_A_PAGE

    @cached_property
    def lines(self) -> list[list[str]]:
        """Each row's cells, as they are shown. A heading between rows is a line of one cell."""
        lines = []
        current_group = ""
        for row in self.frame.to_dict("records"):
            group = ": ".join(row[name] for name in self.grouped_by)
            if group != current_group:
                lines.append([group])
                current_group = group
            lines.append([self._show_cell(str(row[name])) for name in self.columns])
        return lines

    def _show_cell(self, text: str) -> str:
        if self.is_wide:
            text = _SPACE_BEFORE_INTERVAL.sub("\n", text)
        return _keep_together(text)


def _keep_together(text: str) -> str:
    """Put no-break spaces into an interval or a count, so that a line never ends in the middle of one."""
    return _KEPT_TOGETHER.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)


@dataclass(frozen=True)
class Picture:
    """A figure that has been drawn, with its title and caption."""

    kind: ClassVar = "picture"
    name: str
    title: str
    caption: str
    """What is drawn, and what to look for."""
    png: bytes
    svg: bytes = b""
    """This is empty if an earlier step saved the figure. Otherwise both go to ``results/<name>``."""

    @classmethod
    def of(cls, name: str, title: str, caption: str, figure: Figure, synthetic: bool) -> Self:
        """Make a picture of a figure that is not yet saved, and mark it if its data are synthetic."""
        png, svg = png_and_svg(mark_if_synthetic(figure, synthetic))
        return cls(name, title, caption, png, svg)

    @property
    def inches(self) -> float:
        """The width at which the figure was drawn."""
        return Image.open(io.BytesIO(self.png)).width / DPI


Block = Paragraph | ReportTable | Picture


class Answer(NamedTuple):
    """The answer to a checklist's item."""

    status: Literal["Yes", "No", "Draft", "Open", "n/a"]
    """A "Draft" is begun in the report for the author to finish. An "Open" item is wholly the author's."""
    evidence: str = ""


@dataclass(frozen=True, eq=False)
class Section:
    """A titled part of a report, with what it adds to the verdict, the Methods and the checklists."""

    title: str
    blocks: list[Block]
    numbers: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Unrounded results that it worked out itself, saved as ``results/numbers/<name>.csv``."""
    cautions: list[str] = field(default_factory=list)
    """What a reader of the verdict must also know."""
    methods: list[Paragraph] = field(default_factory=list)
    """Its part of the Methods."""
    answers: Mapping[str, Answer] = field(default_factory=dict)
    """Checklist items that it settles, named as in ``"METRICS 14"``."""
    on_a_new_page: bool = False


@dataclass(frozen=True, eq=False)
class Document:
    """A whole report."""

    title: str
    subtitle: str
    sections: list[Section]
    synthetic: bool
    credit: str = ""
    """Whom the data came from, where their licence asks that this be said."""

    @property
    def blocks(self) -> list[Block]:
        """Every section's blocks, in order."""
        blocks = []
        for section in self.sections:
            blocks.extend(section.blocks)
        return blocks

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each table's and picture's label, such as "Table 4" or "Figure 2", by the block's name."""
        pictures = [block for block in self.blocks if isinstance(block, Picture)]
        tables = [block for block in self.blocks if isinstance(block, ReportTable)]
        picture_labels = {picture.name: f"Figure {number}" for number, picture in enumerate(pictures, 1)}
        return picture_labels | _label_tables(tables)


def _label_tables(tables: list[ReportTable]) -> dict[str, str]:
    """Label the tables that have a number of their own by that, and the others by the numbers that follow."""
    last_number = max((int(table.number) for table in tables if table.number), default=0)
    labels = {}
    for table in tables:
        if table.number:
            label = f"Table {table.number}"
            with_that_number = [other for other in tables if other.number == table.number]
            if len(with_that_number) > 1:
                label += ascii_lowercase[with_that_number.index(table)]
        else:
            last_number += 1
            label = f"Table {last_number}"
        labels[table.name] = label
    return labels
