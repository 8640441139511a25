"""The checks for confounding, from a real study's evidence with invented predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from radnest.report.sections.confounding import confounding
from tests.report import studies

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def evidence():
    return studies.evidence_of(studies.full())


def predicting(evidence, score, **changes):
    """The evidence of a model with these log-odds, and no baselines."""
    folds = evidence.table("fold_predictions").query("model == 'delivered'")
    tables = {
        "fold_predictions": folds.assign(probability=expit(folds.id.map(score))),
        "comparisons": evidence.table("comparisons").iloc[:0],
    }
    return replace(evidence, read=tables.get, **changes)


def leaning(evidence, effect, seed):
    return effect * evidence.rows.outcome + np.random.default_rng(seed).normal(size=len(evidence.rows))


def test_a_model_that_reads_volume_is_caught(evidence):
    size = leaning(evidence, 1.6, 0)
    data = replace(evidence.data, volume=np.exp(size))
    cautions = " ".join(
        confounding(predicting(evidence, size + 0.6 * leaning(evidence, 0, 1), data=data)).cautions
    )
    assert "largely reflect tumour volume" in cautions
    assert "no better than tumour volume" in cautions


@pytest.mark.parametrize("agreement", [0.85, 1])
def test_a_model_that_reads_the_site_is_caught(evidence, agreement):
    is_north = (evidence.rows.outcome == 1) == (
        np.random.default_rng(0).random(len(evidence.rows)) < agreement
    )
    rows = evidence.rows.assign(site=np.where(is_north, "North", "South"))
    found = confounding(predicting(evidence, 2 * is_north + leaning(evidence, 0, 1), rows=rows))
    assert "largely reflect site" in found.cautions[0]


def test_an_outcome_that_follows_from_the_follow_up_is_caught(evidence):
    rows = evidence.rows.assign(follow_up_months=40 - 8 * leaning(evidence, 1.2, 0))
    assert "depends on the length of follow-up" in " ".join(
        confounding(replace(evidence, rows=rows)).cautions
    )


def test_a_sound_model_raises_no_caution_and_its_odds_ratio_matches_statsmodels(evidence):
    assert not confounding(evidence).cautions
    score = leaning(evidence, 1.5, 3)
    row = confounding(predicting(evidence, score)).numbers["confounding"].set_index("factor").loc["site"]
    rows = evidence.rows[evidence.rows.split == "development"]
    z = logit(expit(score[rows.index])) / score[rows.index].std(ddof=0)
    design = pd.get_dummies(rows.site).astype(float).assign(z=z)
    fitted = sm.Logit(rows.outcome, design).fit(disp=False)
    assert row.adjusted == pytest.approx(np.exp(fitted.params.z))
    assert row.adjusted_low == pytest.approx(np.exp(fitted.params.z - 1.25 * 1.959964 * fitted.bse.z))
