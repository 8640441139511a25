"""This module looks for predictors that hold the outcome itself, before anything is trained.

These checks look at outcomes, so they never keep or drop a column: they only ask, and warn in the verdict.
Each allows for the number of columns that it tries, so that chance alone seldom raises a question.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pandas as pd

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.derived import ingredients
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.reading.cells import value_key
from radnest.cohort.reading.headers import header_words
from radnest.cohort.sheets import Sheet
from radnest.columns import feature_source, image_group
from radnest.errors import listing

_FALSE_ALARMS = 1e-3
_FALSE_ALARMS_ABOUT_GAPS = 5e-3
_AUC_OF_A_COPY = 0.99
_AUC_OF_A_COPY_IN_CATEGORIES = 0.95
_AUC_OF_A_SUSPECT = 0.72
_AUC_OF_A_SITE_THAT_IS_THE_OUTCOME = 0.8
_AUC_WORTH_A_NOTE = 0.92
_LEAD_OVER_ALL_OTHERS = 0.08
_LEAST_DIFFERENCE_IN_GAPS = 0.15
_MOST_CODES = 5
_MOST_SITES = 20
_NAMES_LISTED = 4
_SEQUENCE_OR_REGION = re.compile(
    r"t[12](w|c|ce|gd|wi|e)?|flair|adc|dwi|swi|dce|mri?|ct|cect|pet|suv|ce|rim|edge|2d|tumou?r|o?edema|peri\w*"
    r"|core|necro\w*|enhancing|gtv|ptv|roi|whole|pre|baseline"
)


@dataclass(frozen=True)
class SiteConfounding:
    """The outcome differs so much between sites that knowing the site alone predicts it."""

    header: str
    auc: float

    def __str__(self) -> str:
        finding = "The outcome differs between sites"
        if self.auc >= _AUC_OF_A_SITE_THAT_IS_THE_OUTCOME:
            finding = "Site and outcome cannot be told apart"
        return (
            f"{finding}: the column '{self.header}' alone gives an AUC of {self.auc:.2f}. A model may learn "
            "to recognise the hospital or the scanner, and nothing about the tumour."
        )


@dataclass
class LeakageFindings:
    """This is what the verdict must say of the columns."""

    cautions: list[str] = field(default_factory=list)
    site: SiteConfounding | None = None

    @property
    def warnings(self) -> list[str]:
        """All of it in sentences."""
        if self.site is None:
            return self.cautions
        return [str(self.site), *self.cautions]


def check_for_leakage(
    sheet: Sheet,
    dictionary: Sequence[ColumnMeaning],
    predictors: pd.DataFrame,
    outcome: np.ndarray,
    patients: Sequence[str],
) -> LeakageFindings:
    """Ask about each leak that the user has not ruled on, and give the cautions for those that they kept."""
    findings = LeakageFindings()
    kept = defaultdict(list)
    for meaning in dictionary:
        if meaning.caution:
            kept[meaning.caution].append(meaning.name)

    is_known = ~np.isnan(outcome)
    event = outcome[is_known] == 1
    if event.any() and not event.all():
        rows_a_patient = len(event) / len(set(np.array(patients)[is_known]))
        by_name = {meaning.name: meaning for meaning in dictionary}
        checks = _Checks(sheet, by_name, predictors[is_known], event, rows_a_patient)
        suspects = checks.copies_of_the_outcome()
        already_asked = {name for suspect in suspects for name in suspect.names}
        for suspect in checks.gaps_that_follow_the_outcome() + checks.late_measurements():
            if not already_asked.issuperset(suspect.names):
                suspects.append(suspect)
        for suspect in suspects:
            if checks.is_vouched_for(suspect):
                kept[suspect.finding] += suspect.names
            else:
                checks.ask_about(suspect)
        if not suspects:
            sheet.log.notes += checks.describe_a_lone_strong_predictor()
        findings.site = checks.confounding_site(is_known)

    for why, names in kept.items():
        findings.cautions.append(
            f"The investigator kept {_quoted(names)} among the predictors, although {why}. "
            "Unless it was known before treatment and is a true measurement, these figures are too good."
        )
    return findings


@dataclass(frozen=True)
class _Suspect:
    names: list[str]
    finding: str
    """What is wrong, as a clause that begins with "it"."""
    explanation: str
    pattern: str = ""
    """A header with `*` that stands for all the columns, if they are many."""


@dataclass(frozen=True)
class _Checks:
    sheet: Sheet
    meanings: dict[str, ColumnMeaning]
    predictors: pd.DataFrame
    event: np.ndarray
    rows_a_patient: float

    def copies_of_the_outcome(self) -> list[_Suspect]:
        """Find the predictors that all but equal the outcome."""
        suspects = []
        for name, auc in self._aucs.items():
            if auc < _AUC_OF_A_COPY_IN_CATEGORIES:
                continue
            is_known = self.predictors[name].notna().to_numpy()
            least_auc = _AUC_OF_A_COPY
            if name in self._categorical:
                least_auc = _AUC_OF_A_COPY_IN_CATEGORIES
            # Among very few patients, one of many columns separates the classes by chance.
            orders = math.comb(int(is_known.sum()), int(self.event[is_known].sum()))
            if auc >= least_auc and orders > len(self._aucs) / _FALSE_ALARMS:
                explanation = (
                    "Such a column was usually filled in after treatment, or is the outcome in other words."
                )
                suspects.append(_Suspect([name], "it all but equals the outcome", explanation))
        return suspects

    def gaps_that_follow_the_outcome(self) -> list[_Suspect]:
        """Find the predictors that are empty mostly for one outcome. A model can tell a filled gap."""
        names_by_gaps = defaultdict(list)
        is_missing = self.predictors.isna()
        for name in is_missing.columns[is_missing.any() & ~is_missing.all()]:
            names_by_gaps[is_missing[name].to_numpy().tobytes()].append(name)

        suspects = []
        for names in names_by_gaps.values():
            gaps = is_missing[names[0]].to_numpy()
            with_event = gaps[self.event].mean()
            without_event = gaps[~self.event].mean()
            p = _p_of_independence(gaps.astype(int), self.event, self.rows_a_patient)
            is_large = abs(with_event - without_event) >= _LEAST_DIFFERENCE_IN_GAPS
            if is_large and p < _FALSE_ALARMS_ABOUT_GAPS / len(names_by_gaps):
                finding = (
                    f"it is empty mostly for one outcome ({with_event:.0%} of those with the event, and "
                    f"{without_event:.0%} of the others)"
                )
                explanation = "Unless they can be filled in, a model learns the outcome from the gaps."
                suspects.append(_Suspect(names, finding, explanation))
        return suspects

    def late_measurements(self) -> list[_Suspect]:
        """Find the measurements of unclear origin that predict far better than all the rest.

        These are image features whose names are marked in a way that we do not know, and further sizes that
        came in with all other columns.
        """
        names_by_source = defaultdict(list)
        for name in self._aucs:
            if image_group(name):
                names_by_source[feature_source(name)].append(name)
        most_columns = max(map(len, names_by_source.values()), default=0)

        candidates = {}
        for (before, after), names in names_by_source.items():
            words = header_words(f"{before} {after}")
            is_familiar = all(map(_SEQUENCE_OR_REGION.fullmatch, words)) and len(names) > most_columns / 4
            if words and len(names_by_source) > 1 and not is_familiar:
                candidates[f"{before}*{after}"] = names
        for name in self._aucs:
            meaning = self.meanings[name]
            came_with_all = meaning.entry == "optional" and self.sheet.settings.predictors == "all"
            if came_with_all and header_cues.says_later_size(name):
                candidates[name] = [name]

        suspects = []
        for pattern, names in candidates.items():
            best = max(names, key=self._aucs.__getitem__)
            if self._stands_out(best, names, _AUC_OF_A_SUSPECT):
                finding = f"it alone has an AUC of {self._aucs[best]:.2f}, far above the other predictors"
                explanation = "That is usual for a measurement from after treatment."
                others = [name for name in names if name != best]
                suspects.append(_Suspect([best, *others], finding, explanation, pattern))
        return suspects

    def describe_a_lone_strong_predictor(self) -> list[str]:
        """Give a note if one predictor all but decides the outcome, and nothing else comes near it."""
        if not self._aucs:
            return []
        best = max(self._aucs, key=self._aucs.__getitem__)
        if self.meanings[best].caution or not self._stands_out(best, [best], _AUC_WORTH_A_NOTE):
            return []
        return [
            f"'{best}' alone has an AUC of {self._aucs[best]:.2f}, far above the other predictors. "
            "Check that it was known before treatment."
        ]

    def confounding_site(self, is_known: np.ndarray) -> SiteConfounding | None:
        """Find the column of hospitals or scanners that best predicts the outcome, beyond chance."""
        found = []
        for header in self._possible_sites():
            texts = np.array([value_key(text) for text in self.sheet.table[header].texts])[is_known]
            codes, _ = pd.factorize(texts)
            if _p_of_independence(codes, self.event, self.rows_a_patient) < _FALSE_ALARMS_ABOUT_GAPS:
                found.append(SiteConfounding(header, _auc(_event_rates(codes, self.event), self.event)))
        return max(found, key=lambda site: site.auc, default=None)

    # Asking

    def is_vouched_for(self, suspect: _Suspect) -> bool:
        """Tell whether the user said that it, or what it is derived from, was known before treatment."""
        return any(ingredients(name) & self._vouched_for for name in suspect.names)

    def ask_about(self, suspect: _Suspect) -> None:
        """Put the question into the sheet's log. A derived predictor goes or stays with its source."""
        own_columns = [name for name in suspect.names if self.meanings[name].header] or suspect.names
        headers = [self.meanings[name].header or name for name in own_columns]
        column = headers[0]
        if suspect.pattern and len(headers) > 1:
            column = suspect.pattern
        others = ""
        if len(headers) > 1:
            others = f" With it go {_quoted(headers[1:])}."
        self.sheet.log.ask(
            column,
            f"In {self.sheet.table.label}, '{headers[0]}' {suspect.finding.removeprefix('it ')}.{others} "
            f"{suspect.explanation} It would make the model look far better than it is. Leave it out with "
            f'--column "{column}: unused" (table.leave_out). If it truly was known before treatment, say '
            f'--column "{column}: before-treatment" (table.known_before_treatment), and the verdict will '
            "name it.",
            ["unused", "before-treatment"],
        )

    @cached_property
    def _vouched_for(self) -> set[str]:
        names = self.sheet.names_in("known_before_treatment", self.sheet.settings.known_before_treatment)
        for header, statement in self.sheet.statements.items():
            if statement.role == "before-treatment":
                names.add(self.sheet.name_of(header))
        return names

    # Measuring

    @cached_property
    def _categorical(self) -> set[str]:
        """The predictors that have so few values that any order of them might follow the outcome."""
        names = set()
        for name in self.predictors:
            meaning = self.meanings[name]
            if meaning.kind != "number":
                names.add(name)
            elif not meaning.header or self.sheet.table[meaning.header].numbers.are_whole:
                most = max(2, min(self.predictors[name].count() // 10, _MOST_CODES))
                if self.predictors[name].nunique() <= most:
                    names.add(name)
        return names

    @cached_property
    def _aucs(self) -> dict[str, float]:
        """Each predictor's own AUC among the rows that have it, in whichever direction is the better."""
        aucs = {}
        for name, column in self.predictors.items():
            values = column.to_numpy()
            is_known = ~pd.isna(values)
            values = values[is_known]
            event = self.event[is_known]
            if event.all() or not event.any():
                continue
            if name in self._categorical:
                codes, categories = pd.factorize(values)
                if len(categories) > max(2, len(values) // 5):
                    continue
                values = _event_rates(codes, event)
            aucs[name] = _auc(values, event)
        return aucs

    def _stands_out(self, best: str, family: list[str], least_auc: float) -> bool:
        """Tell whether a predictor is strong beyond chance, and well ahead of all outside its family."""
        members = set(family)
        others = [auc for name, auc in self._aucs.items() if name not in members]
        auc = self._aucs[best]
        if not others or auc < max(least_auc, max(others) + _LEAD_OVER_ALL_OTHERS):
            return False
        event = self.event[self.predictors[best].notna().to_numpy()]
        variance_by_chance = (len(event) + 1) / (12 * event.sum() * (~event).sum()) * self.rows_a_patient
        p = 2 * NormalDist().cdf(-(auc - 0.5) / math.sqrt(variance_by_chance))
        return p < _FALSE_ALARMS / len(family)

    def _possible_sites(self) -> list[str]:
        """Give the column that was named as the site, and those whose header or values speak of one."""
        headers = []
        for meaning in self.meanings.values():
            if meaning.role == "site":
                headers.append(meaning.header)
                continue
            is_settled = meaning.header in self.sheet.statements or meaning.role in (
                "outcome",
                "after-treatment",
            )
            if is_settled or not meaning.header or image_group(meaning.header):
                continue
            column = self.sheet.table[meaning.header]
            if column.numbers.are_plain and not header_cues.says_site(meaning.header):
                continue
            values = set(column.filled)
            named_so = header_cues.says_site(meaning.header) or any(map(header_cues.says_site, values))
            if named_so and 2 <= len(values) <= _MOST_SITES:
                headers.append(meaning.header)
        return headers


def _quoted(names: Sequence[str]) -> str:
    return listing([f"'{name}'" for name in names], _NAMES_LISTED)


def _event_rates(codes: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Give, for each row, the fraction of events among the rows of its category."""
    rates = np.bincount(codes, event) / np.maximum(np.bincount(codes), 1)
    return rates[codes]


def _auc(scores: np.ndarray, event: np.ndarray) -> float:
    """Give the AUC, or one minus it if that is larger."""
    with_event = np.sort(scores[event])
    without = np.sort(scores[~event])
    lower = np.searchsorted(without, with_event, "left")
    lower_or_equal = np.searchsorted(without, with_event, "right")
    auc = float((lower + lower_or_equal).mean() / 2 / len(without))
    return max(auc, 1 - auc)


def _p_of_independence(codes: np.ndarray, event: np.ndarray, rows_a_patient: float) -> float:
    """Give the p value of Pearson's χ² test, counting each patient once.

    Yates' correction keeps it from being too small where a category has few rows.
    """
    from scipy.special import chdtrc

    rows = np.bincount(codes) / rows_a_patient
    events = np.bincount(codes, event) / rows_a_patient
    if len(rows) < 2:
        return 1.0
    rate = event.mean()
    excess = np.maximum(np.abs(events - rows * rate) - 0.5, 0)
    statistic = (excess**2 / (rows * rate * (1 - rate))).sum()
    return float(chdtrc(len(rows) - 1, statistic))
