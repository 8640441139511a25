"""This module holds what the screens share: the panel, the study that is open, and the place in the app."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from radnest.app.form import Form
from radnest.app.itinerary import Itinerary
from radnest.app.panel import Panel
from radnest.app.studies import StudyShelf
from radnest.app.widgets.parts import Part
from radnest.app.workspace import Workspace


@dataclass
class Screen:
    """This is one step: a heading, a sentence on what to do, the parts, and the one main button."""

    title: str
    lead: str
    parts: Sequence[Part] = ()
    main: Part | None = None
    back: Callable[[], None] | None = None
    """Where Back leads, if not to the step before."""
    has_back: bool = True


@dataclass
class App:
    """This is the app's state. All else is in the study's folder."""

    itinerary: Itinerary
    shelf: StudyShelf
    form: Form
    panel: Panel
    place: str = "start"
    """The name of the screen on show."""
    opened: Workspace | None = None
    memory: dict[str, Any] = field(default_factory=dict)
    """What is on view, and belongs to no study."""

    @property
    def workspace(self) -> Workspace:
        """The open study. Only screens that are shown for one may ask."""
        assert self.opened
        return self.opened

    def go(self, place: str) -> None:
        """Show another screen."""
        self.place = place

    def go_on(self) -> None:
        """Show the step after the present one or, after the last, what to do next."""
        steps = [*self.itinerary.steps, "finish"]
        self.go(steps[steps.index(self.place) + 1])

    def open(self, path: Path, place: str = "resume") -> None:
        """Open a study, and make it the one that the next notebook opens."""
        self.panel.refuse_if_busy()
        workspace = Workspace(self.panel, path)
        self.close_study()
        self.opened = workspace
        self.shelf.hand_on(workspace.path)
        self.go(place)

    def close_study(self) -> None:
        """Leave the open study. Nothing that was on view of it, or of its model, remains."""
        self.panel.questions.forget_all()
        self.opened = None
        self.memory.clear()
