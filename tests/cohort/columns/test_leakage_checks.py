import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from tests.cohort.builders import load

Y = np.arange(80) % 3 == 0
NOISE = np.random.default_rng(0).normal(size=80)


@pytest.mark.parametrize(
    "column",
    [
        Y ^ (np.arange(80) == 1),
        NOISE / 10 - Y,
        np.where(Y, "gone", np.where(NOISE > 0, "stable", "larger")),
        np.where(Y, NOISE, np.nan),
    ],
    ids=["copy with a slip", "measurement", "category", "filled only for events"],
)
def test_a_stand_in_for_the_outcome_stops_the_run_until_the_user_decides(tmp_path, column):
    path = tmp_path / "a.csv"
    pd.DataFrame({"id": range(80), "y": Y, "age": NOISE, "Status": column}).to_csv(path, index=False)
    with pytest.raises(InputError, match=r"'Status' all but equals.*leave_out.*known_before_treatment"):
        load(path, outcome="y", predictors="all")
    assert "Status" not in load(path, outcome="y").predictors
    assert "Status" not in load(path, outcome="y", predictors="all", leave_out=["Status"]).predictors
    assert "Status" in load(path, outcome="y", predictors="all", known_before_treatment=["status"]).predictors
