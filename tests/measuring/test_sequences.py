"""One patient's several sequences, brain mask and edited rim, from files."""

import numpy as np
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import list_contents
from radnest.measuring.scan import Measurement, prepare_second_outline
from radnest.measuring.sequences import (
    extract_sequences,
    join_sequences,
    prepare_sequences,
    with_sequences_named,
)
from radnest.protocol import Protocol
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.imaging.scan_files import blob, grey, placed, positions, save, zipped

RAW = Protocol().changed(
    {
        "preparation.normalisation": "none",
        "preparation.spacing_mm": None,
        "extraction.classes": ["shape", "firstorder"],
    }
)


def features(scan, mask=None, **changes):
    protocol = RAW.changed({key.replace("__", "."): value for key, value in changes.items()})
    prepared = prepare_sequences(Source.at(scan), Source.at(mask or scan), protocol)
    return extract_sequences(prepared, protocol)


def two_sequences(folder):
    for name, voxels in {"T1C": grey(1), "T2": grey(2), "mask": blob()}.items():
        save(voxels, folder / f"{name}.nii.gz")
    return folder


def test_each_sequence_has_its_own_columns_with_the_values_it_has_alone(tmp_path):
    both = features(two_sequences(tmp_path), scans__sequence=["T1C", "Water=T2"]).features
    alone = {name: features(tmp_path, scans__sequence=name).features for name in ("T1C", "T2")}
    labelled = {"T1C": alone["T1C"], "Water": alone["T2"]}
    assert both == {f"{label}_{name}": row[name] for label, row in labelled.items() for name in row}
    assert both["Water_original_firstorder_Mean"] == pytest.approx(grey(2)[blob() > 0].mean())


def test_the_outline_reaches_a_sequence_on_another_grid_through_physical_space(tmp_path):
    other = placed(np.zeros((60, 40, 70)), (0.5, 0.9, 0.6), (-14, 42, 27), np.diag([1, -1, 1]))
    ramp = sitk.GetImageFromArray(positions(other) @ [1, 2, 3])
    ramp.CopyInformation(other)
    save(ramp, two_sequences(tmp_path) / "T2.nii.gz")
    found = features(tmp_path, scans__sequence="all")
    centre = positions(placed(blob()))[blob() > 0].mean(axis=0)
    assert found.features["T2_original_firstorder_Mean"] == pytest.approx(centre @ [1, 2, 3], abs=1)
    assert found.notes == [
        "T2: The outline mask.nii.gz lies on another grid and was resampled to the scan's."
    ]

    save(placed(grey(), origin=(-11, 7, 130)), tmp_path / "T2.nii.gz")
    with pytest.raises(InputError, match=r"^T2: The outline .* mm outside the scan"):
        features(tmp_path, scans__sequence="all")


@pytest.mark.parametrize(
    ("scan", "mask"),
    [
        ("{id}/{sequence}.nii.gz", "{id}/mask.nii.gz"),
        ("{id}_{sequence}.nii.gz", "{id}_seg.nii.gz"),
        ("images/{id}_{sequence}.nii.gz", "masks/{id}.nii.gz"),
        ("{sequence}/{id}.nii.gz", "masks/{id}.nii.gz"),
        ("{id}/{sequence}/image.nii.gz", "{id}/{sequence}/mask.nii.gz"),
        ("{id}/{sequence}.nii.gz", "{id}/{sequence}_mask.nii.gz"),
    ],
)
def test_the_usual_layouts(tmp_path, scan, mask):
    for number in (1, 2):
        for seed, sequence in enumerate(["T1", "T2"]):
            save(grey(10 * number + seed), tmp_path / scan.format(id=f"P{number}", sequence=sequence))
            save(blob(), tmp_path / mask.format(id=f"P{number}", sequence=sequence))
    pairs = find_patients(tmp_path).pairs
    assert [pair.id for pair in pairs] == ["P1", "P2"]
    held = [list_contents(pair.scan, pair.mask).sequences for pair in pairs]
    protocol = with_sequences_named(RAW.changed({"scans.sequence": "all"}), held)
    found = extract_sequences(prepare_sequences(pairs[1].scan, pairs[1].mask, protocol), protocol).features
    assert found["T2_original_firstorder_Mean"] == pytest.approx(grey(21)[blob() > 0].mean())


@pytest.mark.parametrize(
    ("held", "labels", "first"),
    [
        ([["T1C"], ["t1 post"], []], [""], None),
        ([["T1", "T2", "DWI"], ["t2", "T1"], ["T1"]], ["T1", "t2"], "T1"),
        ([["T1", "T2"], ["T1"], ["T1"]], [""], "T1"),
        ([["T1+", "T1"]], ["T1n1", "T1n2"], "T1"),
    ],
)
def test_all_means_what_most_patients_have(held, labels, first):
    scans = with_sequences_named(RAW.changed({"scans.sequence": "all"}), held).scans
    assert (scans.labels, scans.spellings) == (labels, first)


def test_all_is_refused_where_no_name_is_common():
    with pytest.raises(InputError, match="Name each sequence"):
        with_sequences_named(RAW.changed({"scans.sequence": "all"}), [["a", "b"], ["c", "d"]])


def test_one_series_never_stands_for_two_sequences(tmp_path):
    scan, mask = save(grey(), tmp_path / "a/scan.nii.gz"), save(blob(), tmp_path / "a/mask.nii.gz")
    with pytest.raises(InputError, match="T1 and T2 would be measured on one and the same series"):
        features(scan.parent, scans__sequence=["T1", "T2"])
    with pytest.raises(InputError, match="Give the patient's folder or ZIP"):
        features(scan, mask, scans__sequence=["T1", "T2"])
    with pytest.raises(InputError, match=r"^FLAIR: .* has no series called FLAIR"):
        features(two_sequences(tmp_path / "b"), scans__sequence=["T1C", "FLAIR"])


@pytest.mark.parametrize("entries", [["T1", "t1"], ["T1", "all"], ["T1", "rim"], ["T1", "*"]])
def test_sequences_whose_columns_would_clash_are_refused(entries):
    with pytest.raises(InputError, match=r"scans\.sequence"):
        Protocol().changed({"scans.sequence": entries})


def test_other_names_for_a_models_sequences_keep_their_labels_and_order():
    scans = Protocol().changed({"scans.sequence": ["T1C", "T2"]}).scans
    assert scans.with_other_spellings(["t2=tse|Ax T2"]) == ["T1C", "T2=tse|Ax T2"]
    with pytest.raises(InputError, match="Say which of them tse is"):
        scans.with_other_spellings(["tse"])
    with pytest.raises(InputError, match="trained on one sequence"):
        Protocol().scans.with_other_spellings(["T1C", "T2"])


def test_a_brain_mask_and_an_edited_rim_are_found_among_the_outlines(tmp_path):
    settings = {"scans__sequence": "T2", "scans__brain": ["brain"], "scans__rim": ["rim"]}
    settings["preparation__regions"] = ["tumour", "rim"]
    volume, voxel_mm3 = "rim_original_shape_VoxelVolume", 1.6
    free = features(two_sequences(tmp_path), **settings)
    assert "No outline is called brain" in free.flags[0]

    brain = np.zeros((60, 26, 30), np.uint8)  # It reaches far beyond the scan.
    brain[:, :, :13] = 1
    save(brain, tmp_path / "brain_mask.nii.gz")
    clipped = features(tmp_path, **settings)
    assert 0.3 < clipped.features[volume] / free.features[volume] < 0.7 and not clipped.flags

    rim = np.roll(blob(), 10, axis=2) & ~blob()
    save(rim, tmp_path / "rim_mask.nii.gz")
    edited = features(tmp_path, **settings).features
    assert edited[volume] == pytest.approx(rim.sum() * voxel_mm3)
    assert edited["original_shape_VoxelVolume"] == pytest.approx(blob().sum() * voxel_mm3)

    protocol = RAW.changed({key.replace("__", "."): value for key, value in settings.items()})
    own, second = Source.at(tmp_path), Source.at(tmp_path / "mask.nii.gz")
    prepared, dice = prepare_second_outline(own, own, second, protocol)
    assert list(prepared.regions) == ["tumour"] and dice == 1


def test_a_dicom_export_with_a_second_readers_rtstruct(tmp_path):
    export = tmp_path / "export"
    write_series(export, placed(grey(1)), "A")
    write_series(export, placed(grey(2)), "B", SeriesDescription="t2_ciss", SeriesInstanceUID="1.7")
    write_rtstruct(export / "RS")
    found = features(zipped(export, tmp_path / "P7.zip"), scans__sequence=["T1", "T2"]).features
    for label in ("T1", "T2"):
        alone = features(export, scans__sequence=label).features
        assert alone == {name: found[f"{label}_{name}"] for name in alone}
    assert found["T1_original_firstorder_Mean"] != found["T2_original_firstorder_Mean"]

    write_rtstruct(tmp_path / "second", {"GTV": ball(CENTRE, 6, 2.0)})
    own, protocol = Source.at(export), RAW.changed({"scans.sequence": "T2"})
    _, dice = prepare_second_outline(own, own, Source.at(tmp_path / "second"), protocol)
    assert dice == pytest.approx(2 * 6**3 / (6**3 + 7**3), abs=0.02)

    write_series(export, placed(grey(3)), "C", SeriesDescription="flair", FrameOfReferenceUID="9.9")
    with pytest.raises(InputError, match=r"^FLAIR: .* another frame of reference"):
        features(export, scans__sequence=["T1", "FLAIR"])


def test_sequences_join_into_one_row_that_says_common_remarks_once():
    t1 = Measurement({"mean": 1.0}, ["Both."], [], volume_cm3=2.0, grey_levels=30)
    t2 = Measurement({"mean": 5.0}, ["Both.", "Only one."], ["A doubt."], volume_cm3=2.5, grey_levels=40)
    assert join_sequences({"T1": t1, "T2": t2}) == Measurement(
        {"T1_mean": 1.0, "T2_mean": 5.0}, ["Both.", "T2: Only one."], ["T2: A doubt."], 2.0, 30
    )
    assert join_sequences({"": t2}) == t2
