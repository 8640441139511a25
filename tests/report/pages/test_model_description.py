from pathlib import Path

import pytest

from radnest.model.frozen import load_model, load_quietly
from radnest.report.pages.model_description import describe_model
from tests.studies import feature_table, table_study

RELEASED = sorted((Path(__file__).parents[2] / "formats").glob("v*/*.radnest"))


def test_a_model_says_what_it_predicts_for_whom_and_how_well(trained_folder):
    model = load_model(trained_folder)
    described = describe_model(model)
    nested = model.card.validation.estimates[0]
    assert (
        "At 12 months, for example, a response means having shrunk by about 32% or more."
        in described.predicts
    )
    assert f"51 patients ({nested.rows_by_stratum[1]} “Responder”" in described.for_whom
    assert "outlined on MRI (T1C)" in described.for_whom
    assert (
        f"AUC {nested.value:.2f} (95% interval {nested.low:.2f} to {nested.high:.2f})" in described.how_well
    )
    assert "SYNTHETIC" in described.cautions[0] and "few patients" in described.cautions[-2]
    assert described.cautions[-1] == "It was not shown to be better than the clinical predictors alone."
    assert described.is_usable


def test_a_model_no_better_than_chance_is_not_usable(tmp_path):
    study, _ = table_study(tmp_path, feature_table(signal=0))
    study.run("train")
    described = describe_model(load_model(study.folder.path))
    assert not described.is_usable and "no better than chance" in described.cautions[0]
    assert "reads no scan" in described.for_whom


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_model_is_described_without_technical_names(path):
    described = describe_model(load_quietly(path))
    text = " ".join([described.predicts, described.for_whom, described.how_well, *described.cautions])
    assert "AUC" in text and "--" not in text and "_" not in text
