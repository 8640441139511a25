import pandas as pd
import pytest

from radnest.study.steps import extract, prepare
from radnest.study.steps.estimates import _of_the_same_shape, seconds_to_the_report
from radnest.study.steps.train import StudyTraining
from tests.studies import feature_table, opened, table_study


def seconds(study, cores=1):
    return seconds_to_the_report(StudyTraining(study.patients()), cores)


def test_the_work_grows_with_the_repeats_and_is_shared_among_the_cores(tmp_path):
    study, watch = table_study(tmp_path / "study", feature_table())
    on_one_core = seconds(study)
    not_shared = seconds(study, cores=10**9)
    assert on_one_core > not_shared > 0
    assert seconds(study, cores=2) - not_shared == pytest.approx((on_one_core - not_shared) / 2)
    study.set({"validation.repeats": 5})
    with_repeats = seconds(study)
    assert 3 < (with_repeats - not_shared) / (on_one_core - not_shared) <= 5.01
    study.set({"validation.permutations": 20})
    assert seconds(study) > with_repeats
    assert watch.jobs == {} and not (tmp_path / "study/split.csv").exists()


@pytest.mark.slow
def test_scans_count_until_they_are_measured_and_their_features_are_foreseen(trained_copy):
    study, _ = opened(trained_copy)
    training = StudyTraining(study.patients())
    foreseen = _of_the_same_shape(training).features
    measured = pd.read_csv(trained_copy / "features.csv", index_col="id")
    assert len(foreseen) == len(training.development_ids)
    assert foreseen.shape[1] == pytest.approx(measured.shape[1], rel=0.1)

    when_measured = seconds(study)
    patients = len(study.patients().included())
    study.set({"extraction.bin_width": 7})
    to_measure = patients * extract.seconds_a_patient(study.protocol)
    assert seconds(study) - when_measured == pytest.approx(to_measure)
    study.set({"preparation.bias_correction": not study.protocol.preparation.bias_correction})
    to_prepare = patients * prepare.seconds_a_scan(study.protocol)
    assert seconds(study) - when_measured == pytest.approx(to_measure + to_prepare)
