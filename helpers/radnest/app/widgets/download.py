"""A button that hands a file to the browser, wherever on the kernel's disk it lies."""

import base64
from pathlib import Path

import traitlets

from radnest.app.widgets.channel import CHUNK, Answering, Message, script
from radnest.errors import InputError


class DownloadButton(Answering):
    """The file is read when the button is pressed, so none of it is saved with the notebook."""

    _esm = script("download.js")
    name = traitlets.Unicode().tag(sync=True)

    def __init__(self, path: Path) -> None:
        super().__init__(name=path.name)
        self._path = path

    def _answer(self, request: Message) -> Message:
        try:
            status = self._path.stat()
            version = f"{status.st_size} {status.st_mtime_ns}"
            if request["ask"] == "describe":
                return {"size": status.st_size, "version": version}
            if request["version"] != version:
                raise InputError(f"{self.name} changed during the download. Press the button again.")
            with self._path.open("rb") as file:
                file.seek(request["offset"])
                return {"data": base64.b64encode(file.read(CHUNK)).decode()}
        except OSError:
            raise InputError(f"{self._path} can no longer be read. Run this cell again.") from None
