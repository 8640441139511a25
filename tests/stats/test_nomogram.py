import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from radnest.errors import InputError
from radnest.stats.nomogram import Nomogram, round_marks
from radnest.stats.odds import fit_odds_ratios

# Importing matplotlib, for the round marks, may itself warn of deprecations.
pytestmark = pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")


def nomogram_of(fit, marks):
    effects = {
        name: rows.set_index("level")["coefficient"]
        if rows["level"].iloc[0]
        else pd.Series(np.multiply(marks[name], rows["coefficient"].item()), marks[name])
        for name, rows in fit.table.groupby("predictor", sort=False)
    }
    return Nomogram.of(fit.intercept, effects)


def test_the_nomogram_matches_rms(frame, binary, from_r):
    expected = from_r["nomogram"]
    marks = {name: expected[name]["value"] for name in frame}
    nomogram = nomogram_of(fit_odds_ratios(frame, binary["y"]), marks)
    for name in frame:
        assert list(nomogram.scales[name]) == pytest.approx(expected[name]["points"])
    assert nomogram.points_per_unit == pytest.approx(expected["points_per_unit_lp"])
    assert nomogram.at_zero == pytest.approx(expected["lp_at_zero_points"])
    assert nomogram.total(np.array(expected["risk"])) == pytest.approx(expected["total_points"], abs=0.01)


def test_every_patients_points_give_the_models_probability(frame, binary):
    worded = frame.assign(sex=np.where(frame["sex"], "male", "female"))
    nomogram = nomogram_of(
        fit_odds_ratios(worded, binary["y"]), {name: round_marks(frame[name].to_numpy()) for name in frame}
    )
    risks = [nomogram.prediction(sum(nomogram.points(row).values())) for row in worded.to_dict("records")]
    assert risks == pytest.approx(sm.Logit(binary["y"], sm.add_constant(frame)).fit(disp=0).predict())
    for change in ({"age": 200}, {"sex": "unknown"}):
        with pytest.raises(InputError, match=next(iter(change))):
            nomogram.points(worded.iloc[0].to_dict() | change)
