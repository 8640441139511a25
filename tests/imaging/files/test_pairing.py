import shutil
import unicodedata
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.imaging.files.layouts import group_by_patient
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.survey import SurveyedFile
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings
from tests.imaging.dicom_files import write_export, write_rtstruct, write_series
from tests.imaging.scan_files import array, blob, grey, placed, save, zipped

LAYOUTS = [
    (["@/image.nii.gz"], ["@/mask.nii.gz"]),
    (["cohort/@/MR_T1_image.nii.gz"], ["cohort/@/MR_T1_mask.nii.gz"]),
    (["@/T1.nii.gz", "@/T2.nii.gz"], ["@/mask.nii.gz"]),
    (["@/t1_mpr_post.nii", "@/flair_axial.nii"], ["@/GTV-1.nii", "@/GTV-2.nii", "@/brain_mask.nii"]),
    (["@/5 t1_mpr_tra.nrrd"], ["@/Segmentation.seg.nrrd"]),
    (["@/5 t1_mpr_tra.nrrd"], ["@/Segmentation_1-label.nrrd"]),
    (["@/@_t1.nii", "@/@_t1ce.nii", "@/@_flair.nii"], ["@/@_seg.nii"]),
    (["@/t1_mpr.nii", "@/t2_tse.nii"], ["@/t1_mpr_mask.nii"]),
    (["@/@_T1_post.nii", "@/@_T2_tse.nii"], ["@/@_T1_post_mask.nii", "@/@_T2_tse_mask.nii"]),
    (["@/scans/a.nii"], ["@/masks/b.nii"]),
    (["@/2019-03-01/planning/scan.mha"], ["@/2019-03-01/planning/tumorMask.mha"]),
    (["@/T1/image.nii", "@/T2/image.nii"], ["@/T1/mask.nii", "@/T2/mask.nii"]),
    (["images/@.nii.gz"], ["masks/@.nii.gz"]),
    (["Images/@_T1.NII.GZ"], ["Labels/@.nrrd"]),
    (["images/@/T1.nii"], ["segmentations/@/tumour.nii"]),
    (["T1/@.nii", "T2/@.nii"], ["masks/@.nii"]),
    (["Task/imagesTr/@_0000.nii.gz", "Task/imagesTr/@_0001.nii.gz"], ["Task/labelsTr/@.nii.gz"]),
    (["@.nii.gz"], ["@_mask.nii.gz"]),
    (["@_image.nii (1).gz"], ["@-label (1).nrrd"]),
    (["@_T1_axial.nii"], ["@_seg.nii"]),
    (["@.nii"], ["@_mask_rater1.nii", "@_mask_rater2.nii"]),
    (["@.nii"], ["@_oedema_mask.nii", "@_tumour_mask.nii"]),
    (["image_@.nii"], ["mask_@.nii"]),
    (["@.nrrd"], ["@.seg.nrrd"]),
    (["@/anat/@_T1w.nii.gz"], ["derivatives/@/anat/@_mask.nii.gz"]),
]
COHORTS = [
    ["P1", "P10", "P1_2"],
    ["007", "008"],
    ["VS-SEG-001", "VS-SEG-002"],
    ["Zoë A", "René"],
    ["lesion_1", "lesion_2"],
]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def covered(source):
    paths = [source.path / member for member in source.members]
    files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
    return sorted(file.relative_to(source.path).as_posix() for file in files)


@pytest.mark.parametrize("ids", COHORTS, ids=lambda ids: ids[0])
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout[1][0])
def test_layouts(tmp_path, layout, ids):
    expected = {id_: [sorted(name.replace("@", id_) for name in side) for side in layout] for id_ in ids}
    touch(tmp_path, "sheet.xlsx", *(name for scans, masks in expected.values() for name in scans + masks))
    found = find_patients(tmp_path)
    assert {pair.id: [covered(pair.scan), covered(pair.mask)] for pair in found.pairs} == expected
    assert found.problems == {}


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout[1][0])
@pytest.mark.parametrize("whole", [[], ["P1"], ["P1", "P4"]], ids=len)
def test_halves_of_different_patients_are_never_paired(tmp_path, layout, whole):
    scans, masks = layout
    touch(tmp_path, *(name.replace("@", id_) for id_ in [*whole, "P2"] for name in scans))
    touch(tmp_path, *(name.replace("@", id_) for id_ in [*whole, "P3"] for name in masks))
    found = find_patients(tmp_path)
    assert [pair.id for pair in found.pairs] == whole
    assert all(pair.id in name for pair in found.pairs for name in covered(pair.scan) + covered(pair.mask))
    assert {reason[:8] for reason in found.problems.values()} == {"No outli", "No scan "}


@given(st.sets(st.tuples(st.integers(1, 12), st.booleans()), min_size=1), st.sampled_from(LAYOUTS))
def test_no_group_mixes_patients(sides, layout):
    owners = {
        SurveyedFile(name.replace("@", f"P{number}"), "mask" if is_mask else "scan"): number
        for number, is_mask in sides
        for name in layout[is_mask]
    }
    groups = group_by_patient(list(owners))
    assert sum(len(group.files) for group in groups) == len(owners)
    assert all(len({owners[file] for file in group.files}) == 1 for group in groups)


@pytest.mark.parametrize(
    ("folders", "ids"),
    [
        (["a/P1", "a/P2", "b/P3"], ["P1", "P2", "P3"]),
        (["P1/pre", "P1/post", "P2/pre", "P2/post"], ["P1_post", "P1_pre", "P2_post", "P2_pre"]),
        (["upload/P1"], ["P1"]),
    ],
)
def test_ids_from_nested_folders(tmp_path, folders, ids):
    touch(tmp_path, *(f"{folder}/{name}.nii" for folder in folders for name in ("T1", "mask")))
    assert [pair.id for pair in find_patients(tmp_path).pairs] == ids


def test_zip_made_on_a_mac(tmp_path):
    """Its names are decomposed UTF-8 without the flag that says so."""
    name = unicodedata.normalize("NFD", "Zoë 1").encode()
    with zipfile.ZipFile(tmp_path / "plain.zip", "w") as archive:
        for file, voxels in {"T1.NII": grey(), "MASK.NII": blob()}.items():
            archive.write(save(voxels, tmp_path / "x.nii"), f"my scans/{'#' * len(name)}/{file}")
            archive.writestr(f"__MACOSX/my scans/{'#' * len(name)}/._{file}", "resource fork")
    (tmp_path / "Mac.ZIP").write_bytes((tmp_path / "plain.zip").read_bytes().replace(b"#" * len(name), name))
    (pair,) = find_patients(tmp_path / "Mac.ZIP").pairs
    assert pair.id == "Zoë 1"
    assert np.array_equal(array(load_case(pair.scan, pair.mask, ScanSettings()).image), grey())


def assert_own_scans(found, seeds):
    assert [pair.id for pair in found.pairs] == list(seeds)
    for pair in found.pairs:
        assert np.array_equal(
            array(load_case(pair.scan, pair.mask, ScanSettings()).image), grey(seeds[pair.id])
        )


@pytest.mark.parametrize("anonymous", [True, False])
@pytest.mark.parametrize(
    "packing", ["folders", "a ZIP each", "ZIP of ZIPs", "series zipped", "flat ZIPs", "roles"]
)
def test_dicom_layouts(tmp_path, packing, anonymous):
    root = tmp_path / "cohort"
    for n in (1, 2):
        patient = {"PatientID": "ANON" if anonymous else f"9000{n}"}
        folder = tmp_path / f"P{n}"
        write_series(folder / "MR", placed(grey(n)), **patient)
        outline = write_rtstruct(folder / "RS.dcm", **patient)
        if packing == "folders":
            shutil.copytree(folder, root / f"P{n}/DICOM/ST0")
        elif packing == "series zipped":
            shutil.copy(outline, zipped(folder / "MR", root / f"P{n}/T1.zip").parent)
        elif packing == "flat ZIPs":
            shutil.copy(outline, zipped(folder / "MR", root / f"P{n}_T1.zip").with_name(f"P{n}_RTSTRUCT.dcm"))
        elif packing == "roles":
            shutil.copytree(folder / "MR", root / f"images/P{n}")
            save(blob(), root / f"masks/P{n}.nii.gz")
        else:
            zipped(folder, root / f"P{n}.zip")
    found = find_patients(zipped(root, tmp_path / "all.zip") if packing == "ZIP of ZIPs" else root)
    assert_own_scans(found, {"P1": 1, "P2": 2})


def test_flat_pacs_export_is_named_by_the_sheet_and_never_by_its_headers(tmp_path):
    for n in (1, 2):
        patient = {"PatientID": f"0077341{n}", "PatientName": "Planted^Name"}
        write_series(tmp_path / "DICOM", placed(grey(n)), prefix=f"I{n}", **patient)
        write_rtstruct(tmp_path / f"DICOM/X{n}", **patient)
    found = find_patients(tmp_path)
    assert_own_scans(found, {"X1": 1, "X2": 2})
    assert found.identified
    assert "7734" not in repr(found)
    assert_own_scans(find_patients(tmp_path, ["773412", "5"]), {"773412": 2, "X1": 1})


def test_flat_pacs_export_beside_other_files(tmp_path):
    for n in (1, 2):
        write_series(tmp_path, placed(grey(n)), prefix=f"I{n}", PatientID=f"N{n}")
        write_rtstruct(tmp_path / f"X{n}", PatientID=f"N{n}")
    save(grey(3), tmp_path / "P3.nii")
    save(blob(), tmp_path / "P3_mask.nii")
    assert_own_scans(find_patients(tmp_path, ["N1", "N2"]), {"N1": 1, "N2": 2, "P3": 3})


def test_a_number_that_patients_share_is_not_looked_up(tmp_path):
    for name in ("case7", "case8"):
        write_export(tmp_path / name, PatientID="1")
    assert [pair.id for pair in find_patients(tmp_path, ["1"]).pairs] == ["case7", "case8"]


def test_broken_patients_leave_the_others_alone(tmp_path):
    for n in (1, 2):
        zipped(write_export(tmp_path / f"made{n}", PatientID=f"N{n}"), tmp_path / f"in/P{n}.zip")
    (tmp_path / "in/P2.zip").write_bytes(b"PK")
    write_series(tmp_path / "in/P3", PatientID="N3")
    write_rtstruct(tmp_path / "in/P4/RS.dcm", PatientID="N4", frame="1.4")
    found = find_patients(tmp_path / "in")
    assert_own_scans(found, {"P1": 0})
    assert {id_: reason[:12] for id_, reason in found.problems.items()} == {
        "P2": "P2.zip canno",
        "P3": "No outline w",
        "P4": "No scan was ",
    }


def test_a_copy_without_its_outline_stays_another_patient(tmp_path):
    shutil.copytree(write_export(tmp_path / "P1") / "MR", tmp_path / "P2/MR")
    found = find_patients(tmp_path)
    assert ([pair.id for pair in found.pairs], list(found.problems)) == (["P1"], ["P2"])


def test_headers_that_differ_within_a_patients_folder(tmp_path):
    for n in (1, 2):
        write_series(tmp_path / f"P{n}/MR", placed(grey(n)), PatientID=f"A{n}", FrameOfReferenceUID=f"1.{n}")
        write_rtstruct(tmp_path / f"P{n}/RS", PatientID=f"B{n}", frame=f"1.{n}")
        write_series(tmp_path / f"P{n}/CT", PatientID=f"C{n}", FrameOfReferenceUID=f"2.{n}")
    assert_own_scans(find_patients(tmp_path), {"P1": 1, "P2": 2})


def test_nothing_to_find(tmp_path):
    with pytest.raises(InputError, match="No scans were found"):
        find_patients(touch(tmp_path, "P1.png"))


def test_sarcoma_cohort(shared):
    found = find_patients(shared / "data/sts_mr_cohort")
    assert (len(found.pairs), found.problems) == (49, {})
    assert all(pair.mask.members == (f"{pair.id}/MR_T1_mask.nii.gz",) for pair in found.pairs)
