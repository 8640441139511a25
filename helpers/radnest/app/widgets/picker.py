"""Choosing a file or folder that the notebook can already reach: on Drive, or on this computer."""

import os
from collections.abc import Callable
from pathlib import Path

import ipywidgets as widgets

from radnest.app.hosts.colab import my_drive
from radnest.app.widgets.text import line

_MOST_ENTRIES = 500


class Picker(widgets.VBox):
    """A click opens a folder or marks a file; the button passes the marked one to `on_pick`."""

    def __init__(self, on_pick: Callable[[Path], None], start: Path | None = None) -> None:
        wide = {"width": "auto"}
        self.address = widgets.Text(continuous_update=False, layout={"flex": "1 1 auto", **wide})
        self.up = widgets.Button(description="↑ Up", layout={"width": "70px"})
        self.entries = widgets.Select(rows=9, layout=wide)
        self.use = widgets.Button(button_style="primary", layout={"width": "170px"})
        self.message = widgets.HTML()
        top = widgets.HBox([self.up, self.address])
        super().__init__([top, self.entries, self.message, self.use], layout={"max_width": "720px"})
        self._listing = False
        self._folder = (start or my_drive() or Path.cwd()).absolute()
        self.show(self._folder)
        self.address.observe(lambda change: self._typed(change["new"]), "value")
        self.entries.observe(lambda change: self._clicked(change["new"]), "value")
        self.up.on_click(lambda _: self.show(self._folder.parent))
        self.use.on_click(lambda _: on_pick(self.entries.value or self._folder))

    def show(self, path: Path) -> None:
        """Show a folder, or a file marked within its folder."""
        try:
            marked = path if path.is_file() else None
            folder = path.parent if marked else path
            entries = _entries(folder)
        except (OSError, ValueError) as error:
            reason = "You may not open" if isinstance(error, PermissionError) else "There is nothing at"
            self.message.value = line(f"{reason} {path}.", "problem")
            self.use.disabled = True
            return
        shown = entries[:_MOST_ENTRIES]
        if marked and marked not in (entry for _, entry in shown):
            shown.append((marked.name, marked))
        self._folder, self._listing = folder, True
        self.address.value = str(folder)
        self.entries.options = [("(this whole folder)", folder), *shown]
        self.entries.value = marked or folder
        self._listing = False
        self._offer_marked()
        hidden = len(entries) - _MOST_ENTRIES
        self.message.value = line(f"{hidden:,} more are not listed. Type a name above.") if hidden > 0 else ""

    def _typed(self, text: str) -> None:
        if not self._listing:  # Windows' "Copy as path" adds quotation marks
            self.show(self._folder / os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111

    def _clicked(self, path: Path | None) -> None:
        if self._listing or path is None:
            return
        if path != self._folder and path.is_dir():
            self.show(path)
        self._offer_marked()

    def _offer_marked(self) -> None:
        self.use.disabled = False
        self.use.description = "Use this folder" if self.entries.value == self._folder else "Use this file"


def _entries(folder: Path) -> list[tuple[str, Path]]:
    """Folders first, then files, without the hidden ones."""
    with os.scandir(folder) as found:
        entries = [(entry.is_dir(), entry.name) for entry in found if not entry.name.startswith(".")]
    entries.sort(key=lambda entry: (not entry[0], entry[1].casefold()))
    return [(f"▸ {name}/" if is_folder else name, folder / name) for is_folder, name in entries]
