import pytest

from radnest.errors import InputError
from radnest.protocol import Protocol, from_yaml, load_preset, preset_names, to_yaml
from radnest.protocol.files import with_preset
from radnest.protocol.typed import typed_changes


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


def test_typed_values_keep_their_text():
    typed = [
        "table.positive=no",
        "table.id=007",
        "scans.structure=*TV, GTV",
        "seed=007",
        "table.columns.age=a=b",
    ]
    protocol = Protocol().changed(typed_changes(typed))
    assert (protocol.table.positive, protocol.table.id, protocol.seed) == ("no", "007", 7)
    assert protocol.scans.structure == ("*TV", "GTV")
    assert protocol.table.columns == {"age": "a=b"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("validation.repeat=1", "no setting called validation.repeat. Close to it: validation.repeats"),
        ("repeats=1", "validation.repeats"),
        ("validation.repeats=0", "validation.repeats cannot be '0'"),
        ("validation.repeats", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        Protocol().changed(typed_changes([assignment]))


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
