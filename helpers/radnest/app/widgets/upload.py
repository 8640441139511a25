"""A box to drop files, folders and ZIPs on. The stock FileUpload fails silently on files of a scan's size."""

import base64
import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path

import traitlets

from radnest.app.hosts.colab import on_colab
from radnest.app.widgets.channel import Answering, Message, script
from radnest.app.widgets.receiver import Receiver, unused_folder
from radnest.errors import InputError

_GOES_TO_GOOGLE = (
    "Files given here go to Google's computers. If your data may not leave the hospital, "
    "run this notebook in Jupyter on your own computer instead: the README says how."
)


class Upload(Answering):
    """Saves what is dropped under `folder`, in its own layout, and then calls `on_done` with the files.

    With `apart`, each drop gets a new numbered folder there. An `InputError` from `on_done` shows in the box.
    """

    _esm = script("upload.js")
    label = traitlets.Unicode().tag(sync=True)
    notice = traitlets.Unicode().tag(sync=True)
    forgotten = traitlets.Int().tag(sync=True)
    batch = traitlets.Unicode()
    """Changes when an upload begins."""

    def __init__(
        self,
        folder: Path,
        label: str,
        on_done: Callable[[list[Path]], None] | None = None,
        apart: bool = False,
    ) -> None:
        super().__init__(label=label, notice=_GOES_TO_GOOGLE if on_colab() else "")
        self._folder = folder.absolute()
        self._on_done = on_done
        self._apart = apart
        self._receiver: Receiver | None = None
        self._arrived: list[Path] = []

    def forget(self) -> None:
        """Clear the box's report of the last upload."""
        self.forgotten += 1

    def _receive(self, request: Message) -> None:
        super()._receive(request)  # the browser hears first, since `on_done` may take long
        arrived, self._arrived = self._arrived, []
        if arrived and self._on_done:
            try:
                self._on_done(arrived)
            except InputError as error:
                self.send({"refused": str(error)})

    def _answer(self, request: Message) -> Message:
        if request["ask"] == "begin":
            self.batch = request["batch"]
            self._receiver = Receiver(self._staging(), request["size"])
            return {"resuming": self._receiver.resuming}
        if request["batch"] != self.batch:
            raise InputError("Another upload was started in this box. Try again when it has finished.")
        return self._carry_on(self._receiver, request) if self._receiver else {}

    def _carry_on(self, receiver: Receiver, request: Message) -> Message:
        match request["ask"]:
            case "held":
                return {"crcs": receiver.held(request["path"])}
            case "store":
                data = base64.b64decode(request["data"])
                return {"stored": receiver.store(request["path"], request["index"], data, request["crc"])}
            case "seal":
                receiver.seal(request["path"], request["size"], request["checksum"])
            case "finish":
                folder = unused_folder(self._folder) if self._apart else self._folder
                self._arrived = receiver.deliver(folder, request["count"])
                self._receiver = None
        return {}

    def _staging(self) -> Path:
        """On Colab the folder may be on Drive, which should see finished files only."""
        name = hashlib.sha256(f"{self._folder} {self.label}".encode()).hexdigest()[:12]
        return (Path(tempfile.gettempdir()) if on_colab() else self._folder) / f".unfinished-{name}"
