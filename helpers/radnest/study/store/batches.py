"""Finished pieces of work, kept by key in a few checksummed batches.

Google Drive is slow with many small files and can lose or cut any of them. A piece that is missing or fails
its checksum simply counts as not done.
"""

import io
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from radnest.packing import State, pack, unpack
from radnest.study.store.disk import write_whole
from radnest.study.store.keys import checksum

_BATCH_SECONDS = 10
_BATCH_BYTES = 32 * 1024**2


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._waiting: dict[str, bytes] = {}
        self._saved_at = time.monotonic()
        self._places: dict[str, tuple[Path, int, int]] = {}
        for batch in sorted(folder.glob("batch-*.zip")):
            content = batch.read_bytes()
            if batch.name == _name_for(content):
                self._index(batch, content)

    def __contains__(self, key: str) -> bool:
        return key in self._places or key in self._waiting

    def __getitem__(self, key: str) -> State:
        return unpack(self.packed(key))

    def packed(self, key: str) -> bytes:
        if key in self._waiting:
            return self._waiting[key]
        batch, start, size = self._places[key]
        with batch.open("rb") as file:
            file.seek(start)
            return file.read(size)

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Whatever `add` was given is saved on leaving, even by an error or the stop button."""
        self._saved_at = time.monotonic()
        try:
            yield
        finally:
            self._save()

    def add(self, pieces: Mapping[str, State | bytes]) -> None:
        """Pieces that are added together are kept, or lost, together. Large ones come packed by a worker."""
        self._waiting |= {key: one if isinstance(one, bytes) else pack(one) for key, one in pieces.items()}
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
        self._index(batch, stream.getvalue())
        self._waiting, self._saved_at = {}, time.monotonic()

    def _index(self, batch: Path, content: bytes) -> None:
        """A batch stores its pieces as they are, each right after its header."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for info in archive.infolist():
                start = info.header_offset + len(info.FileHeader())
                self._places[info.filename] = (batch, start, info.file_size)


def _name_for(content: bytes) -> str:
    return f"batch-{checksum(content)}.zip"
