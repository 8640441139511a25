"""Seeded fuzzing: a damaged file is read or refused in plain words, and never gives a traceback.

FUZZ_ROUNDS raises the number of tries.
"""

import os
import random
from contextlib import suppress

import pandas as pd
import pytest

from radnest.cohort.loading import load_cohort
from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.protocol import Protocol, from_yaml, load_preset, to_yaml
from radnest.protocol.pyradiomics import from_parameter_file
from radnest.protocol.typed import typed_changes
from radnest.study.study import Study
from tests.imaging.dicom_files import write_export
from tests.imaging.scan_files import blob, grey, load, save, zipped
from tests.studies import feature_table, table_study

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 25))
WORDS = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e999",
    b"99999999999",
    b"\n",
    b",",
    b";",
    b'"',
    b"[",
    b"{}",
    b"\0",
]
WORDS += [b"\xff\xff", b"null", b"%", b"*", b": ", b"0001-01-01", b"31/12/9999", b"\\"]
SHEET = b"""id,treatment_date,age,sex,fractions,total_margin_dose_gy,coverage,\
initial_volume_cm3,last_volume_cm3,\
last_follow_up_date,salvage_date
A1,2015-03-01,61,female,1,13,96%,4.2,1.1,2019-03-04,
A2,2016-04-11,55,male,4,24,0.91,10.5,11,2020-01-14,2019-02-01
A3,2017-05-21,70,female,1,12,0.99,2.2,2.0,2021-06-24,
"""
PARAMETERS = b"""imageType: {Original: {}, LoG: {sigma: [1.0, 2.0]}, Wavelet: {level: 1}}
featureClass: {firstorder: [Mean], glcm: }
setting: {binWidth: 25, resampledPixelSpacing: [1, 1, 1], interpolator: sitkBSpline, normalize: true}
"""


def damaged(content, draw, reach=None):
    for _ in range(draw.randint(1, 3)):
        place, word = draw.randrange(min(len(content), reach or len(content))), draw.choice(WORDS)
        kept = draw.choice([len(word), len(word), draw.randrange(6)])
        content = content[:place] + word + content[place + kept :]
    return content


def fuzz(path, read, reach=None):
    whole, draw = path.read_bytes(), random.Random(path.name)
    read()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(whole, draw, reach))
        with suppress(InputError):
            read()


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_sheets(tmp_path, name):
    (tmp_path / "sheet.csv").write_bytes(SHEET)
    pd.read_csv(tmp_path / "sheet.csv").to_excel(tmp_path / "sheet.xlsx", index=False)
    fuzz(tmp_path / name, lambda: load_cohort(tmp_path / name, Protocol(), with_scans=True))


def test_protocols(tmp_path):
    path = tmp_path / "protocol.yaml"
    path.write_text(to_yaml(load_preset("metastasis-velocity")), encoding="utf-8")
    fuzz(path, lambda: from_yaml(path.read_bytes(), path.name))


def test_pyradiomics_parameters(tmp_path):
    (tmp_path / "params.yaml").write_bytes(PARAMETERS)
    fuzz(tmp_path / "params.yaml", lambda: from_parameter_file(tmp_path / "params.yaml"))


def test_typed_settings():
    draw, keys = random.Random(0), list(Protocol().flat())
    for _ in range(10 * ROUNDS):
        typed = b"".join(draw.choices(WORDS, k=draw.randint(1, 2))).decode("latin-1")
        with suppress(InputError):
            Protocol().changed(typed_changes([f"{draw.choice(keys)}={typed}"]))


@pytest.mark.parametrize("name", ["scan.nii", "mask.nii", "scan.nrrd", "mask.nrrd", "mask.mha"])
def test_image_headers(tmp_path, name):
    suffix = (tmp_path / name).suffix
    files = save(grey(), tmp_path / f"scan{suffix}"), save(blob(), tmp_path / f"mask{suffix}")
    fuzz(tmp_path / name, lambda: load(*files), reach=350)


@pytest.mark.parametrize(("name", "reach"), [("RS.dcm", 1500), ("RS.dcm", None), ("MR/IM007", 800)])
def test_dicom(tmp_path, name, reach):
    write_export(tmp_path)
    fuzz(tmp_path / name, lambda: load(tmp_path, tmp_path), reach)


def test_archives(tmp_path):
    archive = zipped(write_export(tmp_path / "export"), tmp_path / "export.zip")
    fuzz(archive, lambda: load(archive, archive))


@pytest.mark.slow
def test_models(trained_copy):
    fuzz(trained_copy / "model.radnest", lambda: load_model(trained_copy))


def test_a_studys_record_of_its_inputs(tmp_path):
    table_study(tmp_path / "study", feature_table())[0].save()
    fuzz(tmp_path / "study/study.json", lambda: Study(tmp_path / "study"))
