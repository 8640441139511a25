import pytest

from radnest.examples import synthetic
from radnest.examples.studies import use_example
from radnest.protocol import preset_names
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
