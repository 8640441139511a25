import json
import pickle
import tempfile
import zipfile

import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.files import limits
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from tests.imaging.dicom_files import write_export
from tests.imaging.scan_files import array, blob, grey, load, save, zipped


def test_digest_follows_content_and_not_place(tmp_path):
    folder = write_export(tmp_path / "P1")
    inner = zipped(folder, tmp_path / "outer/P1.zip", "deep/er/")
    outer = zipped(inner.parent, tmp_path / "all.zip")
    (folder / ".DS_Store").write_text("view")
    digest = Source.at(folder).digest()
    assert Source.at(inner).digest() == Source.at(outer).digest() == digest
    assert Source.at(outer / "P1.zip/deep/er/RS.dcm").digest() == Source.at(folder / "RS.dcm").digest()
    (folder / "MR/IM001").unlink()
    assert Source.at(folder).digest() != digest


def test_digest_notices_sequences_that_swap_names(tmp_path):
    for folder, seeds in {"a": (0, 1), "b": (1, 0)}.items():
        for name, seed in zip(["T1.nii", "T2.nii"], seeds, strict=True):
            save(grey(seed), tmp_path / folder / name)
    assert Source.at(tmp_path / "a").digest() != Source.at(tmp_path / "b").digest()


def test_state_label_and_existence(tmp_path):
    archive = zipped(save(grey(), tmp_path / "in/P1/T1.nii").parents[1], tmp_path / "all.zip")
    source = Source.at(archive / "P1/T1.nii")
    assert Source.from_state(json.loads(json.dumps(source.to_state()))) == source
    assert pickle.loads(pickle.dumps(source)) == source
    assert (source.label, source.exists()) == ("P1/T1.nii", True)
    assert not Source.at(archive / "P1/T2.nii").exists()
    with pytest.raises(InputError, match="no file or folder"):
        Source.at(tmp_path / "absent").digest()


def test_only_one_patient_is_unpacked_and_nothing_is_left(tmp_path, monkeypatch):
    for name in ("P1", "P10"):
        save(grey(len(name)), tmp_path / f"in/{name}/T1.nii")
        save(blob(), tmp_path / f"in/{name}/mask.nii")
    archive = zipped(tmp_path / "in", tmp_path / "all.zip")
    assert list(Source.at(archive / "P1").unpack(tmp_path / "one")) == ["P1/T1.nii", "P1/mask.nii"]
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    assert np.array_equal(array(load(archive / "P10", archive / "P10").image), grey(3))
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("name", ["../P1.nii", "/P1.nii", "a\\..\\..\\P1.nii"])
def test_paths_that_climb_out_are_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr(name, "")
    with pytest.raises(InputError, match="leads out"):
        find_patients(tmp_path / "all.zip")


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("MAX_ARCHIVE_BYTES", "unpacks to more than"),
        ("MAX_PATIENT_BYTES", "unpacks to more than"),
        ("MAX_ARCHIVE_FILES", "more than 1 files"),
        ("MAX_ARCHIVE_DEPTH", "Unpack the outer"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, words):
    inner = zipped(write_export(tmp_path / "P1"), tmp_path / "outer/P1.zip")
    outer = zipped(inner.parent, tmp_path / "all.zip")
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=words):
        load(outer, outer)


def test_truncated_zip_is_refused(tmp_path):
    archive = zipped(write_export(tmp_path / "P1"), tmp_path / "P1.zip")
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"P1\.zip cannot be read"):
        load(archive, archive)
