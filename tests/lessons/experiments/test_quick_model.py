import pytest
from sklearn.metrics import roc_auc_score

from radnest.lessons.experiments import quick_model
from radnest.lessons.experiments.cohorts import invent_cohort

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_the_locked_patients_have_no_part_in_their_folds_model():
    data, recipes = (
        invent_cohort(60, 30, 0),
        [quick_model.QuickModel(keep, oversample=True) for keep in (2, 9)],
    )
    before = quick_model.validate_nested(data, recipes, 0)[0]
    locked = before.inner_fold < 0
    assert before.held_out_auc == pytest.approx(roc_auc_score(data.y[locked], before.score[locked]))
    data.features.loc[locked] += 50 * data.y[locked, None]
    after = quick_model.validate_nested(data, recipes, 0)[0]
    assert after.inner_aucs == before.inner_aucs
    assert (after.score[~locked] == before.score[~locked]).all()
