"""Packages that only some protocols or commands need."""

from importlib.util import find_spec
from typing import NamedTuple


class OptionalPackage(NamedTuple):
    """A package that is not installed with radnest."""

    module: str
    """The name by which it is imported."""
    requirement: str
    """What to ask pip for."""


EXTRAS = {
    "dask": OptionalPackage("distributed", "dask[distributed]"),
    "pyradiomics": OptionalPackage("radiomics", "pyradiomics-bhklab"),
}
"""The optional packages other than those of the classifiers, each of which declares its own."""
VOILA = OptionalPackage("voila", "voila>=0.5.13,<0.6")
"""This serves the app in a tab of its own."""
OUTLINE = (OptionalPackage("torch", "torch>=2.4"), OptionalPackage("transformers", "transformers>=4.57"))
"""These suggest an outline from boxes. Together they are the extra `outline`."""


def is_installed(package: OptionalPackage) -> bool:
    """Tell whether the package could be imported, without importing it."""
    return find_spec(package.module) is not None


def can_suggest_outlines() -> bool:
    """Tell whether the packages of the extra `outline` are there, without importing them."""
    return all(is_installed(package) for package in OUTLINE)


def install_command(*packages: OptionalPackage) -> str:
    """Give the one command that installs these packages."""
    requirements = [f'"{package.requirement}"' for package in packages]
    return "pip install " + " ".join(requirements)
