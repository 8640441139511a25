import numpy as np
import pytest

from radnest.examples import synthetic
from radnest.examples.patients import invent_patient
from radnest.examples.studies import new_patient_of, use_example
from radnest.protocol import preset_names
from radnest.stats.censoring import CENSORED, COMPETING, EVENT
from radnest.stats.harrell import harrell_c
from tests.studies import opened


@pytest.fixture(autouse=True)
def sheets_alone(monkeypatch):
    """Drawing 120 heads takes long, so the scans are only asked for."""
    asked = []

    def note(patient, sequences, scans, second):
        for folder in filter(None, (scans, second)):
            folder.mkdir(exist_ok=True)
        asked.append((sequences, second))
        return []

    monkeypatch.setattr(synthetic, "_write_images", note)
    return asked


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_gets_enough_patients_with_each_outcome(tmp_path, preset):
    study, _ = opened(tmp_path)
    study.set({}, preset)
    use_example(study, "synthetic")
    counts = study.cohort().rows["outcome"].value_counts()
    assert counts.sum() > 105 and min(counts[0], counts[1]) >= 25


def test_the_example_follows_the_settings_and_takes_back_only_its_own_changes(tmp_path, sheets_alone):
    study, _ = opened(tmp_path, {"endpoint.kind": "velocity", "table.site": "site", "selection.min_icc": 0.8})
    use_example(study, "synthetic", 40)
    assert study.cohort().rows["survival_months"].notna().all()
    assert sum(second is not None for _, second in sheets_alone) == 30 and study.inputs.second_masks
    study.save()

    changes = {"table.outcome": "high_grade", "scans.sequence": "all", "selection.min_icc": None}
    study, _ = opened(tmp_path, changes)
    use_example(study, "synthetic", 40)
    assert sheets_alone[-1] == (["T1C", "T2", "FLAIR"], None) and not study.inputs.second_masks
    assert study.protocol.table.survival_time is None and study.protocol.table.site == "site"
    assert "csf_cleft" in study.cohort().predictors


def test_the_example_of_a_time_has_progression_censoring_death_and_a_signal(tmp_path):
    study, _ = opened(tmp_path)
    use_example(study, "synthetic-time")
    rows = study.cohort().rows.dropna(subset="outcome")
    counts = rows["outcome"].value_counts()
    assert len(rows) > 115 and counts[CENSORED] >= 35 and counts[EVENT] >= 35 and counts[COMPETING] >= 8
    assert harrell_c(rows["months"].to_numpy(), rows["outcome"].to_numpy(), -planted_signal(rows)) > 0.78
    assert not {"death", "salvage_date", "salvage_for_growth"} & set(study.cohort().predictors)


def test_the_example_of_a_measurement_has_the_change_in_volume_and_a_signal(tmp_path):
    study, _ = opened(tmp_path)
    use_example(study, "synthetic-measurement")
    rows = study.cohort().rows.dropna(subset="outcome")
    assert len(rows) > 110 and np.allclose(rows["outcome"], 100 * rows["volume_change"])
    assert np.corrcoef(rows["outcome"], planted_signal(rows))[0, 1] < -0.6


@pytest.mark.parametrize(
    ("name", "endpoint"), [("synthetic-time", "progression"), ("synthetic-measurement", "volume-change")]
)
@pytest.mark.parametrize("preset", ["recommended", "cyberknife-sfs", "grade-grid"])
def test_an_example_keeps_its_outcome_its_mark_and_its_new_patients(tmp_path, name, endpoint, preset):
    study, _ = opened(tmp_path)
    study.set({}, preset)
    for _ in range(2):
        use_example(study, name, 10)
        assert study.protocol.endpoint.kind == endpoint and study.protocol.table.outcome is None
    study.save()
    assert study.inputs.example == name and study.inputs.is_synthetic_example
    assert (study.folder.path / "protocol.yaml").read_text().startswith("# A study of SYNTHETIC data.")
    assert new_patient_of(study.folder.path, 0)[0].name == "SYNTHETIC-NEW-1"


def test_an_outcome_that_the_user_chose_stays(tmp_path):
    study, _ = opened(tmp_path, {"endpoint.kind": "rano"})
    use_example(study, "synthetic-measurement", 10)
    assert study.protocol.endpoint.kind == "rano"
    study.set({"endpoint.kind": "log-rate"})
    use_example(study, "synthetic-measurement", 10)
    assert study.protocol.endpoint.kind == "log-rate"


def planted_signal(rows):
    numbers = [int(name.removeprefix("SYNTHETIC-")) for name in rows.index]
    return np.array([invent_patient(number, seed=0).response_log_odds for number in numbers])
