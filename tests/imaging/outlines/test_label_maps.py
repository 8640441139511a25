import gzip
import re

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import list_contents
from tests.imaging.scan_files import array, blob, grey, load, load_images, placed, save


@pytest.mark.parametrize(
    ("outside", "inside", "dtype"),
    [
        (0, 255, np.uint8),
        (0, 2, np.int16),
        (0, 256, np.int32),
        (0, 0.5, np.float32),
        (0, 0.99999994, np.float32),
        (1e-7, 1, np.float64),
        (0.1, 0.9, np.float32),
        (-1024, 1, np.int16),
        (np.nan, 1, np.float32),
    ],
)
def test_any_two_values_are_one_mask(tmp_path, outside, inside, dtype):
    case = load_images(tmp_path, grey(), np.where(blob(), inside, outside).astype(dtype), ".nrrd")
    assert np.array_equal(array(case.mask), blob())


def test_probability_maps_scans_and_swapped_files_are_refused_as_such(tmp_path):
    smooth = gaussian_filter(blob().astype(np.float32), 1)
    with pytest.raises(InputError, match="is a probability map"):
        load_images(tmp_path, grey(), smooth)
    with pytest.raises(InputError, match="a scan or a probability map"):
        load_images(tmp_path, grey(), (smooth * 255).astype(np.uint8))
    with pytest.raises(InputError, match="a scan or a probability map"):
        load_images(tmp_path, grey(), grey(1))
    with pytest.raises(InputError, match="swapped"):
        load_images(tmp_path, blob(), grey())


def test_labels_are_picked_or_joined_and_never_guessed(tmp_path):
    labels = blob()
    labels[6:] *= 2
    labels[11:13, 2:5, 2:5] = 4
    with pytest.raises(InputError, match="3 structures: 1, 2 and 4"):
        load_images(tmp_path, grey(), labels)
    assert np.array_equal(array(load_images(tmp_path, grey(), labels, structure=[2]).mask), labels == 2)
    joined = load_images(tmp_path, grey(), labels, structure=[1, 2, 3])
    assert np.array_equal(array(joined.mask), blob())
    assert joined.structure == "1 + 2"
    with pytest.raises(InputError, match=r"no structure called 1\. It holds 2"):
        load_images(tmp_path, grey(), blob() * 2, structure=[1])


def test_a_faulty_mask_file_matters_only_when_chosen(tmp_path):
    save(grey(), tmp_path / "T1.nii")
    save(blob(), tmp_path / "GTV_mask.nii")
    save(blob() * 0, tmp_path / "oedema_mask.nii")
    assert np.array_equal(array(load(tmp_path, tmp_path, structure=["gtv"]).mask), blob())
    with pytest.raises(InputError, match=r"oedema_mask\.nii is empty"):
        load(tmp_path, tmp_path, structure=["oedema"])


def test_single_segment_goes_by_its_name(tmp_path):
    mask = placed(blob())
    for key, value in {"ID": "Segment_1", "Name": "Méningiome"}.items():
        mask.SetMetaData(f"Segment0_{key}", value)
    case = load(
        save(grey(), tmp_path / "a.nii"), save(mask, tmp_path / "b.seg.nrrd"), structure=["MÉNINGIOME"]
    )
    assert (case.structure, array(case.mask).sum()) == ("Méningiome", blob().sum())


@pytest.mark.parametrize(("name", "count"), [("Segmentation", 7), ("SegmentationOverlapping", 8)])
def test_slicer_segments_equal_the_stored_bytes(shared, name, count):
    folder = shared / "data/slicer_seg_nrrd"
    scan, mask = folder / "CTChest4.nrrd", folder / f"{name}.seg.nrrd"
    head, body = mask.read_bytes().split(b"\n\n", 1)
    fields = dict(re.findall(r"(?m)^(\w+):=(.*)$", head.decode()))
    stored = np.frombuffer(gzip.decompress(body), np.uint8).reshape(34, 128, 128, -1)
    names = list_contents(Source.at(scan), Source.at(mask)).structures
    assert names == [fields[f"Segment{n}_Name"] for n in range(count)]
    for n, segment in enumerate(names):
        expected = stored[..., int(fields[f"Segment{n}_Layer"])] == int(fields[f"Segment{n}_LabelValue"])
        assert np.array_equal(array(load(scan, mask, structure=[segment]).mask), expected)
