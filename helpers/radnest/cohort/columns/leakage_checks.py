"""This module looks for predictors that hold the outcome itself, before anything is trained.

These checks look at outcomes, so they never keep or drop a column: they only ask, and warn in the verdict.
Each allows for the number of columns that it tries, so that chance alone seldom raises a question.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pandas as pd

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.association import auc_either_way, event_rates, p_of_independence
from radnest.cohort.columns.derived import ingredients
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.site_check import SiteConfounding, find_confounding_site
from radnest.cohort.reading.headers import header_words
from radnest.cohort.sheets import Sheet
from radnest.columns import feature_source, image_group
from radnest.errors import listing
from radnest.outcomes.kind import OutcomeKind

_FALSE_ALARMS = 1e-3
_FALSE_ALARMS_ABOUT_GAPS = 5e-3
_AUC_OF_A_COPY = 0.99
_AUC_OF_A_COPY_IN_CATEGORIES = 0.95
_AUC_OF_A_SUSPECT = 0.72
_AUC_WORTH_A_NOTE = 0.92
_LEAD_OVER_ALL_OTHERS = 0.08
_LEAST_DIFFERENCE_IN_GAPS = 0.15
_MOST_CODES = 5
_NAMES_LISTED = 4
_SEQUENCE_OR_REGION = re.compile(
    r"t[12](w|c|ce|gd|wi|e)?|flair|adc|dwi|swi|dce|mri?|ct|cect|pet|suv|ce|rim|edge|2d|tumou?r|o?edema|peri\w*"
    r"|core|necro\w*|enhancing|gtv|ptv|roi|whole|pre|baseline"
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
    rows: pd.DataFrame,
    kind: OutcomeKind,
    patients: Sequence[str],
) -> LeakageFindings:
    """Ask about each leak that the user has not ruled on, and give the cautions for those that they kept.

    `rows` has the outcomes. The checks see them as the kind divides them in two.
    """
    findings = LeakageFindings()
    kept = defaultdict(list)
    for meaning in dictionary:
        if meaning.caution:
            kept[meaning.caution].append(meaning.name)

    is_known = rows["outcome"].notna().to_numpy()
    y = kind.y_of(rows[is_known])
    event, *other_divisions = kind.divided_in_two(y)
    if event.any() and not event.all():
        rows_a_patient = len(event) / len(set(np.array(patients)[is_known]))
        by_name = {meaning.name: meaning for meaning in dictionary}
        checks = _Checks(sheet, by_name, predictors[is_known], event, rows_a_patient, kind.upper_side)
        suspects = checks.copies_of_the_outcome()
        for division in other_divisions:
            suspects += replace(checks, event=division).copies_of_the_outcome()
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
        findings.site = find_confounding_site(sheet, dictionary, is_known, y, kind, rows_a_patient)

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
    upper_side: str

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
            p = p_of_independence(gaps.astype(int), self.event, self.rows_a_patient)
            is_large = abs(with_event - without_event) >= _LEAST_DIFFERENCE_IN_GAPS
            if is_large and p < _FALSE_ALARMS_ABOUT_GAPS / len(names_by_gaps):
                finding = (
                    f"it is empty mostly for one outcome ({with_event:.0%} of those {self.upper_side}, and "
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
            is_familiar = all(map(_SEQUENCE_OR_REGION.fullmatch, words))
            if "t2" in words and len(names) <= most_columns / 4:
                is_familiar = False  # On a few features alone, this may as well mean "time 2".
            if words and len(names_by_source) > 1 and not is_familiar:
                candidates[f"{before}*{after}"] = names
        sizes = [name for name in self._aucs if header_cues.says_size(name) and not image_group(name)]
        for name in sizes:
            meaning = self.meanings[name]
            came_with_all = meaning.entry == "optional" and self.sheet.settings.predictors == "all"
            marks = header_cues.marks_on_a_size(name)
            is_numbered = any(len(mark) == 1 or not mark.isalpha() for mark in marks)
            if came_with_all and marks and (is_numbered or len(sizes) > 1):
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
                values = event_rates(codes, event)
            aucs[name] = auc_either_way(values, event)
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


def _quoted(names: Sequence[str]) -> str:
    return listing([f"'{name}'" for name in names], _NAMES_LISTED)
