"""This module answers the browser's requests about files: those that it sends, and those that it fetches."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from radnest.app.notices import Anchor, progress_notice
from radnest.app.widgets.bridge import Message, chunk_of
from radnest.app.widgets.parts import Part
from radnest.app.widgets.stripping import stripping_notice, stripping_rules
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
        self.stripping_notices: dict[Anchor, Part] = {}
        """What was stripped from each box's last upload, and what was not sent."""
        self._upload: tuple[Upload, DropTarget] | None = None
        self._finished_upload = ""
        self._download = ("", b"")

    @property
    def is_uploading(self) -> bool:
        """Whether an upload is under way."""
        return self._upload is not None

    def notices(self) -> list[tuple[Anchor, Part]]:
        """Give what is to be said of finished uploads, and the progress of one that is under way."""
        notices = list(self.stripping_notices.items())
        if self._upload is not None:
            upload, target = self._upload
            notices.append((target.anchor, progress_notice(upload.progress, self.stop_upload, "upload")))
        return notices

    def begin_upload(self, request: Message) -> Message:
        """Make room for an upload. Say how to strip it, and whether a part of it may be here already."""
        target = self.drop_targets[request["box"]]
        upload = Upload(request["box"], target.folder, request)
        self._upload = (upload, target)
        self.stripping_notices.pop(target.anchor, None)
        return {"resuming": upload.is_resuming, "rules": stripping_rules()}

    def carry_on_upload(self, request: Message) -> Message:
        """Take a piece of the upload."""
        upload, _ = self._upload_meant_by(request)
        return upload.answer(request)

    def finish_upload(self, request: Message) -> tuple[DropTarget, Path] | None:
        """Give the box and what has arrived for it, or None if nothing has, or this was said once before."""
        if request["batch"] == self._finished_upload:
            return None
        upload, target = self._upload_meant_by(request)
        path = upload.finish(request["count"])
        self._finished_upload = upload.batch
        self._upload = None
        notice = stripping_notice(request["report"])
        if notice:
            self.stripping_notices[target.anchor] = notice
        if path is None:
            return None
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
