"""Filling in the templates in `report/templates`."""

import base64
import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from radnest.report.words import TEMPLATE_FILTERS

_BLANK_LINES = re.compile(r"\n{2,}")
_BREAK_BEFORE_UNINDENTED_LINE = re.compile(r"\n(?! )")


def render(template: str, **values: Any) -> str:
    """Fill in a template. In a page, whatever is put in stays text and cannot become markup.

    A .txt template escapes nothing, so a page must never include one: give it the filled-in text as a value.
    """
    return _environment().get_template(template).render(**values)


def render_paragraphs(template: str, **values: Any) -> list[str]:
    """Fill in a .txt template, and give its paragraphs, which blank lines divide.

    A paragraph's lines are joined into one, except that an indented line stays a line of its own.
    """
    paragraphs = _BLANK_LINES.split(render(template, **values).strip())
    return [_BREAK_BEFORE_UNINDENTED_LINE.sub(" ", paragraph) for paragraph in paragraphs]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("radnest.report"),
        autoescape=select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    return environment


def _as_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


FILTERS = {**TEMPLATE_FILTERS, "base64": _as_base64}
"""The filters that a page's template may use."""
