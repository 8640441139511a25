"""The printed numbers, kept as text so that their precision is known."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import pandas as pd
import yaml


@dataclass(frozen=True, eq=False)
class Paper:
    title: str
    tables: dict[int, pd.DataFrame]
    """In the paper's layout, with two-row headings joined by a colon."""
    captions: dict[int, str]
    headline: list[str] = field(default_factory=list)
    text: dict[str, Any] = field(default_factory=dict)
    sums: dict[str, str] = field(default_factory=dict)
    shares: dict[str, str] = field(default_factory=dict)
    twice: dict[str, str] = field(default_factory=dict)

    def caption(self, number: int) -> str:
        return f"Table {number}. {self.captions[number]}"

    def headline_tables(self) -> dict[str, pd.DataFrame]:
        """The main results by caption."""
        return {self.caption(int(number)): self.tables[int(number)] for number in self.headline}


def papers() -> dict[str, Paper]:
    """Fresh copies, under the names of the presets that follow them."""
    found = {}
    for name, entry in yaml.load(_read("papers.yaml"), yaml.BaseLoader).items():
        captions = {int(number): caption for number, caption in entry.pop("tables", {}).items()}
        tables = {number: _table(f"{name}-table-{number}.tsv") for number in captions}
        found[name] = Paper(tables=tables, captions=captions, **entry)
    return found


def under_headings(table: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """The rows that have numbers, each with the last row above it that has only a name."""
    heading = ""
    for _, row in table.iterrows():
        if any(row.iloc[1:]):
            yield heading, row
        else:
            heading = row.iloc[0]


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(_read(name)), sep="\t", dtype=str, keep_default_na=False).fillna("")


def _read(name: str) -> str:
    return files("radnest.lessons.published").joinpath("printed", name).read_text(encoding="utf-8")
