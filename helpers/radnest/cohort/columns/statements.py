"""This module turns what a person says of a column, such as ``Location: category``, into settings."""

import re
from collections.abc import Iterable
from typing import Any, get_args

from radnest.cohort.columns.template import COLUMNS
from radnest.cohort.reading.headers import header_key
from radnest.cohort.reading.units import unit_spelt
from radnest.errors import InputError, listing
from radnest.protocol.cohort import StatedKind, StatedRole, TableSettings

_SETTING_FOR = {"id": "id", "outcome": "outcome", "patient": "group", "date": "date", "site": "site"}
_SETTINGS_THAT_NAME_A_COLUMN = (*_SETTING_FOR.values(), "time", "competing")
_FORGET = "as-proposed"
_ABSENT = "absent"
_FACTOR = re.compile(r"[x×*] ?(\d*\.?\d+(e[+-]?\d+)?)")


def with_statements(
    settings: TableSettings, statements: Iterable[str], model_columns: Iterable[str] = ()
) -> TableSettings:
    """Give the settings after statements of the form ``HEADER: WHAT IT IS``.

    `model_columns` are the predictors of a model, which a header of a new sheet may be said to be.
    """
    names = {header_key(name): name for name in [*COLUMNS, *model_columns]}
    for statement in statements:
        header, said = split_statement(statement)
        settings = with_statement(settings, header, said, names)
    return settings


def with_statement(
    settings: TableSettings, header: str, said: str, names: dict[str, str] | None = None
) -> TableSettings:
    """Give the settings after one statement about a column. `names` are what it may be, by their keys."""
    if names is None:
        names = {header_key(name): name for name in COLUMNS}
    table: dict[str, Any] = settings.model_dump(mode="json")
    for earlier in table["dictionary"]:
        if "*" not in earlier + header and earlier.casefold() == header.casefold():
            header = earlier
    entry = table["dictionary"].setdefault(header, {})

    word = said.casefold().replace(" ", "-")
    factor = _FACTOR.fullmatch(said)
    if "=" in said:
        value, _, counts_as = said.rpartition("=")
        if value.strip().casefold() in ("empty", "blank"):
            value = ""
        entry.setdefault("values", {})[value.strip()] = counts_as.strip() or "unknown"
    elif word in get_args(StatedRole):
        _take_its_roles_away(table, header)
        entry["role"] = word
    elif word in get_args(StatedKind):
        entry["kind"] = word
    elif unit_spelt(said):
        entry["unit"] = unit_spelt(said)
    elif factor and float(factor[1]) > 0:
        entry["factor"] = float(factor[1])
    elif word in _SETTING_FOR:
        _take_its_roles_away(table, header)
        table[_SETTING_FOR[word]] = header
    elif word == _FORGET:
        _take_its_roles_away(table, header)
        table["columns"] = {name: own for name, own in table["columns"].items() if header not in (name, own)}
        table["proposed"].pop(header, None)
        entry.clear()
    elif word == _ABSENT and header_key(header) in names:
        table["columns"][names[header_key(header)]] = ""
    elif header_key(said) in names:
        table["columns"] = {name: own for name, own in table["columns"].items() if own != header}
        table["columns"][names[header_key(said)]] = header
    else:
        raise _not_understood(header, said)

    if not entry:
        del table["dictionary"][header]
    return TableSettings.model_validate(table)


def rows_to_keep(rules: Iterable[str]) -> dict[str, list[str]]:
    """Give the setting `keep_rows` for texts of the form ``COLUMN=VALUE``."""
    keep_rows: dict[str, list[str]] = {}
    for rule in rules:
        header, _, value = rule.partition("=")
        if not header.strip() or not value.strip():
            raise InputError(
                f"The rows to keep are written COLUMN=VALUE, such as Structure=GTV-1. Found: {rule}"
            )
        keep_rows.setdefault(header.strip(), []).append(value.strip())
    return keep_rows


def split_statement(statement: str) -> tuple[str, str]:
    """Split at the last colon before any ``=``, since a header may have colons too, as ``Unnamed: 0`` has."""
    before_value, _, _ = statement.partition("=")
    if ":" not in before_value:
        before_value = statement
    header, colon, _ = before_value.rpartition(":")
    said = statement[len(header) + 1 :].strip()
    if not (colon and header.strip() and said):
        raise InputError(
            f'A column is described as "HEADER: WHAT IT IS", such as "Location: category". Found: {statement}'
        )
    return header.strip(), said


def _take_its_roles_away(table: dict[str, Any], header: str) -> None:
    for setting in _SETTINGS_THAT_NAME_A_COLUMN:
        if table[setting] == header:
            table[setting] = None
    table["dictionary"][header].pop("role", None)


def _not_understood(header: str, said: str) -> InputError:
    roles = listing([*get_args(StatedRole), *_SETTING_FOR, "lesion"], 20)
    return InputError(
        f"'{said}' says nothing known about the column '{header}'. You can give a role ({roles}), a kind "
        f"({listing(get_args(StatedKind))}), a unit such as mm3, a factor such as x100, what a value counts "
        f"as (VALUE=unknown), the name of the column that it stands for (such as age), or {_FORGET}."
    )
