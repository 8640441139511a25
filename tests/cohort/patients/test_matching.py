from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.patients.matching import match_ids


def test_only_whole_ids_match_and_both_sides_are_listed():
    matching = match_ids(["P1", "P2", "P1_1"], ["P10", "P2", "P11"])
    assert matching.pairs == {"P2": "P2"}
    assert (matching.only_in_sheet, matching.only_in_scans, matching.notes) == (
        ["P1", "P1_1"],
        ["P10", "P11"],
        [],
    )


def test_padding_case_and_separators_are_forgiven_with_a_note():
    matching = match_ids(["7", "8.0", "m-14"], ["007", "008", "M_014"])
    assert matching.pairs == {"7": "007", "8.0": "008", "m-14": "M_014"}
    assert "7 with 007" in matching.notes[0]


def test_padding_is_not_forgiven_where_two_could_be_meant():
    assert match_ids(["7"], ["07", "007"]).pairs == {}
    assert match_ids(["7", "07"], ["007", "07"]).pairs == {"07": "07"}


@given(*[st.lists(st.text("Pp01_", min_size=1, max_size=3), unique=True)] * 2)
def test_every_id_is_accounted_for_once(sheet, scans):
    matching = match_ids(sheet, scans)
    assert sorted([*matching.pairs, *matching.only_in_sheet]) == sorted(sheet)
    assert sorted([*matching.pairs.values(), *matching.only_in_scans]) == sorted(scans)
    assert all(matching.pairs[name] == name for name in set(sheet) & set(scans))
