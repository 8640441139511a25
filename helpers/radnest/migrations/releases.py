"""This module tells whether a file was written by a release that came after this one.

Such a release may have added a setting or a classifier without changing the file's format. A study or a model
that cannot be read for that reason is newer, and must not be called damaged.
"""

import re

from radnest import __version__


def is_newer_release(version: str) -> bool:
    """Tell whether a version such as "0.10.1" is later than the installed one."""
    return _numbers_in(version) > _numbers_in(__version__)


def _numbers_in(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
