"""Several centres: ComBat in a study and in its predictions, and a test set by site."""

import numpy as np
import pandas as pd
import pytest

from radnest.cohort.columns.form_fields import fields_for
from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from radnest.report.methods.learning import further_learning_methods
from radnest.report.sections.reruns import permutation_test
from radnest.study.steps.report import gather_evidence
from radnest.study.steps.train import StudyTraining
from tests.studies import feature_table, result, table_study

PLAIN = {
    "model.classifiers": [],
    "model.blend": [{"classifier": "logistic", "selection": "none", "candidates": [{"c": 1}]}],
    "split.test_share": 0,
    "table.site": "Hospital",
}


def three_sites():
    """The second site's scanner shifts and stretches every feature, in a way that hides the signal."""
    table = feature_table(120).assign(Hospital=np.resize(["St Anne", "North", "South"], 120))
    names = table.columns[:8]
    table.loc[table.Hospital == "North", names] = table[names] * 2 + np.resize([12, 12, -9], 8)
    table.loc[table.Hospital == "South", names] += np.resize([-7, 5, 6, 3], 8)
    return table


def nested_auc(study):
    return result(study, "results/performance.csv").auc[0]


@pytest.fixture(scope="module")
def harmonised(tmp_path_factory):
    study, _ = table_study(
        tmp_path_factory.mktemp("sites") / "study", three_sites(), PLAIN | {"model.combat": True}
    )
    return study, study.run("train")["train"]


def test_combat_recovers_what_the_sites_hid_and_the_methods_say_so(harmonised, tmp_path):
    study, findings = harmonised
    plain, _ = table_study(tmp_path / "plain", three_sites(), PLAIN)
    plain.run("train")
    assert nested_auc(study) > max(0.88, nested_auc(plain) + 0.02)
    assert "ComBat evened out the image features of 3 sites." in findings
    texts = [
        further_learning_methods(gather_evidence(StudyTraining(one.patients()), one.workers))[0].text
        for one in (study, plain)
    ]
    assert ["ComBat (Johnson 2007)" in text for text in texts] == [True, False]


def test_a_prediction_needs_a_site_that_the_model_knows(harmonised):
    model = load_model(harmonised[0].folder.path)
    row = three_sites().iloc[0].drop(["id", "y", "Hospital"]).to_dict()
    known, spelt, other, new, none = (
        predict_table(model, row | site)[0]
        for site in (*({"Hospital": name} for name in ("St Anne", "ST. ANNE", "South", "West")), {})
    )
    assert known.reliable and spelt.reliable
    assert known.value == spelt.value != other.value
    assert new.value == none.value != known.value
    assert (
        "'west' is new to the model" in new.doubts[0]
        and "No site is given under 'Hospital'" in none.doubts[0]
    )
    assert np.isfinite(model.predictor.shap_values(new.row)).all(axis=None)
    assert fields_for(model.recipe, model.sheet_columns)[-1].choices == ("north", "south", "st anne")


def test_a_test_set_by_site_holds_that_site_and_stays(tmp_path):
    table = three_sites()
    study, _ = table_study(
        tmp_path / "study", table, PLAIN | {"split.test_sites": ["south"], "model.combat": True}
    )
    assert "The test set is the 40 patients from south" in " ".join(study.run("train")["train"])
    assert set(result(study, "split.csv").query("split == 'test'").id) == set(
        table.id[table.Hospital == "South"]
    )
    assert load_model(study.folder.path).predictor.sites == ["North", "St Anne"]
    study.set({"split.test_sites": ["North"]})
    with pytest.raises(InputError, match="already been scored"):
        study.run("train")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"split.test_sites": ["West"]}, "North, South and St Anne"),
        ({"split.test_sites": ["North", "South", "St Anne"]}, "at least one site"),
        ({"model.combat": True, "table.site": None}, "model.combat needs to know each patient's site"),
    ],
)
def test_settings_that_the_sites_cannot_meet_are_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        table_study(tmp_path / "study", three_sites(), PLAIN | changes)[0].run("train")


def test_a_permutation_test_is_added_without_training_again(tmp_path):
    study, watch = table_study(tmp_path / "study", feature_table(), PLAIN | {"table.site": None})
    study.run("train")
    folds = watch.jobs["Training"]
    study.set({"validation.permutations": 4})
    assert "0 of 4 runs reached" in " ".join(study.run("train")["train"])
    assert (watch.jobs["Training"], watch.jobs["Training again"]) == (folds, 4)
    section = permutation_test(gather_evidence(StudyTraining(study.patients()), study.workers))
    assert section.numbers["permutation_test"].p.item() == 0.2
    assert len(result(study, "results/permutations.csv")) == 5


@pytest.mark.slow
def test_combat_runs_on_two_real_sites(shared, tmp_path):
    folder = shared / "data/radmlbench"
    table = pd.read_csv(folder / "Deng2023.csv.gz").merge(
        pd.read_csv(folder / "Deng2023_site.csv")[["ID", "site"]]
    )
    changes = PLAIN | {"table.site": "site", "table.outcome": "Target", "model.combat": True}
    study, _ = table_study(tmp_path / "study", table, changes)
    study.run("train")
    (member,) = load_model(study.folder.path).predictor.members
    measured = table.rename(columns={"site": "(site)"})

    def gap(frame):
        return frame.groupby("(site)")[list(member.harmoniser.columns)].mean().diff().iloc[1].abs().mean()

    assert member.harmoniser.sites == ("Xiangya", "Yueyang")
    assert gap(member.harmoniser.apply(measured)) < gap(measured)
