"""Write docs/protocol.md from the settings' own types, defaults and docstrings. `make docs` runs this."""

import ast
import inspect
import json
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from radnest.protocol import Protocol
from radnest.protocol.cohort import ColumnStatement
from radnest.protocol.models import Extension, Grid, Learner, Stack
from radnest.protocol.section import Settings

PAGE = Path(__file__).with_name("protocol.md")
_LONGEST_DEFAULT = 70
_INTRODUCTION = """\
# The protocol

A study's `protocol.yaml` holds every setting. To change one, give it when you run the study again:

```
radnest run STUDY --set validation.repeats=5 --set model.classifiers=logistic,extra_trees
```

Only the work that depends on the setting is done again. A misspelt name or an impossible value is refused.
There are three other ways to change settings.

- In a notebook's form, type them under `settings`, as in `validation.repeats: 5; endpoint.min_months: 24`.
- Edit the study's `protocol.yaml`.
- Take another study's settings with `--protocol FILE`. Give its `protocol.yaml`, its model or its bundle.

The defaults below are those of the preset `recommended`, and another [preset](presets.md) changes some of
them. The steps of a selection chain are listed under [feature selection](selection.md#chains-of-steps).
This page is written by `make docs`, so it should not be edited by hand.
"""


def page() -> str:
    """Give the text of the page: a table for each section, and one for each way to describe a model."""
    parts = [_INTRODUCTION, _table(Protocol)]
    for name, field in Protocol.model_fields.items():
        if _is_a_section(field):
            parts.append(_chapter(f"`{name}`", type(field.default)))
    parts.append(_chapter("One entry of `table.dictionary`", ColumnStatement))
    for design in (Learner, Grid, Extension, Stack):
        parts.append(_chapter(f"One model: {design.__name__.lower()}", design))
    return "\n".join(parts)


def _is_a_section(field: FieldInfo) -> bool:
    return isinstance(field.default, Settings)


def _chapter(heading: str, settings: type[Settings]) -> str:
    return f"## {heading}\n\n{inspect.getdoc(settings)}\n\n{_table(settings)}"


def _table(settings: type[Settings]) -> str:
    docstrings: dict[str, str] = {}
    for base in takewhile(lambda base: base is not Settings, settings.__mro__):
        docstrings = _field_docstrings(base) | docstrings
    lines = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in settings.model_fields.items():
        if _is_a_section(field):
            continue
        cells = [f"`{name}`", _describe_default(field), _describe_meaning(field, docstrings[name])]
        escaped = [cell.replace("|", r"\|") for cell in cells]
        lines.append(f"| {' | '.join(escaped)} |")
    return "\n".join(lines) + "\n"


def _field_docstrings(settings: type[Settings]) -> dict[str, str]:
    """Give the text below each field, on one line. Python does not keep it, so it is read from the source."""
    class_definition: Any = ast.parse(inspect.getsource(settings)).body[0]
    docstrings = {}
    for statement, following in pairwise(class_definition.body):
        if isinstance(statement, ast.AnnAssign) and isinstance(following, ast.Expr):
            text = ast.literal_eval(following.value)
            docstrings[ast.unparse(statement.target)] = " ".join(text.split())
    return docstrings


def _describe_meaning(field: FieldInfo, docstring: str) -> str:
    """Give the docstring, followed by the field's choices unless it names them all itself."""
    choices = [f"`{choice}`" for choice in _choices(field.annotation)]
    if all(choice in docstring for choice in choices):
        return docstring
    return f"{docstring} Choices: {', '.join(choices)}."


def _choices(annotation: Any) -> list[str]:
    """Give the values of every `Literal` within a type. Those within a dict are not the setting's choices."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if get_origin(annotation) is dict:
        return []
    choices = []
    for part in get_args(annotation):
        choices.extend(_choices(part))
    return choices


def _describe_default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    text = json.dumps(to_jsonable_python(default)).replace('"', "")  # Without quotes, it reads as YAML.
    if text in ("null", "[]", "{}"):
        return "empty"
    if len(text) > _LONGEST_DEFAULT:
        return "see `protocol.yaml`"
    return f"`{text}`"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
