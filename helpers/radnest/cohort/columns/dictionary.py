"""This module defines the dictionary of columns: what each column of a sheet is, and why it is taken so."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

from radnest.columns import image_group
from radnest.protocol.cohort import ColumnProposal

UNKNOWN = "unknown"
"""What a value counts as if it says that nothing is known."""

Entry = Literal["automatic", "optional", "doubtful", "never"]
"""A column becomes a predictor by itself, with `all`, only if it is named, or not at all."""


class ColumnMeaning(ColumnProposal):
    """This is one entry of the dictionary."""

    header: str = ""
    """This is empty for a predictor that is derived from others."""
    name: str
    """What results call the column: the template's name if it stands for one of those, else its header."""
    factor: float | None = None
    categories: tuple[str, ...] = ()
    """In a model, the categories that enough patients had."""
    entry: Entry = "never"
    caution: str = ""
    """Why a predictor that the user chose to keep looks unfit to be one."""

    @property
    def is_plain_predictor(self) -> bool:
        """Whether it is a predictor of plain numbers, of which there is nothing more to say."""
        has_details = self.unit or self.factor or self.values or self.caution or self.name != self.header
        return self.role == "predictor" and self.kind == "number" and not has_details


def dictionary_table(dictionary: Iterable[ColumnMeaning]) -> pd.DataFrame:
    """Give columns.csv, with a row for each column of the sheet and for each derived predictor."""
    rows = []
    for meaning in dictionary:
        values = "; ".join(f"{value} = {counts_as}" for value, counts_as in meaning.values.items())
        unit = meaning.unit or ""
        rows.append((meaning.header, meaning.name, meaning.role, meaning.kind, unit, values, meaning.reason))
    return pd.DataFrame(
        rows, columns=["column", "name", "role", "kind", "unit", "values", "reason"], dtype=object
    )


def as_proposals(dictionary: Iterable[ColumnMeaning]) -> dict[str, dict[str, object]]:
    """Give the dictionary as the protocol's setting `table.proposed` holds it."""
    proposals = {}
    for meaning in dictionary:
        is_plain_feature = meaning.is_plain_predictor and image_group(meaning.header)
        if meaning.header and not is_plain_feature:
            proposals[meaning.header] = meaning.model_dump(include=set(ColumnProposal.model_fields))
    return proposals
