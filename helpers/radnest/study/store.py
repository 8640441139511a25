"""Finished pieces of work, kept by key in a few checksummed batches.

Google Drive is slow with many small files and can lose or cut any of them. A piece that is missing or fails
its checksum simply counts as not done.
"""

import io
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radnest.packing import State, pack, unpack
from radnest.study.disk import write_whole
from radnest.study.keys import checksum

_BATCH_SECONDS = 10
_BATCH_BYTES = 32 * 1024**2


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._waiting: dict[str, bytes] = {}
        self._saved_at = time.monotonic()
        self._batch_of: dict[str, Path] = {}
        for batch in sorted(folder.glob("batch-*.zip")):
            content = batch.read_bytes()
            if batch.name == _name_for(content):
                with zipfile.ZipFile(io.BytesIO(content)) as archive:
                    self._batch_of.update(dict.fromkeys(archive.namelist(), batch))

    def __contains__(self, key: str) -> bool:
        return key in self._batch_of or key in self._waiting

    def __getitem__(self, key: str) -> State:
        if key in self._waiting:
            return unpack(self._waiting[key])
        with zipfile.ZipFile(self._batch_of[key]) as archive:
            return unpack(archive.read(key))

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Whatever `add` was given is saved on leaving, even by an error or the stop button."""
        self._saved_at = time.monotonic()
        try:
            yield
        finally:
            self._save()

    def add(self, pieces: dict[str, State]) -> None:
        """Pieces that are added together are kept, or lost, together."""
        self._waiting.update({key: pack(state) for key, state in pieces.items()})
        is_large = sum(map(len, self._waiting.values())) > _BATCH_BYTES
        if is_large or time.monotonic() - self._saved_at > _BATCH_SECONDS:
            self._save()

    def _save(self) -> None:
        if not self._waiting:
            return
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for key, content in sorted(self._waiting.items()):
                archive.writestr(zipfile.ZipInfo(key), content)
        batch = self._folder / _name_for(stream.getvalue())
        write_whole(batch, stream.getvalue())
        self._batch_of.update(dict.fromkeys(self._waiting, batch))
        self._waiting, self._saved_at = {}, time.monotonic()


def _name_for(content: bytes) -> str:
    return f"batch-{checksum(content)}.zip"
