"""One question, "where is this file?", with every way of answering it."""

from collections.abc import Callable
from contextlib import chdir, suppress
from importlib import import_module
from pathlib import Path

import ipywidgets as widgets

from radnest.app.hosts.colab import my_drive, on_colab
from radnest.app.widgets.picker import Picker
from radnest.app.widgets.receiver import unused_folder
from radnest.app.widgets.text import line
from radnest.app.widgets.upload import Upload
from radnest.errors import InputError


class FileInput(widgets.VBox):
    """`value` is the one file given, or the folder of several; `on_change` is called with each new one.

    Each upload gets its own folder under `folder`, so one patient's files never mix with the last one's.
    For the same reason `value` becomes None when a new upload begins, and when `on_change` raises
    `InputError`, whose message is shown.
    """

    def __init__(
        self,
        label: str,
        folder: Path,
        on_change: Callable[[Path], None] | None = None,
        value: Path | None = None,
    ) -> None:
        self._folder = folder.absolute()
        self._on_change = on_change
        self.upload = Upload(self._folder, label, self._uploaded, apart=True)
        self.upload.observe(lambda _: self._show(None), "batch")
        self.picker = Picker(self._picked)
        self.picker.layout.display = "none"
        self.browse = widgets.ToggleButton(description=_browse_words(), layout={"width": "auto"})
        self.browse.observe(lambda change: self._show_picker(change["new"]), "value")
        self.message = widgets.HTML()
        routes = widgets.HBox([self.browse])
        super().__init__([self.upload, routes, self.picker, self.message], layout={"max_width": "724px"})
        if on_colab():
            self._offer_colabs_upload(routes)
        self._show(value)

    def choose(self, path: Path) -> None:
        """Take a path as if the user had given it."""
        self._show(path)
        try:
            if self._on_change:
                self._on_change(path)
        except InputError as error:
            self._refuse(str(error))

    def clear(self) -> None:
        """Forget the path that was given."""
        self.upload.forget()
        self._show(None)

    def _show(self, path: Path | None) -> None:
        self.value = path
        if path is None:
            self.message.value = ""
        elif not path.is_relative_to(self._folder):
            self.message.value = line(f"Using {path}", "good")
        else:
            self.message.value = line(f"Using the uploaded {_upload_words(path, self._folder)}", "good")

    def _refuse(self, reason: str) -> None:
        self.value = None
        self.message.value = line(reason, "problem")

    def _show_picker(self, shown: bool) -> None:
        self.picker.layout.display = "flex" if shown else "none"
        if shown:
            self.picker.show(Path(self.picker.address.value))

    def _picked(self, path: Path) -> None:
        self.browse.value = False
        self.upload.forget()
        self.choose(path)

    def _uploaded(self, files: list[Path]) -> None:
        batch = self._folder / files[0].relative_to(self._folder).parts[0]
        dropped = {batch / file.relative_to(batch).parts[0] for file in files}
        self.choose(files[0] if len(files) == 1 else dropped.pop() if len(dropped) == 1 else batch)

    def _offer_colabs_upload(self, routes: widgets.HBox) -> None:
        self.plain_upload = widgets.Button(description="Or use Colab's own upload", layout={"width": "auto"})
        self.plain_upload.on_click(lambda _: self._upload_through_colab())
        self._dialogue = widgets.Output()
        routes.children += (self.plain_upload,)
        self.children += (self._dialogue,)

    def _upload_through_colab(self) -> None:
        batch = unused_folder(self._folder)
        finished = False
        # Colab's failures have no common public type, and an Output would print them as a traceback.
        with self._dialogue, suppress(Exception):
            batch.mkdir(parents=True)
            with chdir(batch):
                import_module("google.colab.files").upload()
            finished = True
        self._dialogue.clear_output()
        if finished and (files := sorted(batch.iterdir())):
            self.upload.forget()
            self._uploaded(files)
        elif not finished:
            self._refuse("Colab's upload did not finish. Use the box above, or put the file on Google Drive.")


def _browse_words() -> str:
    if my_drive():
        return "Or pick from Google Drive"
    return "Or pick from Colab's disk" if on_colab() else "Or pick it where it lies, without copying"


def _upload_words(path: Path, folder: Path) -> str:
    if not path.is_dir():
        return f"file {path.name}"
    return "files" if path.parent == folder else f"folder {path.name}"
