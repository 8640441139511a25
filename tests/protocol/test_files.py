import pytest

from radnest.errors import InputError
from radnest.protocol import Protocol, from_yaml, load_preset, preset_names, to_yaml
from radnest.protocol.files import with_preset


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_survives_being_saved(name):
    protocol = load_preset(name)
    assert protocol.preset == name
    assert from_yaml(to_yaml(protocol).encode(), "saved") == protocol


def test_the_defaults_are_recommended():
    assert load_preset("recommended") == Protocol()


def test_another_preset_keeps_the_users_own_changes():
    own = Protocol().changed({"table.outcome": "y", "validation.repeats": 1})
    paper = with_preset(own, "gamma-knife-consensus")
    assert paper == load_preset("gamma-knife-consensus").changed(
        {"table.outcome": "y", "validation.repeats": 1}
    )
    assert with_preset(paper, "recommended") == own


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {combat: true}\nseed: 1\nmodel: {classifiers: []}", "model twice.*line 3"),
        ("validation:\n  repeats: 1\n  repeats: 2", "repeats twice.*line 3"),
        ("", "holds no settings"),
    ],
)
def test_a_pasted_section_does_not_silently_replace_another(text, message):
    with pytest.raises(InputError, match=message):
        from_yaml(text.encode(), "protocol.yaml")
