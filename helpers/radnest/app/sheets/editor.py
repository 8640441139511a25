"""This module holds what a panel's controls share: a reading of the sheet, and ways to change it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from radnest.app.sheets.outcome_source import OutcomeSource
from radnest.cohort.columns.proposing import short_feature_names
from radnest.cohort.columns.statements import with_statement
from radnest.cohort.inspection import Inspection
from radnest.columns import image_group
from radnest.protocol.cohort import ColumnStatement, TableSettings


@dataclass(frozen=True)
class UndoableChange:
    """This is one change that can be taken back."""

    before: TableSettings
    after: TableSettings
    take_back: Callable[[], None] | None = None
    """For a change to the outcome's rule, which lies outside these settings, the function that undoes it."""


@dataclass
class SettingsHistory:
    """This is an unbroken run of changes, each of which can be taken back in turn."""

    changes: list[UndoableChange] = field(default_factory=list)
    undone: UndoableChange | None = None
    """The change that was last taken back, until there is a new one."""

    def add(self, change: UndoableChange) -> None:
        """Note a change. If one was made elsewhere in between, those before it can no longer be undone."""
        if not self.ends_with(change.before):
            self.changes.clear()
        self.changes.append(change)
        self.undone = None

    def ends_with(self, settings: TableSettings) -> bool:
        """Tell whether there is a change to undo, and nothing else has changed the settings since."""
        return bool(self.changes) and self.changes[-1].after == settings


@dataclass
class SheetEditor:
    """This lasts for one drawing of a panel."""

    inspection: Inspection
    save: Callable[[TableSettings], None]
    """A function that keeps the changed settings."""
    memory: dict[str, Any]
    """What outlasts a drawing but is no setting, such as which column is unfolded."""
    history_key: str = "changes"
    """Where `memory` keeps the changes. Each screen has its own, and undoes only what it shows."""
    complete: Callable[[TableSettings], TableSettings] = lambda settings: settings
    """A function that adds to changed settings what follows from the change."""
    outcome_source: OutcomeSource = "yes/no"
    """The kind of columns that are offered if a question asks for the outcome."""
    _placed: set[str] = field(default_factory=set)

    @property
    def settings(self) -> TableSettings:
        """The settings by which the sheet was read."""
        return self.inspection.settings

    @cached_property
    def image_features(self) -> frozenset[str]:
        """The headers of the image features."""
        headers = frozenset(filter(image_group, self.inspection.columns))
        if self.inspection.sheet is None:
            return headers
        return headers | short_feature_names(self.inspection.sheet)

    @cached_property
    def other_headers(self) -> list[str]:
        """The headers that are not those of image features."""
        return [header for header in self.inspection.columns if header not in self.image_features]

    def statement(self, header: str) -> ColumnStatement:
        """Give what the user has said of this very column."""
        return self.settings.dictionary.get(header, ColumnStatement())

    def change(self, settings: TableSettings) -> None:
        """Put other settings in place of these, in a way that can be undone."""
        settings = self.complete(settings)
        if settings != self.settings:
            self.save(settings)
            self.history.add(UndoableChange(self.settings, settings))

    def change_settings(self, **changes: Any) -> None:
        """Change some settings, by their names."""
        self.change(TableSettings.model_validate(self.settings.model_dump() | changes))

    def say(self, header: str, said: str) -> None:
        """Make a statement about a column, such as "category" or "999=unknown"."""
        self.change(with_statement(self.settings, header, said))

    def restate(self, header: str, **fields: Any) -> None:
        """Replace fields of what was said of a column. None takes a field back."""
        dictionary = dict(self.settings.dictionary)
        dictionary[header] = self.statement(header).model_copy(update=fields)
        if dictionary[header] == ColumnStatement():
            del dictionary[header]
        self.change(self.settings.model_copy(update={"dictionary": dictionary}))

    @property
    def history(self) -> SettingsHistory:
        """The changes that were made on this screen."""
        return self.memory.setdefault(self.history_key, SettingsHistory())

    def remember(self, key: str, value: Any) -> None:
        """Note something about the view."""
        self.memory[key] = value

    def place(self, control: str) -> bool:
        """Tell whether a control is yet to be shown. One that stands beside a question is not shown again."""
        is_new = control not in self._placed
        self._placed.add(control)
        return is_new
