"""This module answers the browser's requests about files: those that it sends, and those that it fetches."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from radnest.app.notices import Anchor, progress_notice
from radnest.app.widgets.bridge import Message, chunk_of
from radnest.app.widgets.parts import Part
from radnest.app.widgets.uploads import Upload
from radnest.errors import InputError


@dataclass(frozen=True)
class DropTarget:
    """This says where a file box's uploads are saved, and who is then given their path."""

    folder: Path
    take: Callable[[Path], None]
    anchor: Anchor


class Transfers:
    """These are a panel's upload and download, one of each at a time."""

    def __init__(self) -> None:
        self.drop_targets: dict[str, DropTarget] = {}
        """The file boxes, by their keys."""
        self._upload: tuple[Upload, DropTarget] | None = None
        self._finished_upload = ""
        self._download = ("", b"")

    @property
    def is_uploading(self) -> bool:
        """Whether an upload is under way."""
        return self._upload is not None

    def notices(self) -> list[tuple[Anchor, Part]]:
        """Give the upload's progress, if one is under way."""
        if self._upload is None:
            return []
        upload, target = self._upload
        return [(target.anchor, progress_notice(upload.progress, self.stop_upload, "upload"))]

    def begin_upload(self, request: Message) -> Message:
        """Make room for an upload, and say whether a part of it may be here already."""
        target = self.drop_targets[request["box"]]
        upload = Upload(request["box"], target.folder, request)
        self._upload = (upload, target)
        return {"resuming": upload.is_resuming}

    def carry_on_upload(self, request: Message) -> Message:
        """Take a piece of the upload."""
        upload, _ = self._upload_meant_by(request)
        return upload.answer(request)

    def finish_upload(self, request: Message) -> tuple[DropTarget, Path] | None:
        """Give the box and what has arrived for it, or None if the browser has said that once before."""
        if request["batch"] == self._finished_upload:
            return None
        upload, target = self._upload_meant_by(request)
        path = upload.finish(request["count"])
        self._finished_upload = upload.batch
        self._upload = None
        return target, path

    def stop_upload(self) -> None:
        """Refuse the rest of the upload. What has arrived is kept for the next try."""
        self._upload = None

    def offer_download(self, name: str, content: bytes) -> Message:
        """Hold a file ready, and give what the browser needs in order to fetch it."""
        ticket = secrets.token_hex(8)
        self._download = (ticket, content)
        return {"name": name, "ticket": ticket}

    def read_download(self, request: Message) -> Message:
        """Give a chunk of that file."""
        ticket, content = self._download
        if request["ticket"] != ticket:
            raise InputError("Another download has begun.")
        return chunk_of(content, request)

    def _upload_meant_by(self, request: Message) -> tuple[Upload, DropTarget]:
        if self._upload is None or request["batch"] != self._upload[0].batch:
            raise InputError("The upload was stopped. Give the same files again, and it goes on from there.")
        return self._upload
