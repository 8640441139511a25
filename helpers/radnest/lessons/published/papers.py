"""The numbers that the five papers print. They are kept as text, so that their precision is known."""

import io
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import pandas as pd
import yaml


@dataclass(frozen=True, eq=False)
class Paper:
    """One paper's entry in `printed/papers.yaml`, with its tables."""

    title: str
    tables: dict[int, pd.DataFrame]
    """Each table by its number, in the paper's layout. A heading of two rows is joined by a colon."""
    captions: dict[int, str]
    headline: list[str] = field(default_factory=list)
    """The numbers of the tables that hold the main results."""
    text: dict[str, Any] = field(default_factory=dict)
    """Numbers from the running text, under the names by which the paper's checks ask for them."""
    sums: dict[str, str] = field(default_factory=dict)
    """Sums and products from the text, such as ``198 + 86 = 284``."""
    percentages: dict[str, str] = field(default_factory=dict)
    """Percentages from the text, such as ``67 of 104 = 64%``."""
    printed_twice: dict[str, str] = field(default_factory=dict)
    """Quantities that the text gives in two places, such as ``256 and 285``."""

    def caption(self, number: int) -> str:
        """Give a table's number and caption."""
        return f"Table {number}. {self.captions[number]}"

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        """Give the tables of the main results, by their captions."""
        numbers = [int(number) for number in self.headline]
        return {self.caption(number): self.tables[number] for number in numbers}


def papers() -> dict[str, Paper]:
    """Read the papers afresh, and give each under the name of the preset that follows it."""
    # BaseLoader leaves every number as text, so that 0.840 keeps its last digit.
    entries = yaml.load(_read_file("papers.yaml"), yaml.BaseLoader)
    by_preset = {}
    for preset, entry in entries.items():
        captions = {int(number): caption for number, caption in entry.pop("tables", {}).items()}
        tables = {number: _read_printed_table(f"{preset}-table-{number}.tsv") for number in captions}
        by_preset[preset] = Paper(tables=tables, captions=captions, **entry)
    return by_preset


def _read_printed_table(name: str) -> pd.DataFrame:
    """Read a table as text. An empty cell, or one that a short row lacks, is empty text."""
    table = pd.read_csv(io.StringIO(_read_file(name)), sep="\t", dtype=str, keep_default_na=False)
    return table.fillna("")


def _read_file(name: str) -> str:
    return files("radnest.lessons.published").joinpath("printed", name).read_text(encoding="utf-8")
