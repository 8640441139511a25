"""A study's patients under each paper's preset, in that paper's layout."""

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.lessons.published.layouts import LAYOUTS
from radnest.lessons.published.papers import papers
from radnest.lessons.published.rerun import copy_under_preset, ids_in_test_set
from radnest.lessons.published.results import WorkflowResults
from radnest.protocol import load_preset, preset_names
from tests.learning.studies import smaller
from tests.studies import opened, result
from tests.study.test_presets import rough_pictures, table  # noqa: F401

GAMMA, CYBER, INVASION, VELOCITY, GRADE = LAYOUTS
DASH = "–"


def study_of(folder, sheet):
    sheet.to_csv(folder / "sheet.csv", index=False)
    study, _ = opened(folder / "study", {"table.outcome": "y", "table.predictors": "all"})
    study.use_table(folder / "sheet.csv")
    return study


@pytest.fixture
def compared(tmp_path, rough_pictures):  # noqa: F811
    def run(preset, regions=("", "rim_", "edge_"), clinical=True, **changes):
        sheet = table([f"{region}original_glcm_F{at}" for region in regions for at in range(5)])
        if clinical:
            sheet["cleft"] = np.where(np.random.default_rng(1).random(90) < 0.2 + 0.5 * sheet.y, "yes", "no")
        study = copy_under_preset(study_of(tmp_path, sheet), preset)
        study.set(smaller(preset) | {"validation.random_splits": 0} | changes)
        study.run()
        performance = result(study, "results/performance.csv").set_index(["classifier", "split"])
        return study, performance, LAYOUTS[preset](papers()[preset], WorkflowResults(study.folder))

    return run


def test_every_published_preset_has_a_layout():
    assert set(LAYOUTS) == set(papers()) == set(preset_names()) - {"recommended"}


def test_the_copy_keeps_the_cohorts_choices_and_spares_its_test_set(tmp_path):
    source = study_of(tmp_path, table(["a", "b"]))
    source.set({"scans.structure": ["TV"], "validation.repeats": 7})
    source.save()
    pd.DataFrame({"id": ["P1", "P2"], "split": ["test", "development"]}).to_csv(
        source.folder.path / "split.csv", index=False
    )
    copy = copy_under_preset(source, VELOCITY)
    assert ids_in_test_set(source) == ["P1"] and {"P1", "P2"} & set(copy.patients().included()) == {"P2"}
    assert (copy.protocol.endpoint, copy.protocol.scans.structure) == (source.protocol.endpoint, ("TV",))
    assert copy.protocol.validation == load_preset(VELOCITY).validation
    source.inputs = source.inputs.but(scans=("uploads/gone",))
    with pytest.raises(InputError, match="its scans again"):
        copy_under_preset(source, VELOCITY)


@pytest.mark.slow
def test_cyberknife(compared):
    _, performance, (one,) = compared(CYBER, **{"model.classifiers": ["ridge_classifier", "decision_tree"]})
    assert list(one.own) == list(one.published) and list(one.own["Model"]) == list(one.published["Model"])
    aucs = one.own.set_index("Model")["AUC: mean"]
    assert aucs["Ridge Classifier"] == f"{performance.auc['ridge_classifier', 'nested']:.2f}"
    assert aucs["TabPFN"] == "not run"


@pytest.mark.slow
def test_invasion(compared):
    _, performance, (patients, terms, models) = compared(INVASION)
    developed = performance.loc[("delivered", "nested")]
    sizes = [f"(n = {developed.n - developed.events})", f"(n = {developed.events})"]
    assert [heading[heading.index("(n") :] for heading in patients.own.columns[1:3]] == sizes
    assert {"Tumour score", "Rim score", "cleft"} == {name.split(":")[0] for name in terms.own["Features"]}
    assert list(models.own) == list(models.published)
    own = models.own.set_index("Model")
    assert not (own.filter(like="AUC") == DASH).any(axis=None)
    assert list(own["Test: p against CSRN"] == DASH) == [True, False, False, False, False]
    rim = performance.loc["rim score", "test"]
    assert own["Test: SPE"]["TbRM"] == (
        f"{rim.specificity:.3f} ({rim.specificity_low:.3f}–{rim.specificity_high:.3f})"
    )


@pytest.mark.slow
def test_velocity(compared):
    study, performance, (factors, models) = compared(VELOCITY)
    counts = factors.own.iloc[:, 1:3].astype(int).to_numpy()
    assert counts.sum() == performance.n["delivered", "nested"]
    (a, b), (c, d) = counts
    assert float(factors.own["Odds Ratio"][1].split()[0]) == pytest.approx(a * d / (b * c), rel=0.01)
    assert list(models.own) == list(models.published)
    own = models.own.set_index("Measure")
    assert DASH not in set(own.loc["C-index"])
    assert own["Test: Radi_Edge"]["NPV"] == f"{performance.npv['edge score', 'test']:.1%}"
    threshold = result(study, "results/fold_predictions.csv").query(
        "model == 'delivered' and split == 'test'"
    )
    assert own["Test: CR Model"]["Cutoff value"] == f"{threshold['threshold'].iloc[0]:.3f}"


@pytest.mark.slow
@pytest.mark.parametrize("preset", [INVASION, GRADE])
def test_a_table_without_regions_or_clinical_columns(compared, preset):
    _, performance, comparisons = compared(preset, [""], clinical=False)
    shown = comparisons[-1].own.to_string()
    assert any(f"{performance.auc['delivered', 'test']:.{digits}f}" in shown for digits in (2, 3))
    assert "nan" not in " ".join(one.own.to_string() for one in comparisons).lower().split()
