import numpy as np
import pandas as pd
import pytest

from radnest.learning.transforms.icc_filter import unreproducible_features
from radnest.protocol.selection import SelectionSettings

RANDOM = np.random.default_rng(1)
FIRST = pd.DataFrame(
    RANDOM.normal(size=(80, 5)), columns=["agrees", "guesses", "reads high", "unread", "age"]
)
SECOND = FIRST.iloc[:30, :4] + RANDOM.normal(size=(30, 4)) * [0.1, 3, 0.1, np.nan] + [0, 0, 2, 0]


@pytest.mark.parametrize(
    ("form", "expected"), [("agreement", ["guesses", "reads high"]), ("consistency", ["guesses"])]
)
def test_features_on_which_readers_differ_are_named(form, expected):
    assert unreproducible_features(FIRST, [SECOND], SelectionSettings(min_icc=0.8, icc_form=form)) == expected


def test_only_the_training_rows_of_the_other_outlines_count():
    spoilt = SECOND.copy()
    spoilt.iloc[:10] *= 100
    assert unreproducible_features(FIRST[10:], [spoilt], SelectionSettings(min_icc=0.8)) == [
        "guesses",
        "reads high",
    ]


def test_without_enough_second_outlines_nothing_is_judged():
    settings = SelectionSettings(min_icc=0.8)
    assert unreproducible_features(FIRST, [], settings) is None
    assert unreproducible_features(FIRST[26:], [SECOND], settings) is None
    assert unreproducible_features(FIRST, [SECOND], SelectionSettings()) is None
