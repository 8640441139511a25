"""This module tells whether a file was written by a release that came after this one.

Such a release may have added a setting or a classifier without changing the file's format. A study or a model
that cannot be read for that reason is newer, and must not be called damaged.
"""

from packaging.version import Version

from radnest import __version__


def is_newer_release(version: str) -> bool:
    """Tell whether a version such as "0.10.1" is later than the installed one. Other text is not."""
    try:
        return Version(version) > Version(__version__)
    except ValueError:
        return False
