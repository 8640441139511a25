"""This module looks for misreadings in a model of format 1 whose study is not at hand.

Such a model shows only its predictors' names, and 20 quantiles of each. A quantile is the mean of five
patients' values, so five times it is a whole number if the column held whole numbers.
"""

import numpy as np

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.template import BEFORE_TREATMENT
from radnest.cohort.reading.headers import closing_unit, header_key
from radnest.columns import CLINICAL, image_group
from radnest.fitted.predictor import Predictor
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.migrations.earlier_results import EarlierResults
from radnest.protocol.cohort import TableSettings

_LEAST_HOSPITAL_NUMBER = 100_000
_CALENDAR_YEARS = (1900, 2100)
_STRAY_OF_A_ROW_NUMBER = 0.08
"""The quantiles of row numbers stray from even steps by no more than this fraction of the rows."""
_ROUNDING = 1e-6


def review_model(predictor: Predictor, settings: TableSettings, row_count: int) -> EarlierResults:
    """Give what the predictors' names and quantiles show. `row_count` is that of the model's whole study."""
    quantiles: dict[str, np.ndarray] = {}
    for member in predictor.members:
        for (name, category), knots in zip(member.encoder.terms, member.encoder.knots, strict=True):
            if category is None:
                quantiles[name] = knots
    chosen = list(settings.known_before_treatment)
    if settings.predictors != "all":
        chosen += settings.predictors
    chosen_keys = set(map(header_key, chosen))

    misreadings = []
    for name in predictor.columns:
        reason = ""
        if name in quantiles:
            reason = _shown_by_values(name, quantiles[name], row_count)
        if not reason and name not in CLINICAL and header_key(name) not in chosen_keys:
            reason = _shown_by_name(name, quantiles.get(name))
        if reason:
            misreadings.append(f"It learnt from '{name}', {reason}.")
    return EarlierResults(misreadings=tuple(misreadings))


def _shown_by_name(name: str, quantiles: np.ndarray | None) -> str:
    if header_cues.says_after_treatment(name):
        return "whose name suggests that it is known only after treatment"
    if image_group(name):
        return ""
    is_measured = quantiles is not None and not _are_of_whole_numbers(quantiles)
    if header_cues.says_identifier(name) and not is_measured:
        return "whose name suggests a row number or an identifier"
    if header_cues.says_date(name):
        return "whose name suggests a date, such as that of birth"
    return ""


def _shown_by_values(name: str, quantiles: np.ndarray, row_count: int) -> str:
    lowest, highest = quantiles[0], quantiles[-1]
    if name in BEFORE_TREATMENT and lowest < 0:
        return 'in which a code for "unknown", such as -99, was taken for a true value'
    is_measured = name in CLINICAL or image_group(name) or header_cues.says_measurement(name)
    if is_measured or closing_unit(name) or lowest == highest or not _are_of_whole_numbers(quantiles):
        return ""

    first_year, last_year = _CALENDAR_YEARS
    if first_year <= lowest and highest <= last_year:
        return "whose values look like years, such as of birth"
    have_one_length = len(f"{lowest:.0f}") == len(f"{highest:.0f}")
    if lowest >= _LEAST_HOSPITAL_NUMBER and have_one_length and not _are_of_whole_numbers(quantiles / 10):
        return "whose values look like hospital numbers or dates"
    even_steps = (np.arange(len(quantiles)) + 0.5) / len(quantiles) * row_count
    if np.abs(quantiles - even_steps).max() <= _STRAY_OF_A_ROW_NUMBER * row_count:
        return "whose values number the rows"
    return ""


def _are_of_whole_numbers(quantiles: np.ndarray) -> bool:
    sums = quantiles * FEWEST_PATIENTS
    return bool(np.allclose(sums, sums.round(), rtol=0, atol=_ROUNDING))
