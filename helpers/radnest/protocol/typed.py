"""Settings as a person types them, on a command line or in a form."""

from collections.abc import Iterable
from typing import Any

import yaml

from radnest.errors import InputError
from radnest.protocol.whole import Protocol


def typed_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """From ``KEY=VALUE`` texts."""
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(
                f"A setting is written KEY=VALUE, such as validation.repeats=1. Found: {assignment}"
            )
        changes[key.strip()] = typed_value(key.strip(), text)
    return changes


def reading_changes(**names: str | Iterable[str] | None) -> dict[str, Any]:
    """From options named like the settings under `scans`. Empty ones change nothing."""
    given = {
        f"scans.{name}": value if isinstance(value, str) else ",".join(value or ())
        for name, value in names.items()
    }
    return {key: typed_value(key, text) for key, text in given.items() if text}


def typed_value(key: str, text: str) -> Any:
    """Text stays text, so that ``007`` and ``no`` survive. Validation makes numbers where they are due."""
    text = text.strip()
    is_list = isinstance(Protocol().flat().get(key), list)
    if text in ("", "null"):
        return [] if is_list and not text else None
    if text[0] in "[{" and text[-1] in "]}":
        try:
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError:
            raise InputError(f"The value of {key} is not a list such as [a, b]: {text}") from None
    if is_list and (key, text) != ("table.predictors", "all"):
        return [part.strip() for part in text.split(",") if part.strip()]
    return text
