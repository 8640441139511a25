"""Knowing the cohort of a model in format 1, which stored no statistics for that purpose.

Such a model does hold 20 quantiles of each column in its development set, to scale its inputs. In a new
cohort, the fractions of patients between those quantiles should stray from the development set's by chance.
"""

import numpy as np
import pandas as pd

from radnest.fitted.encoder import Encoder
from radnest.stats.closeness import chance_of_being_so_close, unrelated_columns

_KNOTS = 20
_KNOTS_USED = np.arange(2, _KNOTS - 1, 3)
"""Each knot is the mean of five patients' values, so the count between two neighbours would be blurred."""
_FEWEST_COLUMNS = 3
_MOST_COLUMNS = 12
_HIGHEST_CORRELATION = 0.7
_FEWEST_DEVELOPMENT_PATIENTS = 20
_SAME_SHAPE = 0.02
"""Columns whose knots differ by less than this fraction of their range were given one distribution."""


def chance_by_quantiles(
    encoders: list[Encoder], development_patients: int, predictors: pd.DataFrame, patients: np.ndarray
) -> float:
    """Give a bound on the chance that other patients would fit the model's quantiles as well as these do.

    It is 1 if the model has too few measurements without ties to tell. `patients` numbers each row's patient.
    """
    knots = _knots_without_ties(encoders)
    numbers = predictors[list(knots)].astype(float).groupby(patients).first()
    complete = numbers.dropna(axis=1)
    columns = unrelated_columns(complete, _MOST_COLUMNS, _HIGHEST_CORRELATION)
    if len(columns) < _FEWEST_COLUMNS or development_patients < _FEWEST_DEVELOPMENT_PATIENTS:
        return 1.0
    edges = np.array([knots[name][_KNOTS_USED] for name in columns])
    if _were_given_one_distribution(edges):
        return 1.0

    def fractions_between_edges(values: np.ndarray) -> np.ndarray:
        below = (values[:, :, None] < edges).mean(axis=0)
        return np.diff(below, prepend=0, append=1).ravel()

    # A knot lies around one patient of the ordered development set, who is as likely below it as above.
    levels = (_KNOTS_USED + 0.5) / _KNOTS
    patients_below = np.rint(levels * (development_patients - 1)) + 0.5
    fractions = np.diff(patients_below / development_patients, prepend=0, append=1)
    known = np.tile(fractions, len(columns))
    values = complete[columns].to_numpy()
    each_alone = np.arange(len(values))
    return chance_of_being_so_close(fractions_between_edges, values, each_alone, known, development_patients)


def _knots_without_ties(encoders: list[Encoder]) -> dict[str, np.ndarray]:
    knots = {}
    for encoder in encoders:
        for (column, category), own in zip(encoder.terms, encoder.knots, strict=True):
            if category is None and len(own) == _KNOTS and np.all(np.diff(own[_KNOTS_USED]) > 0):
                knots[column] = own
    return knots


def _were_given_one_distribution(edges: np.ndarray) -> bool:
    """Tell whether the columns were replaced by ranks or normal scores, which every cohort would fit."""
    gaps_between_columns = np.abs(edges - np.median(edges, axis=0)).max(axis=1)
    ranges = np.ptp(edges, axis=1)
    return bool(np.median(gaps_between_columns / ranges) < _SAME_SHAPE)
