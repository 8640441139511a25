"""The report's paragraphs, notes and captions, which are kept in Jinja text templates.

A module's prose lies beside it: that of `subgroups.py` is in `templates/subgroups.txt`. Each passage there
is a macro, which names the values that it needs.

Nothing is escaped here, because a passage is plain text, and the document escapes it when it becomes HTML or
Word. What a user wrote is only ever a value, and never part of a template, so it stays text.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.words import TEMPLATE_FILTERS

_LINE_BREAKS = re.compile(r" *\n[ \n]*")


@dataclass(frozen=True)
class Prose:
    """The passages of one module. Their template is compiled once, when the first of them is written."""

    module: str
    """The module's `__name__`."""

    def write(self, passage: str, **values: Any) -> str:
        """Give a passage as one paragraph: each line break, with the indentation around it, is one space."""
        package, _, name = self.module.rpartition(".")
        template = _environment(package).get_template(f"{name}.txt")
        macro = getattr(template.module, passage)
        return _LINE_BREAKS.sub(" ", macro(**values)).strip()


@cache
def _environment(package: str) -> Environment:
    """Give the loader of a package's templates, with the filters and constants that they may all use."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=False,
        undefined=StrictUndefined,
        auto_reload=False,
        optimized=False,  # Most passages are written once, so optimising them would cost more than it saves.
    )
    environment.filters.update(TEMPLATE_FILTERS)
    environment.globals["FEWEST_PATIENTS"] = FEWEST_PATIENTS
    return environment
