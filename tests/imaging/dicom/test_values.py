import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.preparation.steps import prepare_case
from radnest.protocol.measuring import PreparationSettings
from tests.imaging.dicom_files import item, write_series
from tests.imaging.scan_files import array, blob, grey, load, placed, save


def read(folder, stored, **attributes):
    write_series(folder / "scan", placed(stored), **attributes)
    return load(folder / "scan", save(blob(), folder / "mask.nii"))


def value_map(first, last, **attributes):
    part = item(**attributes)
    part.add_new("RealWorldValueFirstValueMapped", "SS", first)
    part.add_new("RealWorldValueLastValueMapped", "SS", last)
    return part


def line(first, last, slope, intercept):
    return value_map(first, last, RealWorldValueSlope=slope, RealWorldValueIntercept=intercept)


def test_a_modality_lut_is_applied_and_holds_its_end_values(tmp_path):
    table = np.arange(200, dtype="<u2") ** 2
    lut = item(ModalityLUTType="US")
    lut.add_new("LUTDescriptor", "SS", [200, 100, 16])
    lut.add_new("LUTData", "OW", table.tobytes())
    case = read(tmp_path, grey(), ModalityLUTSequence=[lut])
    assert np.array_equal(array(case.image), table[np.clip(grey() - 100, 0, 199)])


def test_a_real_world_value_map_replaces_the_rescaling(tmp_path):
    maps = [line(0, 4095, 0.25, 3.0), line(0, 4095, 9.0, 0.0)]
    case = read(tmp_path, grey(), RealWorldValueMappingSequence=maps, RescaleSlope=2, RescaleIntercept=5)
    assert np.array_equal(array(case.image), grey() * 0.25 + 3)


def test_a_real_world_value_map_in_parts(tmp_path):
    maps = [
        value_map(1, 99, RealWorldValueLUTData=[-float(n) for n in range(1, 100)]),
        line(100, 900, 2.0, 0.0),
    ]
    case = read(tmp_path, grey(), RealWorldValueMappingSequence=maps)
    assert np.array_equal(array(case.image), np.where(grey() < 100, -grey(), 2 * grey()))


def test_monochrome1_changes_no_value(tmp_path):
    case = read(tmp_path, grey(), PhotometricInterpretation="MONOCHROME1", RescaleIntercept=-1024)
    assert np.array_equal(array(case.image), grey() - 1024)


def padded_ct(folder, value, columns=6, **attributes):
    """The padding comes right up to the tumour, and is in no whole plane."""
    stored = grey()
    stored[:, 1:, :columns] = value
    attributes = {"PixelPaddingValue": value} | attributes
    return read(folder, stored, Modality="CT", **attributes)


@pytest.mark.parametrize("normalisation", ["none", "scan", "body"])
def test_the_padding_value_reaches_no_region(tmp_path, normalisation):
    settings = PreparationSettings(normalisation=normalisation, regions=["tumour", "rim"])
    low = prepare_case(padded_ct(tmp_path / "low", -3024), settings)
    in_range = {"PixelPaddingValue": 2000, "PixelPaddingRangeLimit": 4000}
    high = prepare_case(padded_ct(tmp_path / "high", 3000, **in_range), settings)
    for name in settings.regions:
        assert np.array_equal(low.regions[name].image, high.regions[name].image)
    unpadded = prepare_case(read(tmp_path / "plain", grey()), settings)
    assert low.regions["rim"].mask.sum() < 0.9 * unpadded.regions["rim"].mask.sum()


def test_the_z_score_counts_only_measured_voxels(tmp_path):
    measured = np.concatenate([grey()[:, 0].ravel(), grey()[:, 1:, 6:].ravel()])
    settings = PreparationSettings(normalisation="scan")
    scaling = prepare_case(padded_ct(tmp_path, -3024), settings).patch.scaling
    assert scaling.centre == pytest.approx(measured.mean())
    assert scaling.gain == pytest.approx(settings.scale / measured.std(ddof=1))


def test_padding_within_the_outline_is_left_out_or_refused(tmp_path):
    case = padded_ct(tmp_path / "little", -3024, columns=7)
    assert np.array_equal(array(case.image)[array(case.mask) > 0], grey()[..., 7:][blob()[..., 7:] > 0])
    assert "only padding in 64 of the outline's 706 voxels" in case.flags[0]
    with pytest.raises(InputError, match="outside its field of view"):
        padded_ct(tmp_path / "much", -3024, columns=10)


@pytest.mark.parametrize("modality", ["MR", "CT"])
def test_a_true_zero_in_the_tumour_is_no_padding(tmp_path, modality):
    stored = grey()
    stored[5, 8, 8:10] = 0, 1
    case = read(tmp_path, stored, Modality=modality, PixelPaddingValue=0)
    assert np.array_equal(array(case.mask), blob())
    assert np.array_equal(array(case.image), stored)


def test_values_as_stored_include_the_padding(tmp_path):
    padded_ct(tmp_path, -3024)
    case = load(tmp_path / "scan", tmp_path / "mask.nii", modality="stored")
    assert array(case.image).min() == -3024
    assert case.padding is None
