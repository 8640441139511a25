import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from radnest.learning.transforms.encoding import fit_encoder
from radnest.migrations.model_cohort import chance_by_quantiles
from radnest.model.frozen import load_model
from radnest.study.sharing.own_cohort import TOO_CLOSE, chance_of_other_patients


def test_a_released_model_knows_its_cohort(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "formats/v1/study.zip", tmp_path)
    model = load_model(tmp_path)
    own = pd.read_csv(tmp_path / "features.csv")[model.predictor.columns]
    no_outcome = np.zeros(len(own))
    assert model.card.cohort_statistics is None
    assert chance_of_other_patients(model, own, no_outcome, np.arange(len(own))) < TOO_CLOSE


@pytest.mark.parametrize(
    "published",
    [lambda table: table, lambda table: (table - table.mean()) / table.std(), pd.DataFrame.rank],
    ids=["as measured", "z-scored", "ranked"],
)
def test_other_patients_of_the_same_population_pass(published):
    own, *others = np.random.default_rng(0).normal(size=(6, 100, 12))
    patients = np.arange(100)
    encoder, _ = fit_encoder(published(pd.DataFrame(own).add_prefix("x")), patients)
    for other in others:
        offered = published(pd.DataFrame(other).add_prefix("x"))
        assert chance_by_quantiles([encoder], 100, offered, patients) > TOO_CLOSE
