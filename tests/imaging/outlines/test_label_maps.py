import gzip
import re

import nibabel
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


@pytest.mark.parametrize("largest", [2, 7, 100])
def test_labels_that_were_scaled_into_eight_bits_keep_their_values(tmp_path, largest):
    labels = blob().astype(float)
    labels[7:] *= largest
    nifti = nibabel.Nifti1Image(labels.T, nibabel.load(save(grey(), tmp_path / "scan.nii")).affine)
    nifti.set_data_dtype(np.uint8)
    nibabel.save(nifti, tmp_path / "mask.nii")
    case = load(tmp_path / "scan.nii", tmp_path / "mask.nii", structure=[1])
    assert np.array_equal(array(case.mask), labels == 1)


@pytest.mark.parametrize(
    "geometry",
    [
        "space dimension: 4\nsizes: 20 20 10 2\nkinds: domain domain domain domain\n"
        "space directions: (-0.8,0,0,0) (0,-1,0,0) (0,0,2,0) (0,0,0,1)\nspace origin: (11,-7,30,0)",
        "space: right-anterior-superior\nsizes: 20 20 10 2\nkinds: domain domain domain list\n"
        "space directions: (-0.8,0,0) (0,-1,0) (0,0,2) none\nspace origin: (11,-7,30)",
    ],
)
def test_early_slicer_segments_lie_at_their_extent(tmp_path, geometry):
    segments = {"GTV": blob(), "Node": np.roll(blob(), 2, axis=2)}
    header = f"NRRD0004\ntype: uchar\ndimension: 4\nencoding: raw\n{geometry}\n"
    header += "Segmentation_Extent:=4 23 3 22 2 11\n"
    for number, name in enumerate(segments):
        header += f"Segment{number}_ID:={name}\n"
    cropped = np.stack(list(segments.values()))[:, 2:12, 3:23, 4:24]
    (tmp_path / "old.seg.nrrd").write_bytes(f"{header}\n".encode() + cropped.tobytes())
    scan = save(grey(), tmp_path / "scan.nii")
    for name, voxels in segments.items():
        assert np.array_equal(array(load(scan, tmp_path / "old.seg.nrrd", structure=[name]).mask), voxels)
