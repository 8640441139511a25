import json

from pydantic import Field

from radnest.protocol import Protocol, load_preset, preset_names
from radnest.protocol.keyed import ALWAYS_KEYED, keyed_json, keyed_settings
from radnest.protocol.section import Settings


def with_a_new_setting(settings_class):
    namespace = {"__annotations__": {"later": int}, "later": Field(default=7)}
    return type(settings_class.__name__, (settings_class,), namespace)


def test_the_listed_classes_still_have_their_names_and_fields():
    classes = {one.__name__: one for one in Settings.__subclasses__()}
    for name, fields in ALWAYS_KEYED.items():
        assert set(fields.split()) <= set(classes[name].model_fields)


def test_a_new_setting_counts_only_once_it_is_changed():
    for settings in (Protocol(), Protocol().preparation, Protocol().model.blend[0]):
        extended = with_a_new_setting(type(settings))
        assert keyed_json(extended(**dict(settings))) == keyed_json(settings)
        assert keyed_settings(extended(**dict(settings), later=8))["later"] == 8


def test_a_setting_of_the_first_format_counts_even_at_its_default():
    assert keyed_settings(Protocol())["extraction"]["bin_width"] == Protocol().extraction.bin_width
    for preset in preset_names():
        assert keyed_settings(load_preset(preset)) == json.loads(keyed_json(load_preset(preset)))


def test_a_protocol_that_an_earlier_release_wrote_keeps_its_meaning_and_its_key():
    written = Protocol().model_dump(mode="json")
    del written["model"]["steadiness"], written["model"]["small_model"]
    stored = Protocol.from_settings(written)
    assert (stored.model.steadiness, stored.model.small_model) == (0, False)
    assert not {"steadiness", "small_model"} & set(keyed_settings(stored)["model"])

    by_hand = Protocol.from_settings({"model": {"baselines": False}})
    assert by_hand.model.steadiness > 0 and by_hand.model.small_model
    assert {"steadiness", "small_model"} <= set(keyed_settings(by_hand)["model"])
