"""Turning what a person types, on a command line or in a form, into changes to a protocol."""

from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from radnest.errors import InputError
from radnest.options import SETTING_OPTIONS
from radnest.protocol.whole import Protocol


def option_changes(given: Mapping[str, object]) -> dict[str, Any]:
    """Give the changes that options stand for: ``{"repeats": 1}`` becomes ``{"validation.repeats": "1"}``.

    `given` holds values by the names of `SETTING_OPTIONS`. An option that is None or empty changes nothing.
    """
    setting_of = {option.name: option.setting for option in SETTING_OPTIONS}
    changes = {}
    for name, value in given.items():
        key = setting_of[name]
        text = _as_text(value)
        if text:
            changes[key] = typed_value(key, text)
    return changes


def typed_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """Give the changes that texts of the form ``KEY=VALUE`` stand for."""
    changes = {}
    for assignment in assignments:
        if "=" not in assignment:
            raise InputError(
                f"A setting is written KEY=VALUE, such as validation.repeats=1. Found: {assignment}"
            )
        key, text = assignment.split("=", maxsplit=1)
        key = key.strip()
        changes[key] = typed_value(key, text)
    return changes


def typed_value(key: str, text: str) -> Any:
    """Read the text that was typed for the setting `key`.

    Text stays text, so that ``007`` and ``no`` survive. The protocol makes numbers where they are due.
    A list may be written ``a, b`` or ``[a, b]``, and ``null`` stands for no value.
    """
    text = text.strip()
    takes_a_list = isinstance(Protocol().flat().get(key), list) or key.startswith("extraction.only.")
    if text == "" and takes_a_list:
        return []
    if text in ("", "null"):
        return None
    if text.startswith(("[", "{")) and text.endswith(("]", "}")):
        try:
            return yaml.load(text, yaml.BaseLoader)  # This loader leaves every value as text.
        except yaml.YAMLError:
            raise InputError(f"The value of {key} is not a list such as [a, b]: {text}") from None
    if key == "table.predictors" and text == "all":
        return text
    if takes_a_list:
        return split_entries(text, ",")
    return text


def split_entries(text: str, separator: str) -> list[str]:
    """Split a text into its entries, without the spaces around them and without empty ones."""
    entries = [entry.strip() for entry in text.split(separator)]
    return [entry for entry in entries if entry]


def _as_text(value: object) -> str:
    """Write an option's value as it would be typed in a form, with commas between several."""
    if value is None:
        return ""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(str(entry) for entry in value)
    return str(value)
