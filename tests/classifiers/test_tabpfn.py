"""TabPFN without its weights. With the package installed, its own code runs on an untrained network."""

import dataclasses
import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from radnest.classifiers import tabpfn as foundation
from radnest.fitted.pipeline import Pipeline
from radnest.learning.validation.evaluation import evaluate
from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.tables.main_paper import table_2
from tests.learning.studies import small, synthetic, train

DATA = synthetic(100)
DEVELOPMENT, TEST = DATA.subset(DATA.features.index[:70]), DATA.subset(DATA.features.index[70:])
PROTOCOL = small("cyberknife-sfs", **{"model.classifiers": ["ridge_classifier", "tabpfn"]})


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    for name in ("TABPFN_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "0")
    foundation._try_the_network.cache_clear()
    yield
    foundation._try_the_network.cache_clear()


def stand_in(monkeypatch, create):
    classifier = SimpleNamespace(create_default_for_version=create)
    monkeypatch.setitem(sys.modules, "tabpfn", SimpleNamespace(TabPFNClassifier=classifier))
    monkeypatch.setitem(
        sys.modules, "tabpfn.constants", SimpleNamespace(ModelVersion=SimpleNamespace(V2="v2"))
    )
    monkeypatch.setattr(foundation, "is_installed", lambda name: True)


def rows(protocol=PROTOCOL):
    results = train(DEVELOPMENT, protocol)
    evaluation = evaluate(results, DEVELOPMENT, TEST, protocol)
    return results, evaluation, evaluation.performance.query("classifier == 'tabpfn'")


def test_it_is_asked_for_version_2_without_telemetry_and_is_never_delivered(monkeypatch):
    asked = set()

    def create(version, **options):
        asked.add((version, os.environ["TABPFN_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"]))
        return LogisticRegression()

    stand_in(monkeypatch, create)
    results, evaluation, own = rows()
    assert asked == {("v2", "1", "1")}
    assert list(own.split) == ["nested", "test"] and (own.auc > 0.7).all()
    assert evaluation.description.startswith("Ridge classifier")
    (learned,) = next(state for name, state in results.items() if name.endswith("tabpfn-final"))[
        "learners"
    ].values()
    with pytest.raises(KeyError):
        Pipeline.from_state(learned["pipelines"][0])


@pytest.mark.parametrize(("installed", "reason"), [(False, "pip install"), (True, "could not be downloaded")])
def test_where_it_cannot_be_had_its_row_says_so_and_the_rest_run(monkeypatch, installed, reason):
    def create(version, **options):
        raise OSError("no network")

    stand_in(monkeypatch, create)
    monkeypatch.setattr(foundation, "is_installed", lambda name: installed)
    _, evaluation, own = rows()
    assert own.auc.isna().all() and reason in own.note.item() and own.note.item() in evaluation.notes
    shown = table_2(evaluation.performance, YesNo()).set_index("Model")["AUC"]
    assert shown["TabPFN"] == "not run" and (shown["Ridge classifier"] != "not run").all()


@pytest.mark.slow
def test_the_real_package_loads_fits_and_predicts(monkeypatch, tmp_path):
    tabpfn = pytest.importorskip("tabpfn", minversion="10", reason="TabPFN and PyTorch are optional")
    import torch
    from tabpfn import model_loading
    from tabpfn.architectures import tabpfn_v2
    from tabpfn.constants import ModelVersion
    from tabpfn.settings import settings

    monkeypatch.setattr(settings.tabpfn, "model_cache_dir", tmp_path)
    monkeypatch.setattr(model_loading, "download_model", lambda *_, **__: [OSError("no network")])
    assert "could not be downloaded" in foundation.obstacle()

    config = tabpfn_v2.TabPFNV2Config(max_num_classes=10, num_buckets=100, emsize=24, nlayers=1, nhead=2)
    network = tabpfn_v2.get_architecture(config)
    weights = {name: torch.randn_like(value) * 0.3 for name, value in network.state_dict().items()}
    name = model_loading.ModelSource.get_classifier_v2().default_filename
    torch.save({"state_dict": weights, "config": dataclasses.asdict(config)}, tmp_path / name)
    foundation._try_the_network.cache_clear()
    assert foundation.obstacle() == ""

    x, y = DATA.features[["image0", "age"]].to_numpy(), DATA.y
    model = tabpfn.TabPFNClassifier.create_default_for_version(
        ModelVersion.V2, n_estimators=2, random_state=1
    )
    expected = model.fit(x[:70], y[:70]).predict_proba(x[70:])[:, 1]
    assert np.ptp(expected) > 0
    assert expit(foundation.TabPFNScorer(x[:70], y[:70], 2, 1).score(x[70:])) == pytest.approx(
        expected, abs=1e-6
    )
    own = rows(PROTOCOL.changed({"model.candidates.tabpfn": [{"members": 1}]}))[2]
    assert list(own.split) == ["nested", "test"] and own.auc.notna().all()
