"""The limits of the settings that several tree classifiers have, and the time that their fits take."""

from radnest.fitted.privacy import FEWEST_PATIENTS

TREES = (1, 5000)
MIN_LEAF = (FEWEST_PATIENTS, 10_000)
MAX_DEPTH = (1, 20)
LEARNING_RATE = (1e-6, 1)

_SMALL_TABLE_ROWS = 300
_FITS_A_SECOND = 12


def seconds_for_a_library_ensemble(rows: int) -> float:
    """Give the rough CPU seconds in which a library fits a forest or a boosted model.

    The benchmarks measured 12 fits a second up to 300 rows. Beyond that the time grows with the rows.
    """
    return max(1, rows / _SMALL_TABLE_ROWS) / _FITS_A_SECOND
