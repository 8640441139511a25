import numpy as np
import pytest

from radnest.report import words


@pytest.mark.parametrize(
    ("write", "value", "expected"),
    [
        (words.rounded, -0.001, "0.00"),
        (words.rounded, np.nan, "–"),
        (words.three_digits, -0.0, "0.00"),
        (words.three_digits, -1.5, "−1.50"),
        (words.three_digits, 99.96, "100"),
        (words.approximately, 12345.6, "12,300"),
        (words.p_value, 0.0456, "0.046"),
        (words.p_value, 0.456, "0.46"),
        (words.three_decimal_p, 0.456, "0.456"),
        (words.three_decimal_p, np.nan, ""),
        (words.p_statement, 0.0004, "p < 0.001"),
        (words.probability_in_words, 0.004, "under 1%"),
        (words.probability_in_words, 0.996, "over 99%"),
        (words.model_name, "delivered", "Final model"),
    ],
)
def test_how_a_value_is_written(write, value, expected):
    assert write(value) == expected
