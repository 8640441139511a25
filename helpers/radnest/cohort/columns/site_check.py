"""This module checks whether the hospital or the scanner alone predicts the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.association import p_of_independence
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.reading.cells import value_key
from radnest.cohort.sheets import Sheet
from radnest.columns import image_group
from radnest.errors import with_article
from radnest.outcomes.kind import OutcomeKind

_FALSE_ALARMS = 5e-3
_AUC_OF_A_SITE_THAT_IS_THE_OUTCOME = 0.8
_LEAST_LEAD = 0.03
_MOST_SITES = 20


@dataclass(frozen=True)
class SiteConfounding:
    """The outcome differs so much between sites that knowing the site alone predicts it."""

    header: str
    value: float
    """The outcome's main measure, for the site alone."""
    measure_name: str = "AUC"

    def __str__(self) -> str:
        finding = "The outcome differs between sites"
        if self.value >= _AUC_OF_A_SITE_THAT_IS_THE_OUTCOME:
            finding = "Site and outcome cannot be told apart"
        return (
            f"{finding}: the column '{self.header}' alone gives {with_article(self.measure_name)} of "
            f"{self.value:.2f}. A model may learn to recognise the hospital or the scanner, and nothing "
            "about the tumour."
        )


def find_confounding_site(
    sheet: Sheet,
    dictionary: Sequence[ColumnMeaning],
    is_known: np.ndarray,
    y: np.ndarray,
    kind: OutcomeKind,
    rows_a_patient: float,
) -> SiteConfounding | None:
    """Find the column of hospitals or scanners that best predicts the outcome, beyond chance.

    `y` holds the outcomes of the rows that `is_known` marks.
    """
    event = kind.divided_in_two(y)[0]
    found = []
    for meaning in dictionary:
        if not _may_be_a_site(sheet, meaning):
            continue
        sites = np.array(list(map(value_key, sheet.table[meaning.header].texts)))
        codes, _ = pd.factorize(sites[is_known])
        if p_of_independence(codes, event, rows_a_patient) < _FALSE_ALARMS:
            value = kind.discrimination(y, kind.score_by_group(y, codes))
            if value > kind.chance + _LEAST_LEAD:  # Sites may differ only in their length of follow-up.
                found.append(SiteConfounding(meaning.header, value, kind.measure_name))
    return max(found, key=lambda site: site.value, default=None)


def _may_be_a_site(sheet: Sheet, meaning: ColumnMeaning) -> bool:
    """Tell whether a column was named as the site, or its header or its values speak of one."""
    if meaning.role == "site":
        return True
    header = meaning.header
    is_something_else = meaning.role in ("outcome", "after-treatment") or image_group(header)
    if not header or is_something_else or sheet.statement(header).role == "before-treatment":
        return False
    column = sheet.table[header]
    if column.numbers.are_plain and not header_cues.says_site(header):
        return False
    values = set(column.filled)
    speaks_of_a_site = header_cues.says_site(header) or any(map(header_cues.mentions_a_site, values))
    return speaks_of_a_site and 2 <= len(values) <= _MOST_SITES
