import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import radnest
from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.migrations.scan_review import doubts_about_modality, review_scans
from radnest.protocol import Protocol
from tests.imaging.scan_files import blob, grey, save
from tests.studies import opened
from tests.study.test_modalities import hounsfield, volume_study

Z_SCORED = "It z-scored CT as if it were MRI, which loses the Hounsfield units."


def reviewed(folder, files=(), changes=None):
    record = json.dumps({"batches": {"scans": {"patients": dict(enumerate(files))}}}).encode()
    stored = SimpleNamespace(protocol=Protocol().changed(changes or {}), rows=pd.DataFrame())
    return review_scans(folder, lambda _: record, stored)


@pytest.mark.parametrize(
    ("voxels", "normalisation", "expected"),
    [
        (hounsfield(50), "body", ({"": "ct"}, [Z_SCORED])),
        (hounsfield(50), "none", ({"": "stored"}, [])),
        (grey(), "body", ({}, [])),
    ],
)
def test_the_scans_show_what_was_z_scored(tmp_path, voxels, normalisation, expected):
    scan = Source.at(save(voxels, tmp_path / "scan.nii.gz")).to_state()
    mask = Source.at(save(blob(), tmp_path / "mask.nii.gz")).to_state()
    files = [{"scan": scan, "mask": mask, "problem": ""}]
    assert reviewed(tmp_path, files, {"preparation.normalisation": normalisation}) == expected


def test_without_the_scans_the_stored_images_show_it(tmp_path):
    study, _ = volume_study(
        tmp_path, [hounsfield(50, seed) for seed in range(4)], {"scans.modality": "stored"}
    )
    assert reviewed(study.folder.path) == ({"": "ct"}, [Z_SCORED])


def test_a_z_scored_ct_study_opens_whole_says_so_and_needs_its_scans_to_be_redone(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format_1_study.zip", tmp_path)
    cohort = pd.read_csv(tmp_path / "cohort.csv")
    cohort.assign(sequence="CT").to_csv(tmp_path / "cohort.csv", index=False)

    study, watch = opened(tmp_path)
    assert Z_SCORED in watch.said[0] and "Run the study again" in watch.said[0]
    assert len(study.predictions()) == 33
    with pytest.warns(UserWarning, match="z-scored CT"):
        assert radnest.load_model(tmp_path).measuring_protocol.scans.modality == ("stored",)
    with pytest.raises(InputError, match="must be read again"):
        study.run("extract")


def test_a_model_without_a_modality_doubts_ct_and_pet_but_not_mri():
    assert Z_SCORED in doubts_about_modality("ct", Protocol())[0]
    assert "SUV" in doubts_about_modality("pet", Protocol())[0]
    assert doubts_about_modality("mr", Protocol()) == []
