"""A model of release 0.2.0 without its study is judged by its predictors' names and quantiles."""

from pathlib import Path

import pytest

from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from tests.migrations.stored_studies import SOUND, sheet_of, stored_study

RELEASED = sorted((Path(__file__).parents[1] / "formats/v1").glob("*.radnest"))


def alone(name, tmp_path):
    folder = stored_study(name, tmp_path / "their/studies")
    return (folder / "model.radnest").rename(tmp_path / "model.radnest"), sheet_of(folder)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("numbers", "'S.No', whose values number the rows"),
        ("numbers", "'Hospital No', whose values look like hospital numbers"),
        ("numbers", "'post_original_shape_MeshVolume', whose name suggests that it is known only after"),
        ("lost", "'age', in which a code for"),
    ],
)
def test_a_misreading_is_said_and_makes_every_prediction_unreliable(tmp_path, name, cause):
    path, sheet = alone(name, tmp_path)
    with pytest.warns(UserWarning, match=cause):
        model = load_model(path)
    assert all(cause in prediction.doubts[0] for prediction in predict_table(model, sheet))


@pytest.mark.parametrize("name", [*SOUND, *RELEASED])
def test_a_sound_model_raises_no_alarm(tmp_path, name):
    path = name if isinstance(name, Path) else alone(name, tmp_path)[0]
    said = []
    assert load_model(path, said.append).card.validation.caveats == said == []
