"""Choosing the few terms of the small model, by forward selection, for any kind of outcome."""

from dataclasses import replace

import numpy as np

from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol.models import Learner

MOST_TERMS = 5
PATIENTS_A_TERM = 10
"""Each term needs this many patients of those who are scarcest: for yes/no, with the rarer outcome."""
_LEAST_NEW_VARIANCE = 0.2
"""A term is passed over unless this fraction of its variance is new, which keeps its VIF at 5 or under."""


def terms_allowed(scarcest: int) -> int:
    """Give the number of terms that so many events, or patients, can bear."""
    return min(max(scarcest // PATIENTS_A_TERM, 1), MOST_TERMS)


def choose_few_terms(sample: Sample, learner: Learner, kind: OutcomeKind) -> np.ndarray:
    """Give the places of the chosen terms, the first choice first.

    Each round fits the learner to the terms chosen so far. It then adds the term whose new part, which those
    terms do not explain, is most strongly correlated with the residuals. That is close to a score test.
    """
    wanted = terms_allowed(kind.scarcest(sample.y, sample.patients))
    new_parts = sample.x - sample.x.mean(axis=0)
    least_new = _LEAST_NEW_VARIANCE * (new_parts**2).sum(axis=0)
    chosen: list[int] = []
    while len(chosen) < wanted:
        sums_of_squares = (new_parts**2).sum(axis=0)
        open_places = np.flatnonzero(sums_of_squares > least_new)
        if not len(open_places):
            break
        so_far = replace(sample, x=sample.x[:, chosen])
        score = fit(learner.classifier, learner.candidates[0], so_far).score(so_far.x)
        products = kind.residuals(sample.y, score) @ new_parts[:, open_places]
        gains = products**2 / sums_of_squares[open_places]
        best = int(open_places[gains.round(9).argmax()])  # Rounding lets the first of two equal terms win.
        chosen.append(best)

        direction = new_parts[:, best] / np.sqrt(sums_of_squares[best])
        new_parts = new_parts - np.outer(direction, direction @ new_parts)
    return np.array(chosen, dtype=int)
