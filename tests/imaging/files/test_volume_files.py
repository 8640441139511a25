import locale

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings
from tests.imaging.scan_files import array, blob, grey, load, placed, save, zipped

AFFINE = nibabel.affines.from_matvec(np.diag([-0.8, -1.0, 2.0]), (11, -7, 30))
ITK_SUFFIXES = [".hdr", ".mhd", ".nhdr", ".gipl", ".gipl.gz", ".vtk", ".mnc", ".mrc", ".h5"]
NIBABEL_FORMATS = [
    (".mgz", nibabel.MGHImage),
    (".nii", nibabel.Nifti2Image),
    (".nii.bz2", nibabel.Nifti1Image),
    (".img.gz", nibabel.Nifti1Pair),
    (".img", nibabel.Nifti2Pair),
]


@pytest.fixture(autouse=True)
def own_locale():
    """ITK's MINC writer changes the locale of the whole process."""
    before = locale.setlocale(locale.LC_ALL)
    yield before
    locale.setlocale(locale.LC_ALL, before)


def test_reading_minc_leaves_the_locale_alone(tmp_path, own_locale):
    scan, mask = save(grey(), tmp_path / "scan.mnc"), save(blob(), tmp_path / "mask.mnc")
    locale.setlocale(locale.LC_ALL, own_locale)
    load(scan, mask)
    assert locale.setlocale(locale.LC_ALL) == own_locale


@pytest.mark.parametrize("in_zip", [False, True])
@pytest.mark.parametrize("suffix", ITK_SUFFIXES)
def test_a_cohort_in_any_format_of_itk(tmp_path, suffix, in_zip):
    root = tmp_path / "cohort"
    for seed in (1, 2):
        (root / f"P{seed}").mkdir(parents=True)
        voxels = grey(seed)
        voxels[0, 0, 0] = 8  # The bare voxels then begin like a DICOM file.
        sitk.WriteImage(placed(voxels), root / f"P{seed}/T1{suffix}", useCompression=seed == 2)
        save(blob(), root / f"P{seed}/mask{suffix}")
    if in_zip:
        root = zipped(root, tmp_path / "cohort.zip")
    for seed, pair in zip((1, 2), find_patients(root).pairs, strict=True):
        case = load_case(pair.scan, pair.mask, ScanSettings())
        assert np.array_equal(array(case.image)[1:], grey(seed)[1:])
        assert np.array_equal(array(case.mask), blob())
        assert case.image.GetSpacing() == pytest.approx((0.8, 1, 2))
        assert case.flags == []


@pytest.mark.parametrize(("suffix", "kind"), NIBABEL_FORMATS)
def test_formats_of_nibabel_keep_voxels_and_place(tmp_path, suffix, kind):
    kind(grey().T, AFFINE).to_filename(tmp_path / f"scan{suffix}")
    case = load(tmp_path / f"scan{suffix}", save(blob(), tmp_path / "mask.nrrd"))
    assert np.array_equal(array(case.image), grey())
    assert np.array_equal(array(case.mask), blob())
    assert case.notes == case.flags == []


def test_analyze_files_are_laid_voxel_on_voxel(tmp_path):
    for name, voxels in {"scan.hdr": grey(), "mask.hdr": blob()}.items():
        nibabel.AnalyzeImage(voxels.T, AFFINE).to_filename(tmp_path / name)
    case = load(tmp_path / "scan.hdr", tmp_path / "mask.hdr")
    assert np.array_equal(array(case.mask), blob())


@pytest.mark.parametrize("suffix", ITK_SUFFIXES)
@pytest.mark.parametrize("compressed", [False, True])
def test_a_file_that_was_cut_short_is_refused(tmp_path, suffix, compressed):
    sitk.WriteImage(placed(grey()), tmp_path / f"scan{suffix}", useCompression=compressed)
    largest = max(tmp_path.iterdir(), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short"):
        load(tmp_path / f"scan{suffix}", save(blob(), tmp_path / f"mask{suffix}"))


@pytest.mark.parametrize(
    ("suffix", "voxel_file"), [(".hdr", "T1.img"), (".mhd", "T1.raw"), (".nhdr", "T1.raw")]
)
def test_the_second_file_is_part_of_the_content(tmp_path, suffix, voxel_file):
    header = save(grey(), tmp_path / f"P1/T1{suffix}")
    digest = Source.at(header).digest()
    assert Source.at(header.parent).digest() == digest
    assert Source.at(zipped(header.parent, tmp_path / "P1.zip") / header.name).digest() == digest
    assert Source.at(save(grey(1), header)).digest() != digest
    (header.parent / voxel_file).unlink()
    with pytest.raises(InputError, match="is only a header"):
        load(header, save(blob(), tmp_path / "mask.nii"))


def test_meshes_and_tables_with_a_volumes_suffix_are_passed_over(tmp_path):
    save(grey(), tmp_path / "P1/T1.nii")
    save(blob(), tmp_path / "P1/mask.nii")
    (tmp_path / "P1/tumour.vtk").write_text("# vtk DataFile Version 3.0\nmesh\nASCII\nDATASET POLYDATA\n")
    (tmp_path / "P1/motion.par").write_text("0 0 0 0 0 0\n")
    (pair,) = find_patients(tmp_path).pairs
    assert np.array_equal(array(load_case(pair.scan, pair.mask, ScanSettings()).mask), blob())
    assert np.array_equal(array(load(tmp_path / "P1", tmp_path / "P1").mask), blob())
