"""What each cell shows: a function a stage."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from radnest.app.panels import (
        checking,
        columns,
        endpoint,
        files,
        pairs,
        results,
        studies,
        taking_home,
    )

__all__ = ["checking", "columns", "endpoint", "files", "pairs", "results", "studies", "taking_home"]


def __getattr__(name: str) -> ModuleType:
    """A panel's libraries are imported by the cell that first shows it."""
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
