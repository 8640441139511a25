import io
from dataclasses import replace

import pandas as pd
import pytest

import radnest
from radnest.api import measuring
from tests.studies import radnest as command


@pytest.fixture
def files(small_cohort):
    folder = small_cohort.new_scans / "SYNTHETIC-NEW-1"
    return str(folder / "T1C.nii.gz"), str(folder / "mask.nii.gz")


def test_the_series_holds_what_the_command_prints(files):
    features = radnest.measure(*files, structure=1, preset="grade-grid", settings={"extraction.bin_width": 7})
    run = command(
        "measure", *files, "--structure", 1, "--preset", "grade-grid", "--set", "extraction.bin_width=7"
    )
    printed = pd.read_csv(io.StringIO(run.stdout), index_col="feature", float_precision="round_trip")
    pd.testing.assert_series_equal(features, printed["value"], check_exact=True)
    assert f"Volume {features.attrs['volume_cm3']:.3f}" in run.stderr
    assert not features.equals(radnest.measure(*files, preset="grade-grid"))


def test_a_folder_may_hold_both_the_scan_and_its_outline(files, small_cohort):
    assert radnest.measure(small_cohort.new_scans / "SYNTHETIC-NEW-1").equals(radnest.measure(*files))


def test_a_doubt_is_a_warning(files, monkeypatch):
    doubtful = replace(measuring.measure_files(*files, None, None, {}), flags=["The outline is odd."])
    monkeypatch.setattr(measuring, "measure_files", lambda *_: doubtful)
    with pytest.warns(UserWarning, match="outline is odd"):
        assert radnest.measure(*files).attrs["flags"] == doubtful.flags


def test_a_missing_file_is_an_input_error(files):
    with pytest.raises(radnest.InputError, match="absent"):
        radnest.measure(files[0], "absent.nii.gz")
