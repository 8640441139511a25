"""What a report says, apart from how it is shown. The HTML page and the Word file are both made from this.

A `Report` is a verdict and two documents: the manuscript and its supplement. A `Document` is a list of
sections, and a `Section` a list of blocks: paragraphs, tables and pictures.
"""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, Self

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from radnest.report.figures.style import DPI, mark_if_synthetic, png_and_svg

Tone = Literal["plain", "good", "doubt", "quiet", "author", "equation"]
"""How a paragraph stands out: not at all, or as good news, a caution, small print, a task or a formula."""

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
_GAP = re.compile(r"(\[Author: [^\]]*\])")


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of plain text."""

    kind: ClassVar = "paragraph"
    text: str
    tone: Tone = "plain"
    lead: str = ""
    """Bold words that open it."""


def split_at_gaps(text: str) -> list[tuple[str, bool]]:
    """Give a text's pieces, each with whether it is a gap for the author, such as "[Author: the disease]"."""
    return [(piece, number % 2 == 1) for number, piece in enumerate(_GAP.split(text)) if piece]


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
    """What a reader of the verdict, and of the limitations, must also know."""
    summary: str = ""
    """Its sentences for the manuscript's Results."""
    methods: list[Paragraph] = field(default_factory=list)
    """Its part of the supplement's Methods."""
    main_methods: list[Paragraph] = field(default_factory=list)
    """Its part of the manuscript's Methods."""
    saved_only: list[Picture] = field(default_factory=list)
    """Pictures that get a file of their own, but are shown only as panels of another."""
    answers: Mapping[str, Answer] = field(default_factory=dict)
    """Checklist items that it settles, named as in ``"METRICS 14"``."""
    on_a_new_page: bool = False


@dataclass(frozen=True, eq=False)
class Document:
    """A manuscript or a supplement."""

    title: str
    subtitle: str
    sections: list[Section]
    prefix: str = ""
    """What stands before the number of each table and figure: "S" in a supplement."""
    displays_go_last: bool = False
    """Whether a Word file has its tables and figures after all the text, as journals ask of a manuscript."""

    @property
    def blocks(self) -> list[Block]:
        """Every section's blocks, in order."""
        return blocks_of(self.sections)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each table's and picture's label, by the block's name."""
        return labels_of(self.blocks, self.prefix)


@dataclass(frozen=True, eq=False)
class Report:
    """All that is written about one study, or about one external validation."""

    title: str
    subtitle: str
    verdict: Section
    manuscript: Document
    supplement: Document
    synthetic: bool
    credit: str = ""
    """Whom the data came from, where their licence asks that this be said."""
    numbers: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)
    saved_only: list[Picture] = field(default_factory=list)
    """With `numbers` and `cautions`, what all the sections of results have of these."""

    @property
    def blocks(self) -> list[Block]:
        """The blocks of the manuscript, and then those of the supplement."""
        return self.manuscript.blocks + self.supplement.blocks

    @property
    def labels(self) -> dict[str, str]:
        """The labels of both documents."""
        return self.manuscript.labels | self.supplement.labels


def blocks_of(sections: Iterable[Section]) -> list[Block]:
    """Give these sections' blocks, in order."""
    blocks = []
    for section in sections:
        blocks.extend(section.blocks)
    return blocks


def labels_of(blocks: Iterable[Block], prefix: str = "") -> dict[str, str]:
    """Number the tables and the pictures as they come, and give each label, such as "Table 4", by name."""
    counts = {"Table": 0, "Figure": 0}
    labels = {}
    for block in blocks:
        if isinstance(block, Paragraph):
            continue
        word = "Figure" if isinstance(block, Picture) else "Table"
        counts[word] += 1
        labels[block.name] = f"{word} {prefix}{counts[word]}"
    return labels
