"""Changes apply entry by entry to what another has saved."""

from radnest.study.records.changes import changes_between, with_changes


def merged(seen, wanted, on_disk):
    return with_changes(on_disk, changes_between(seen, wanted))


def test_mappings_merge_at_any_depth():
    seen = {"columns": {"a": {"role": "id", "values": {"1": "yes"}}, "b": {"role": "site"}}}
    wanted = {"columns": {"a": {"role": "id", "values": {"1": "yes", "2": "no"}}}}
    on_disk = {"columns": {"a": {"role": "outcome", "values": {"9": ""}}, "b": {"role": "site"}, "c": {}}}
    expected = {"columns": {"a": {"role": "outcome", "values": {"9": "", "2": "no"}}, "c": {}}}
    assert merged(seen, wanted, on_disk) == expected


def test_two_who_add_the_same_entry_each_keep_their_part_of_it():
    wanted = {"a": {"role": "id", "unit": None, "values": {}}}
    on_disk = {"a": {"role": None, "unit": "Gy", "values": {"1": "yes"}}}
    assert merged({}, wanted, on_disk) == {"a": {"role": "id", "unit": "Gy", "values": {"1": "yes"}}}
    assert merged({}, wanted, {}) == wanted


def test_a_tuple_gains_and_loses_members_but_a_list_is_one_value():
    assert merged({"x": (1, 2)}, {"x": (2, 3)}, {"x": (1, 2, 4)}) == {"x": (2, 4, 3)}
    assert merged({"x": [1, 2]}, {"x": [2, 3]}, {"x": [1, 2, 4]}) == {"x": [2, 3]}
