import zipfile

import numpy as np
import pandas as pd
import pytest

from radnest.protocol import from_yaml
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.results_zip import write_results_zip
from tests.studies import QUICK, feature_table, opened
from tests.study.sharing.test_identifiers import planted_in

ROWS = 40


@pytest.fixture
def study(tmp_path):
    random = np.random.default_rng(0)
    table = feature_table(ROWS, features=4).assign(
        histology=["Zqxrare", *np.resize(["typical", "atypical"], ROWS - 1)],
        Ki67=["Zqxcell", *random.normal(10, 2, ROWS - 1).round(1)],
        Zqxremarks=[f"seen by Zqxdoctor in room {row}" for row in range(ROWS)],
        Zqxnumber=random.integers(1_000_000, 9_999_999, ROWS),
        Zqxborn=random.integers(1930, 1990, ROWS),
        Zqxyear=random.integers(1930, 1990, ROWS),
        Zqxward=np.resize(["Zqxeast", "Zqxwest"], ROWS),
    )
    table.to_csv(tmp_path / "sheet.csv", index=False)
    settings = {"table.outcome": "y", "table.predictors": "all", "table.leave_out": ["Zqxborn"]}
    study, _ = opened(tmp_path / "study", QUICK | settings)
    study.use_table(tmp_path / "sheet.csv")
    study.set_column("Zqxyear", "unused")
    study.set_column("Zqxward", "identifier", "Zqxeast=Zqxwest")
    return study


def test_no_rare_value_and_no_header_of_an_identifier_leaves_the_study(study):
    study.run()
    archive = write_results_zip(study)
    found = [
        *planted_in("ZIP", archive.read_bytes()),
        *planted_in("bundle", write_bundle(study).read_bytes()),
    ]
    assert found == []
    with zipfile.ZipFile(archive) as files:
        columns = pd.read_csv(files.open("columns.csv")).set_index("column")
    assert columns.loc["histology", "values"] == "atypical = atypical; typical = typical"
    assert columns.loc["Ki67", "role"] == "predictor"


def test_the_zip_holds_the_protocol_of_its_results_and_needs_no_answers(study):
    study.run("extract")
    study.set({"validation.repeats": 4, "table.predictors": ["Zqxnumber"]})
    study.save()
    assert study.draft().questions
    with zipfile.ZipFile(write_results_zip(study)) as files:
        protocol = from_yaml(files.read("protocol.yaml"), "protocol.yaml")
    assert (protocol.validation.repeats, protocol.table.predictors) == (1, "all")
