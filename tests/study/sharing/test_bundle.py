import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from radnest.cli import app
from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.study.options import apply_options
from radnest.study.sharing import bundle as bundling
from radnest.study.sharing.bundle import read_shared_protocol, write_bundle
from radnest.study.study import Study
from tests.report import studies

pytestmark = pytest.mark.slow


def radnest(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def study():
    return studies.full()


@pytest.fixture(scope="module")
def bundle(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "ours.zip"
    radnest("bundle", study.folder.path, path)
    return path


def texts(archive):
    for name in archive.namelist():
        if name.endswith((".radnest", ".xlsx")):
            yield from texts(zipfile.ZipFile(archive.open(name)))
        elif not name.endswith(".npy"):
            yield archive.read(name).decode()


def test_it_holds_the_protocol_the_model_and_aggregates_but_no_patient(study, bundle):
    with zipfile.ZipFile(bundle) as archive:
        names, everything = set(archive.namelist()), "".join(texts(archive))
    assert {
        "README.txt",
        "protocol.yaml",
        "model.radnest",
        "results/performance.csv",
        "results/table3.csv",
    } < names
    assert not [name for name in names if "prediction" in name or "shap" in name or "features" in name]
    assert "Zq" not in everything
    assert str(study.folder.path.parent) not in everything
    assert studies.CREDIT in everything


def test_a_file_that_the_user_put_among_the_results_is_not_shared(study, tmp_path):
    stray = study.folder.path / "results/table_of_my_patients.csv"
    stray.write_text("name\nSmith\n")
    try:
        with zipfile.ZipFile(write_bundle(study, tmp_path)) as archive:
            assert "Smith" not in "".join(texts(archive))
    finally:
        stray.unlink()


def test_it_predicts_as_the_study_does(study, bundle, tmp_path):
    studies.sheet(6, seed=5).to_csv(tmp_path / "new.csv", index=False)
    outputs = [
        radnest("predict", model, "--table", tmp_path / "new.csv") for model in (bundle, study.folder.path)
    ]
    assert outputs[0] == outputs[1]
    assert "Zq0005,0." in outputs[0]


def test_a_colleague_repeats_the_study_on_another_cohort(study, bundle, tmp_path):
    table = studies.sheet(70, seed=9, prefix="B").rename(columns={studies.HTML_OUTCOME: "Growth"})
    table.to_csv(tmp_path / "theirs.csv", index=False, sep=";", decimal=",")
    theirs = tmp_path / "theirs"
    options = ["--table", tmp_path / "theirs.csv", "--outcome", "Growth", "--until", "train", "--jobs", 1]
    radnest("run", theirs, "--protocol", bundle, *options)
    expected = study.protocol.changed(
        {"table.outcome": "Growth", "table.decimal": None, "table.proposed": {}}
    )
    assert load_model(theirs).protocol == expected
    assert len(studies.result(theirs, "predictions")) == 70


def test_a_protocol_may_come_from_a_file_a_folder_or_a_model(study, bundle):
    folder = study.folder.path
    assert read_shared_protocol(folder) == read_shared_protocol(folder / "protocol.yaml") == study.protocol
    assert read_shared_protocol(folder / "model.radnest") == read_shared_protocol(bundle)


def test_refusals(study, bundle, tmp_path):
    (tmp_path / "scans.zip").write_bytes(b"precious")
    (tmp_path / "cut.zip").write_bytes(bundle.read_bytes()[:2000])
    for attempt, words in [
        (lambda: write_bundle(Study(tmp_path / "none")), "no finished model"),
        (lambda: write_bundle(study, tmp_path / "scans.zip"), "not a bundle"),
        (lambda: write_bundle(study, tmp_path / "sheet.csv"), "ends in .zip"),
        (lambda: read_shared_protocol(tmp_path), "no protocol"),
        (lambda: read_shared_protocol(tmp_path / "cut.zip"), "cut.zip"),
        (lambda: load_model(tmp_path / "cut.zip"), "damaged"),
        (lambda: apply_options(Study(tmp_path), "recommended", protocol=bundle), "either"),
    ]:
        with pytest.raises(InputError, match=words):
            attempt()
    assert (tmp_path / "scans.zip").read_bytes() == b"precious"


def test_a_model_made_of_patients_rows_is_not_shared(study, tmp_path, monkeypatch):
    model = replace(load_model(study.folder.path), predictor=SimpleNamespace(holds_patient_rows=True))
    monkeypatch.setattr(bundling, "model_to_share", lambda path: model)
    with pytest.raises(InputError, match="rows"):
        write_bundle(study, tmp_path)


def test_its_readme_begins_with_what_needs_no_code(bundle):
    with zipfile.ZipFile(bundle) as archive:
        readme = archive.read("README.txt").decode()
    in_order = ["“Predict with a model”", "“Use a model that you were sent”", "It had ", "radnest predict"]
    assert sorted(in_order, key=readme.index) == in_order
