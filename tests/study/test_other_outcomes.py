"""A time to an event and a measurement go all the way, from the sheet to a prediction and a new cohort."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from typer.testing import CliRunner

import radnest
from radnest.cli import app
from radnest.errors import InputError
from radnest.report.external import external_card, external_verdict
from radnest.stats.harrell import harrell_c
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.external import validate_externally
from tests.studies import opened, table_study

pytestmark = pytest.mark.slow
SETTINGS = {
    "time": {"table.outcome": "status", "table.time": "time (months)", "table.competing": "died"},
    "measurement": {"table.outcome": "shrinkage (%)"},
}
COLUMNS = {"time": ["status", "time (months)"], "measurement": ["shrinkage (%)"]}


def sheet(kind, patients=160, seed=0):
    """Give a synthetic sheet in which the first feature tells the outcome."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(patients, 6))
    table = pd.DataFrame(values, columns=[f"original_glcm_F{number}" for number in range(6)])
    table["original_shape_MeshVolume"] = random.lognormal(8, 0.5, patients)
    table["age"] = random.integers(40, 80, patients)
    table["id"] = [f"S{seed}-{number:03}" for number in range(patients)]
    ends = [
        random.uniform(6, 70, patients),
        random.exponential(35 * np.exp(-1.2 * values[:, 0])),
        random.exponential(150, patients),
    ]
    outcomes = {
        "status": np.array(["no", "yes", "died"])[np.argmin(ends, axis=0)],
        "time (months)": np.ceil(np.min(ends, axis=0)),
        "shrinkage (%)": (30 + 12 * values[:, 0] + random.normal(0, 8, patients)).round(1),
    }
    return table.assign(**{name: outcomes[name] for name in COLUMNS[kind]})


def study_of(folder, kind, table, changes=None):
    usual = {"model.classifiers": [], "split.test_share": 0.25, "table.predictors": ["age"]}
    return table_study(folder, table, {**usual, **SETTINGS[kind], **(changes or {})})[0]


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def result(folder, name):
    return pd.read_csv(next(path for path in folder.rglob(f"{name}.csv") if "previous" not in path.parts))


def delivered(folder, split):
    performance = result(folder, "performance")
    return performance[(performance.split == split) & (performance.classifier == "delivered")].iloc[-1]


@pytest.fixture(scope="module", params=SETTINGS)
def finished(request, tmp_path_factory):
    study = study_of(tmp_path_factory.mktemp("outcomes") / "study", request.param, sheet(request.param))
    study.run()
    return request.param, study


def predicted(study, table, path):
    table.to_csv(path, index=False)
    return pd.read_csv(io.StringIO(command("predict", study.folder.path, "--table", path).stdout))


def test_the_signal_is_found_and_reported_in_the_kinds_own_terms(finished):
    kind, study = finished
    measure, least = {"time": ("c_index", 0.6), "measurement": ("r2", 0.4)}[kind]
    nested = delivered(study.folder.path, "nested")
    assert least < nested[f"{measure}_low"] < nested[measure] < nested[f"{measure}_high"] < 1
    assert {"volume", "clinical"} <= set(result(study.folder.path, "performance").feature_set)
    report = next(study.folder.path.rglob("report.html")).read_text()
    words = re.sub(r"<[^>]*>", " ", report)
    assert "Sample size" in words and not re.search(r"\bnan\b|Sensitivity|Responder", words)


def test_predict_prints_the_kinds_columns_without_the_outcome(finished, tmp_path):
    kind, study = finished
    new = sheet(kind, 300, seed=1)
    found = predicted(study, new.drop(columns=COLUMNS[kind]), tmp_path / "new.csv")
    if kind == "time":
        assert list(found) == ["id", "probability", "predicted", "reliable", "note"]
        assert (
            harrell_c(
                new["time (months)"].to_numpy(),
                (new.status == "yes").to_numpy(),
                found.probability.to_numpy(),
            )
            > 0.7
        )
    else:
        assert list(found) == ["id", "value", "low", "high", "reliable", "note"]
        assert 0.9 < new["shrinkage (%)"].between(found.low, found.high).mean() < 0.99


def test_a_new_cohort_is_scored_by_the_unchanged_model(finished, tmp_path):
    kind, study = finished
    new = sheet(kind, 120, seed=2)
    found = predicted(study, new, tmp_path / "new.csv")
    assert (
        command("validate", study.folder.path, tmp_path / "out", "--table", tmp_path / "new.csv").exit_code
        == 0
    )
    (row,) = result(tmp_path / "out", "performance").itertuples()
    if kind == "time":
        months, had_event = new["time (months)"].to_numpy(), (new.status == "yes").to_numpy()
        assert row.c_index == pytest.approx(
            harrell_c(months, had_event, found.probability.to_numpy()), abs=2e-3
        )
    else:
        assert row.r2 == pytest.approx(r2_score(new["shrinkage (%)"], found.value), abs=2e-3)
    assert list((tmp_path / "out").rglob("report.docx"))


def test_the_test_patients_cannot_move_the_model(finished, tmp_path):
    kind, study = finished
    sides = result(study.folder.path, "predictions")
    table = sheet(kind)
    is_test = table.id.isin(sides.loc[sides.split == "test", "id"])
    assert is_test.sum() == pytest.approx(40, abs=1)
    table.loc[is_test, "original_glcm_F0"] *= -7
    table.loc[is_test, COLUMNS[kind][-1]] *= 3
    table.to_csv(tmp_path / "changed.csv", index=False)
    other, _ = opened(shutil.copytree(study.folder.path, tmp_path / "other"))
    other.use_table(tmp_path / "changed.csv")
    other.run()
    new = sheet(kind, 20, seed=3)
    before, after = (predicted(one, new, tmp_path / "new.csv").iloc[:, 1] for one in (study, other))
    assert list(before) == list(after)
    assert not delivered(study.folder.path, "test").equals(delivered(other.folder.path, "test"))


@pytest.mark.parametrize(
    ("rows", "changes", "message"),
    [
        (16, {}, r"\d+ .*event"),
        (160, {"endpoint.horizon_months": 200}, r"\d+ patients|[Nn]o patient|[Nn]obody"),
        (160, {"model.min_sensitivity": 0.8}, "need a yes/no outcome"),
    ],
)
def test_what_cannot_be_done_with_a_time_is_said_plainly(tmp_path, rows, changes, message):
    with pytest.raises(InputError, match=message):
        study_of(tmp_path / "study", "time", sheet("time", rows), changes).run()


@pytest.mark.parametrize(
    ("kind", "counts"), [("time", "patients with the event"), ("measurement", "120 patients")]
)
def test_a_published_workflow_is_refused_with_the_way_out(tmp_path, kind, counts):
    study = study_of(tmp_path / "study", kind, sheet(kind), {"model.classifiers": ["logistic"]})
    study.set({}, "gamma-knife-consensus")
    with pytest.raises(InputError, match=f"predicts a yes or a no.*{counts}.*recommended"):
        study.run()


def test_a_bundle_predicts_as_its_study_does_and_says_what_the_columns_mean(finished, tmp_path):
    kind, study = finished
    bundle = write_bundle(study, tmp_path / "bundle.zip")
    new = sheet(kind, 5, seed=4)
    assert radnest.predict_table(radnest.load_model(bundle), new).equals(
        radnest.predict_table(radnest.load_model(study.folder.path), new)
    )
    readme = " ".join(zipfile.ZipFile(bundle).read("README.txt").decode().split())
    assert {"time": "C-index", "measurement": "R²"}[kind] in readme and "ensitivity" not in readme


def test_the_engine_and_the_report_never_ask_which_kind_it_is():
    source = Path(radnest.__file__).parent
    files = [*(source / "learning").rglob("*.py"), *(source / "report").rglob("*.py")]
    asks = re.compile(
        r"(?<!assert )isinstance\([^)]*(YesNo|TimeToEvent|MeasuredOutcome)|kind\.name (==|!=|in \()"
    )
    assert len(files) > 50 and not [file.name for file in files if asks.search(file.read_text())]


def test_a_new_cohort_must_define_its_outcome_as_the_model_did_and_bear_out_its_risks(tmp_path):
    study = study_of(tmp_path / "study", "time", sheet("time"))
    study.run("train")
    new = sheet("time", 300, seed=5)

    def validate(table, changes=None):
        table.to_csv(tmp_path / "new.csv", index=False)
        return validate_externally(study.folder.path, tmp_path / "out", tmp_path / "new.csv", changes=changes)

    with pytest.raises(InputError, match="allow for 'status: died'"):
        validate(new.replace("died", "no"), {"table.competing": None})

    sooner = validate(new.assign(**{"time (months)": new["time (months)"].where(new.status != "yes", 2)}))
    assert external_card(sooner).grade == "doubt"
    assert " ".join(external_verdict(sooner)).count("too low on average") == 1

    nobody_well = validate(new[new.status != "no"])
    assert "is still free of every event" in " ".join(external_verdict(nobody_well))
