import os
from functools import partial

import pytest
from typer.testing import CliRunner

from radnest.cli import app
from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans
from radnest.model.prediction import prediction_table
from radnest.study.batch_prediction import predict_on_workers
from radnest.study.parallel import Workers


@pytest.mark.slow
def test_workers_predict_the_same_and_one_that_dies_costs_one_patient(trained_folder, small_cohort):
    def dying_on_the_second(model, prediction):
        return os._exit(1) if prediction.id.endswith("-2") else prediction

    model, files = load_model(trained_folder), (small_cohort.new_scans, small_cohort.new_table)
    in_turn = predict_scans(model, *files)
    at_once = predict_scans(model, *files, partial(predict_on_workers, Workers(2)), dying_on_the_second)
    assert at_once[1].predicted is None and "stopped while working" in at_once[1].doubts[0]
    assert prediction_table(model, at_once).drop(1).equals(prediction_table(model, in_turn).drop(1))
    assert not any(one.scanned for one in in_turn)


def test_a_batch_gives_the_range_over_outlines_that_one_patient_gets(trained_folder, small_cohort):
    def printed(*words):
        words = ["predict", trained_folder, "--table", small_cohort.new_table, "--perturbations", 2, *words]
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout.splitlines()

    own = small_cohort.new_scans / "SYNTHETIC-NEW-2"
    alone = printed("--scan", own / "T1C.nii.gz", "--mask", own / "mask.nii.gz")
    assert alone[-2].endswith("probability_low,probability_high,outlines,other_calls")
    assert alone[-1].split(",")[-2] == "2" and alone[-1] in printed("--scans", small_cohort.new_scans)
