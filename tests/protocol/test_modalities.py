import pytest

from radnest.errors import InputError
from radnest.protocol import Protocol, load_preset
from radnest.protocol.keyed import keyed_settings
from radnest.protocol.modalities import with_choices_kept, with_modality


@pytest.mark.parametrize("preset", ["recommended", "grade-grid", "metastasis-velocity"])
@pytest.mark.parametrize(
    ("modality", "spacing", "width", "count"),
    [("ct", 1, 25, None), ("pet", 3, 0.25, None), ("map", 1, None, 32)],
)
def test_the_starting_points_on_which_stored_models_rely(preset, modality, spacing, width, count):
    protocol = with_modality(load_preset(preset), modality)
    preparation = protocol.preparation
    assert (preparation.normalisation, preparation.rescale_to, preparation.bias_correction) == (
        "none",
        None,
        False,
    )
    assert preparation.spacing_mm == (spacing,) * 3
    assert protocol.extraction.bin_count == count
    assert count or protocol.extraction.bin_width == width
    assert protocol.extraction.uptake == (modality == "pet")
    assert with_modality(protocol, modality) == protocol


def test_mri_keeps_every_setting_and_its_keys():
    preset = load_preset("grade-grid")
    chosen = with_choices_kept(preset, ["extraction.bin_width"])
    assert keyed_settings(with_modality(chosen, "mr")) == keyed_settings(preset)


def test_the_users_settings_win_even_if_they_are_the_presets():
    changes = {"extraction.bin_width": 0.1, "preparation.spacing_mm": [1, 1, 1]}
    protocol = with_choices_kept(Protocol().changed(changes), changes)
    pet = with_modality(protocol, "pet")
    assert (pet.extraction.bin_width, pet.preparation.spacing_mm) == (0.1, (1, 1, 1))
    assert pet.preparation.normalisation == "none"
    assert with_modality(protocol, "map").extraction.bin_count is None


def test_a_setting_for_one_modality_leaves_the_other_alone():
    protocol = Protocol().changed({"scans.per_modality.pet": {"extraction.bin_width": "0.5"}})
    assert with_modality(protocol, "pet").extraction.bin_width == 0.5
    assert with_modality(protocol, "ct").extraction.bin_width == 25


def test_each_sequence_has_its_modality():
    scans = Protocol().changed({"scans.sequence": ["T1", "ADC"], "scans.modality": ["MRI", "adc=map"]}).scans
    assert [scans.modality_of(label) for label in scans.labels] == ["mr", "map"]
    with pytest.raises(InputError, match="no sequence is called adc"):
        scans.model_copy(update={"sequence": ("T1",)}).modality_of("")


@pytest.mark.parametrize(("given", "message"), [("xray", "mr, ct, pet"), (["ct", "pet"], "which sequence")])
def test_an_unusable_modality_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        Protocol().changed({"scans.modality": given})
