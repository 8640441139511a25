"""Writes docs/protocol.md from the settings' own types, defaults and docstrings."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from radnest.protocol import Protocol, models
from radnest.protocol.section import Settings

PAGE = Path(__file__).with_name("protocol.md")
_LONGEST_DEFAULT = 70
_INTRODUCTION = """\
# The protocol

A study's `protocol.yaml` holds every setting. Change one in any of these ways, then run the study again:
only what depends on it is redone. A misspelt name or an impossible value is refused.

| Where | How |
|---|---|
| Command line | `radnest run STUDY --set validation.repeats=5 --set model.classifiers=logistic,extra_trees` |
| A notebook's form | `settings`: `validation.repeats: 5; endpoint.min_months: 24` |
| The file | Edit `protocol.yaml` |
| Another study's | `--protocol FILE`: a `protocol.yaml`, a model or a bundle |

The defaults below are those of `recommended`. A [preset](presets.md) changes some of them. The steps of a
selection chain are listed under [feature selection](selection.md#chains-of-steps).
`make docs` writes this page.
"""


def page() -> str:
    fields = Protocol.model_fields.items()
    sections = {name: field.annotation for name, field in fields if isinstance(field.default, Settings)}
    parts = [_INTRODUCTION, _table(Protocol)]
    for name, section in sections.items():
        parts += [f"## `{name}`\n", _table(section)]
    for design in (models.Learner, models.Grid, models.Extension, models.Stack):
        parts += [f"## One model: {design.__name__.lower()}\n", f"{design.__doc__}\n", _table(design)]
    return "\n".join(parts)


def _table(section: Any) -> str:
    body = ast.parse(inspect.getsource(section)).body[0].body
    words = {
        ast.unparse(first.target): " ".join(second.value.value.split())
        for first, second in pairwise(body)
        if isinstance(first, ast.AnnAssign) and isinstance(second, ast.Expr)
    }
    lines = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in section.model_fields.items():
        if isinstance(field.default, Settings):
            continue
        unnamed = [choice for choice in _choices(field.annotation) if f"`{choice}`" not in words[name]]
        choices = ", ".join(f"`{choice}`" for choice in dict.fromkeys(_choices(field.annotation)))
        meaning = words[name] + f" Choices: {choices}." * bool(unnamed)
        default = "required" if field.is_required() else _shown(field.get_default(call_default_factory=True))
        lines.append(
            "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{name}`", default, meaning)) + " |"
        )
    return "\n".join(lines) + "\n"


def _choices(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif get_origin(annotation) is not dict:
        for part in get_args(annotation):
            yield from _choices(part)


def _shown(default: Any) -> str:
    text = json.dumps(to_jsonable_python(default)).replace('"', "")
    if text in ("null", "[]", "{}"):
        return "empty"
    return f"`{text}`" if len(text) <= _LONGEST_DEFAULT else "see `protocol.yaml`"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
