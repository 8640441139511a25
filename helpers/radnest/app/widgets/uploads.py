"""This module follows one upload from its first message to the finished files."""

import base64
import hashlib
import tempfile
import time
from pathlib import Path

from radnest.app.background.progress import Progress
from radnest.app.hosts.colab import on_colab
from radnest.app.widgets.bridge import Message
from radnest.app.widgets.receiver import Receiver, unused_folder

LOOSE_FILES = "your upload"
"""The folder that holds several things that were dropped together. Messages call it by this name."""
_BYTES_A_MEGABYTE = 1e6


class Upload:
    """This takes one drop of files into a new folder under `folder`, so that two drops never mix.

    If it is stopped, the next upload into the same `box` goes on from what has arrived.
    """

    def __init__(self, box: str, folder: Path, request: Message) -> None:
        self.box = box
        self.batch = request["batch"]
        self._folder = folder.absolute()
        self._size = request["size"]
        self._done = 0
        self._begun_at = time.monotonic()
        self._receiver = Receiver(self._staging(), self._size)
        self.is_resuming = self._receiver.resuming

    @property
    def progress(self) -> Progress:
        """How far the browser has come through the files, which may be larger than what it sends of them."""
        done = self._done / _BYTES_A_MEGABYTE
        seconds = time.monotonic() - self._begun_at
        return Progress.after("Uploading", done, self._size / _BYTES_A_MEGABYTE, seconds, "MB")

    def answer(self, request: Message) -> Message:
        """Note the progress, store a chunk, check a finished file, or say which chunks are here already."""
        if request["ask"] == "progress":
            self._done = request["done"]
            return {}
        path = request["path"]
        if request["ask"] == "held":
            return {"crcs": self._receiver.held(path)}
        if request["ask"] == "seal":
            self._receiver.seal(path, request["size"], request["checksum"])
            return {}
        data = base64.b64decode(request["data"])
        return {"stored": self._receiver.store(path, request["index"], data, request["crc"])}

    def finish(self, file_count: int) -> Path | None:
        """Deliver the files. Give the one file or folder that was dropped, or else the folder of them all.

        Give None if the browser has kept every file back.
        """
        if not file_count:
            return None
        batch = unused_folder(self._folder)
        if len(self._receiver.dropped_names) > 1:
            self._receiver.deliver(batch / LOOSE_FILES, file_count)
            return batch / LOOSE_FILES
        files = self._receiver.deliver(batch, file_count)
        if len(files) == 1:
            return files[0]
        return batch / self._receiver.dropped_names.pop()

    def _staging(self) -> Path:
        """Give the place for unfinished files. On Colab they stay off Drive."""
        name = hashlib.sha256(f"{self._folder} {self.box}".encode()).hexdigest()[:12]
        if on_colab():
            return Path(tempfile.gettempdir()) / f".unfinished-{name}"
        return self._folder / f".unfinished-{name}"
