"""Features, predictions and Tables 2 and 3 stay what release 0.2.0 gave, for every preset."""

import pandas as pd
import pytest

from tests.pinned.cases import CASES, EXPECTED


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_results_are_those_of_the_release(case, tmp_path):
    found = CASES[case](tmp_path)
    assert set(found) == {path.stem for path in (EXPECTED / case).glob("*.csv")}
    for name, table in found.items():
        expected = pd.read_csv(EXPECTED / case / f"{name}.csv")
        pd.testing.assert_frame_equal(
            table.infer_objects(),
            expected,
            check_dtype=False,
            check_names=False,
            rtol=1e-6,
            atol=1e-8,
            obj=name,
        )
