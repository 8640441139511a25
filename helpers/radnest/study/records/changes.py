"""This module applies one `Study` object's own changes to the settings or inputs that are on disk now.

Two notebooks may have one study open. If each saved all that it holds, the later would undo the work of the
earlier. So each notes what it changes, entry by entry, and only that is saved.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from radnest.packing import State

ABSENT: Any = object()
"""This stands for the value of an entry that is not there."""

_LISTS_OF_COLUMNS = (("table", "predictors"), ("table", "leave_out"), ("table", "known_before_treatment"))
_NAMED_MODELS = ("model", "named")
"""These build on each other, so their order matters, and they change as one value."""


@dataclass(frozen=True)
class Change:
    """This is a new value for one entry of nested mappings."""

    path: tuple[str, ...]
    """The names that lead to the entry, as in ``("table", "columns", "age")``."""
    after: Any
    before: Any = None
    """The value that the author of the change saw."""


def changes_between(before: Any, after: Any, path: tuple[str, ...] = ()) -> list[Change]:
    """Give a change for each entry that differs, at any depth."""
    if before == after:
        return []
    if not isinstance(after, dict) or path == _NAMED_MODELS:
        return [Change(path, after, before)]

    changes = []
    if not isinstance(before, dict):
        changes.append(Change(path, {}, ABSENT))
        before = {}
    for name in before | after:
        changes += changes_between(before.get(name, ABSENT), after.get(name, ABSENT), (*path, name))
    return changes


def changes_of_settings(before: State, after: State, names: Iterable[str]) -> list[Change]:
    """Give the changes that were made by setting these dotted names.

    A setting that is given the value which it seemed to have counts too, since it may have another on disk.
    """
    changes = changes_between(before, after)
    for name in names:
        path = tuple(name.split(".", maxsplit=2))
        value = _value_at(after, path)
        if value is ABSENT or value != _value_at(before, path):
            continue
        if isinstance(value, dict):
            changes += changes_between({}, value, path)
        else:
            changes.append(Change(path, value))
    return changes


def with_changes(
    state: State, changes: Iterable[Change], identify: Callable[[Any], Hashable] = lambda member: member
) -> State:
    """Give a copy of the nested mappings with the changes applied in their order.

    A tuple, or a setting that lists columns, gains and loses single members, which `identify` tells apart.
    Any other list is one value.
    """
    changed = deepcopy(state)
    for change in changes:
        *outer_names, name = change.path
        entries = changed
        for outer_name in outer_names:
            if not isinstance(entries.get(outer_name), dict):
                entries[outer_name] = {}
            entries = entries[outer_name]

        present = entries.get(name)
        if change.after is ABSENT:
            entries.pop(name, None)
        elif _only_fills_a_gap(change) and present is not None:
            continue
        elif _has_members(change, present):
            entries[name] = _with_members_changed(entries[name], change, identify)
        else:
            entries[name] = deepcopy(change.after)
    return changed


def _value_at(state: State, path: tuple[str, ...]) -> Any:
    value: Any = state
    for name in path:
        if not isinstance(value, Mapping):
            return ABSENT
        value = value.get(name, ABSENT)
    return value


def _only_fills_a_gap(change: Change) -> bool:
    """Tell whether a change is an empty part of a new entry, which must not blank what another put there."""
    return change.before is ABSENT and change.after in (None, {}, [])


def _has_members(change: Change, present: Any) -> bool:
    kind: type = tuple
    if change.path in _LISTS_OF_COLUMNS:
        kind = list
    return all(isinstance(value, kind) for value in (present, change.before, change.after))


def _with_members_changed(
    present: Sequence[Any], change: Change, identify: Callable[[Any], Hashable]
) -> Sequence[Any]:
    """Take out the members that the change took out, and put those that it added at the end."""
    seen = [identify(member) for member in change.before]
    if [identify(member) for member in present] == seen:
        return change.after

    wanted = {identify(member) for member in change.after}
    removed = set(seen) - wanted
    added = [member for member in change.after if member not in change.before]
    displaced = removed | {identify(member) for member in added}
    kept = [member for member in present if identify(member) not in displaced]
    return type(change.after)(kept + added)
