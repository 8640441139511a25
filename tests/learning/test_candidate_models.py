from dataclasses import replace

import pytest

from radnest.errors import InputError
from radnest.learning.candidate_models import CandidateModels, learners_in
from radnest.protocol import Protocol
from radnest.protocol.files import from_yaml, load_preset, preset_names, to_yaml
from tests.learning.studies import quick, synthetic

DATA = synthetic()


@pytest.mark.parametrize(
    ("columns", "table", "baselines"),
    [
        (["image0"], ["radiomics"], ["volume"]),
        (["age", "sex"], ["clinical"], ["volume"]),
        (["age", "image0"], ["radiomics", "radiomics+clinical"], ["clinical", "volume"]),
        (["age", "lacunarity"], ["clinical+fractal"], ["clinical", "volume"]),
    ],
)
def test_feature_sets_follow_the_columns(columns, table, baselines):
    lineup = CandidateModels.of(replace(DATA, features=DATA.features[columns]), Protocol().model)
    assert [learner.features for learner in lineup.table_2] == [name for name in table for _ in range(5)]
    assert list(lineup.baselines) == baselines


def test_a_gaussian_process_is_delivered_only_with_leave():
    paper = "gamma-knife-consensus"
    assert len(CandidateModels.of(DATA, quick(paper).model).final_options) == 16
    assert len(CandidateModels.of(DATA, quick(paper, may_hold_patient_rows=True).model).final_options) == 20


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"blend": [{"classifier": "gaussian_process"}]}, "may_hold_patient_rows"),
        ({"delivered": "best", "classifiers": ["gaussian_process"]}, "may be the final model"),
        ({"candidates": {"extra_trees": [{"min_leaf": 1}]}}, "between 5 and"),
        ({"blend": [{"classifier": "extra_trees", "candidates": [{"min_leaf": 4}]}]}, "between 5 and"),
        ({"candidates": {"logistic": [{"gamma": 1}]}}, "no setting gamma"),
    ],
)
def test_unsafe_or_misspelt_settings_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        quick(**model)


def test_a_blend_of_absent_columns_is_refused():
    settings = quick(blend=[{"classifier": "ridge", "features": "fractal"}]).model
    with pytest.raises(InputError, match="only clinical"):
        CandidateModels.of(replace(DATA, features=DATA.features[["age"]]), settings)


@pytest.mark.parametrize("preset", preset_names())
def test_a_saved_protocol_asks_for_the_same_models(preset):
    protocol = load_preset(preset)
    saved = from_yaml(to_yaml(protocol).encode(), "protocol.yaml")
    assert learners_in(CandidateModels.of(DATA, saved.model).parts) == learners_in(
        CandidateModels.of(DATA, protocol.model).parts
    )
    assert saved.model_dump_json() == protocol.model_dump_json()
