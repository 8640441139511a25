"""What a report says, apart from how it is shown. The HTML page and the Word file are both made from this."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from string import ascii_lowercase
from typing import ClassVar, Literal, NamedTuple, Self

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from radnest.report.figures.style import DPI, marked, picture

Tone = Literal["plain", "good", "doubt", "quiet", "author"]
_INTERVAL = r"\([−\d.]+ to [−\d.]+\)"
_BEFORE_INTERVAL = re.compile(f" (?={_INTERVAL})")
_KEPT_TOGETHER = re.compile(rf"{_INTERVAL}|\(n = \d+\)| (?=\(\d+%\))|Mean \|")
_NUMBERS = re.compile(r"(?:[^a-zA-Z]| to )*")


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: str
    tone: Tone = "plain"
    lead: str = ""
    """Bold words that open it."""


def for_the_author(text: str) -> Paragraph:
    """What no record can supply."""
    return Paragraph(text, "author", "For the author.")


@dataclass(frozen=True, eq=False)
class ReportTable:
    kind: ClassVar = "table"
    name: str
    """Begins with "table". The frame is saved as ``results/<name>.csv``."""
    title: str
    frame: pd.DataFrame
    """Text, as the reader sees it."""
    note: str = ""
    number: str = ""
    """1 to 3, as in the main paper; those that share one get letters. Others are numbered as they come."""
    grouped_by: tuple[str, ...] = ()
    """Columns that are shown as headings between the rows."""
    unshown: tuple[str, ...] = ()
    """Columns that only the CSV and the workbook have."""

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame if name not in (*self.grouped_by, *self.unshown)]

    @property
    def headings(self) -> list[str]:
        return list(map(_unbroken, self.columns))

    @property
    def numeric(self) -> list[bool]:
        return [
            place > 0 and all(_NUMBERS.fullmatch(str(cell)) for cell in self.frame[name])
            for place, name in enumerate(self.columns)
        ]

    @property
    def is_wide(self) -> bool:
        """Then its type is smaller, and each interval stands under its estimate."""
        return len(self.columns) > 6

    @property
    def fits_a_page(self) -> bool:
        return len(list(self.lines())) <= (24 if self.is_wide else 32)

    def lines(self) -> Iterator[list[str]]:
        """Each row's cells. A heading between rows is a line of one cell."""
        group, columns = "", self.columns
        for row in self.frame.to_dict("records"):
            if (heading := ": ".join(row[name] for name in self.grouped_by)) != group:
                yield [group := heading]
            cells = [str(row[name]) for name in columns]
            yield [_unbroken(_BEFORE_INTERVAL.sub("\n", cell) if self.is_wide else cell) for cell in cells]


def _unbroken(text: str) -> str:
    return _KEPT_TOGETHER.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)


@dataclass(frozen=True)
class Picture:
    kind: ClassVar = "picture"
    name: str
    title: str
    caption: str
    """What is drawn, and what to look for."""
    png: bytes
    svg: bytes = b""
    """Only for a figure that is not yet saved: both then go to ``results/<name>``."""

    @classmethod
    def of(cls, name: str, title: str, caption: str, figure: Figure, synthetic: bool) -> Self:
        figure = marked(figure, synthetic)
        return cls(name, title, caption, picture(figure), picture(figure, "svg"))

    @property
    def inches(self) -> float:
        return Image.open(io.BytesIO(self.png)).width / DPI


Block = Paragraph | ReportTable | Picture


class Answer(NamedTuple):
    """To a checklist's item. `Draft` is begun in the report for the author to finish; `Open` is theirs."""

    status: Literal["Yes", "No", "Draft", "Open", "n/a"]
    evidence: str = ""


@dataclass(frozen=True, eq=False)
class Section:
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
    title: str
    subtitle: str
    sections: list[Section]
    synthetic: bool
    credit: str = ""

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]

    @cached_property
    def labels(self) -> dict[str, str]:
        """``Table 4`` or ``Figure 2``, by the block's name."""
        tables = [block for block in self.blocks if isinstance(block, ReportTable)]
        pictures = [block for block in self.blocks if isinstance(block, Picture)]
        following = count(max((int(table.number) for table in tables if table.number), default=0) + 1)
        labels = {shown.name: f"Figure {number}" for number, shown in enumerate(pictures, 1)}
        for table in tables:
            alike = [other for other in tables if table.number and other.number == table.number]
            letter = ascii_lowercase[alike.index(table)] if len(alike) > 1 else ""
            labels[table.name] = f"Table {table.number or next(following)}{letter}"
        return labels
