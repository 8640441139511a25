"""However one phantom is written, it gives its known volume and mean, or is refused with the cause.

Set RADNEST_PHANTOM_SEEDS to try more seeds.
"""

import os

import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.preparation.steps import prepare_case
from radnest.protocol.measuring import PreparationSettings
from tests.imaging import phantom_writers as writers
from tests.imaging.scan_files import load

SEEDS = int(os.environ.get("RADNEST_PHANTOM_SEEDS", "120"))
AS_SCANNED = PreparationSettings(normalisation="none", spacing_mm=None)

pytestmark = pytest.mark.filterwarnings("ignore:::highdicom")


def write_phantom(folder, random):
    phantom = writers.make_phantom(random)
    write_scan = phantom.choose(
        random, writers.scan_file, writers.dicom_slices, writers.dicom_slices, writers.dicom_multiframe
    )
    if write_scan is not writers.scan_file:
        writers.make_irregular(phantom, random)
    scan = write_scan(folder, phantom, random)

    outline_writers = [writers.rtstruct]
    if phantom.is_regular:
        outline_writers += [writers.mask_file, writers.mask_file]
    else:
        outline_writers.append(writers.evened_out_mask_file)
    if phantom.slice_files:
        outline_writers.append(writers.dicom_seg)
    outline = phantom.choose(random, *outline_writers)(folder, phantom, random)
    return phantom, scan, outline


def assert_known_volume_and_mean(phantom, scan, outline):
    prepared = prepare_case(load(scan, outline), AS_SCANNED)
    region = prepared.regions["tumour"]
    known_mean = np.average(phantom.values, weights=phantom.voxel_volumes)
    assert prepared.volume_cm3 == pytest.approx(phantom.voxel_volumes.sum() / 1000, rel=1e-4)
    assert region.image[region.mask].mean() == pytest.approx(known_mean, abs=0.02)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_sound_export_is_never_refused_and_gives_the_known_numbers(tmp_path, seed):
    phantom, scan, outline = write_phantom(tmp_path, np.random.default_rng(seed))
    print(phantom.choices)
    assert_known_volume_and_mean(phantom, scan, outline)


@pytest.mark.parametrize("seed", range(SEEDS // 3))
def test_a_damaged_export_gives_the_cause_or_the_known_numbers(tmp_path, seed):
    random = np.random.default_rng([seed, 1])
    phantom, scan, outline = write_phantom(tmp_path, random)
    if phantom.slice_files and phantom.choose(random, "slice lost", "file cut short") == "slice lost":
        phantom.slice_files[random.integers(5, 9)].unlink()
        cause = "missing . slice"
    else:
        files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
        path = files[random.integers(len(files))]
        content = path.read_bytes()
        path.write_bytes(content[: int(len(content) * random.uniform(0.3, 0.95))])
        phantom.choices.append(f"{path.name} is cut short")
        cause = "damaged|incomplete|missing . slice"
    print(phantom.choices)

    try:
        assert_known_volume_and_mean(phantom, scan, outline)
    except InputError as refusal:
        with pytest.raises(InputError, match=cause):
            raise refusal
