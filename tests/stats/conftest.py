import json

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def from_r(shared):
    return json.loads((shared / "reference/statistics/reference.json").read_text())


@pytest.fixture(scope="session")
def binary(shared):
    table = pd.read_csv(shared / "reference/statistics/binary.csv")
    return {column: table[column].to_numpy() for column in table}


@pytest.fixture
def frame(binary):
    return pd.DataFrame(binary)[["x1", "x2", "sex", "age"]]
