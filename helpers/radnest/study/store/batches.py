"""This module keeps finished pieces of work by key, in a few checksummed batches.

Google Drive is slow with many small files, and can lose or cut any of them. So pieces are gathered into ZIP
files, each named after its own checksum. A piece whose batch is missing or damaged simply counts as not done.
"""

import io
import time
import zipfile
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from radnest.packing import State, pack, unpack
from radnest.study.store.disk import flush_to_disk, write_whole
from radnest.study.store.keys import checksum

# New pieces are saved as a batch once they have waited this long, or have grown this large.
_BATCH_SECONDS = 10
_BATCH_BYTES = 32 * 1024**2


class PiecePlace(NamedTuple):
    """Where in which batch the bytes of a piece lie."""

    batch: Path
    start: int
    size: int

    def read(self) -> bytes:
        """Give the piece as the bytes that `pack` made of it."""
        with self.batch.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)


class Store:
    """A store is a folder of batches. Ask `key in store`, and read a piece with `store[key]`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unsaved: dict[str, bytes] = {}
        self._saved_at = time.monotonic()
        self._read_folder()

    def __contains__(self, key: object) -> bool:
        return key in self._places or key in self._unsaved

    def __iter__(self) -> Iterator[str]:
        return iter([*self._places, *self._unsaved])

    def __getitem__(self, key: str) -> State:
        return unpack(self.packed(key))

    def packed(self, key: str) -> bytes:
        """Give a piece as the bytes that `pack` made of it."""
        if key in self._unsaved:
            return self._unsaved[key]
        try:
            return self._places[key].read()
        except FileNotFoundError:
            self._read_folder()  # A run in another notebook has moved the piece to a new batch.
            return self._places[key].read()

    def place_of(self, key: str) -> PiecePlace:
        """Give where a saved piece lies, so that another process can read it without opening the store."""
        return self._places[key]

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Save whatever `add` was given when the block ends, even by an error or the stop button."""
        self._saved_at = time.monotonic()
        try:
            yield
        finally:
            self._save()

    def add(self, pieces: Mapping[str, State | bytes]) -> None:
        """Add pieces that are to be kept, or lost, together. Large ones come already packed by a worker."""
        packed = {}
        for key, piece in pieces.items():
            if isinstance(piece, bytes):
                packed[key] = piece
            else:
                packed[key] = pack(piece)
        self._unsaved.update(packed)

        unsaved_bytes = sum(len(content) for content in self._unsaved.values())
        seconds_waited = time.monotonic() - self._saved_at
        if unsaved_bytes > _BATCH_BYTES or seconds_waited > _BATCH_SECONDS:
            self._save()

    def keep_only(self, wanted: Container[str]) -> None:
        """Remove every other piece.

        A batch's wanted pieces are safely on disk in a new batch before the old one is deleted. So being
        killed here can leave a piece stored twice, until the next time, but can never lose it.
        """
        for batch in list(self._keys_by_batch):
            keys = self._keys_by_batch[batch]
            kept = [key for key in keys if key in wanted and self._lies_in(key, batch)]
            if len(kept) == len(keys):
                continue
            if kept:
                new_batch = self._write_batch({key: self.packed(key) for key in kept})
                flush_to_disk(new_batch)
            batch.unlink(missing_ok=True)
            del self._keys_by_batch[batch]
            for key in keys:
                if self._lies_in(key, batch):
                    del self._places[key]

    def remove_damaged_batches(self) -> None:
        """Delete the batches that failed their checksum, unless they have been written again since."""
        for batch in self._damaged:
            if batch not in self._keys_by_batch:
                batch.unlink(missing_ok=True)
        self._damaged.clear()

    def _lies_in(self, key: str, batch: Path) -> bool:
        return key in self._places and self._places[key].batch == batch

    def _read_folder(self) -> None:
        self._places: dict[str, PiecePlace] = {}
        self._keys_by_batch: dict[Path, list[str]] = {}
        self._damaged: list[Path] = []
        for batch in sorted(self._folder.glob("batch-*.zip")):
            content = batch.read_bytes()
            if batch.name == _batch_name(content):
                self._note_places(batch, content)
            else:
                self._damaged.append(batch)

    def _save(self) -> None:
        if not self._unsaved:
            return
        self._write_batch(self._unsaved)
        self._unsaved = {}
        self._saved_at = time.monotonic()

    def _write_batch(self, pieces: Mapping[str, bytes]) -> Path:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for key in sorted(pieces):
                archive.writestr(zipfile.ZipInfo(key), pieces[key])
        content = stream.getvalue()
        batch = self._folder / _batch_name(content)
        write_whole(batch, content)
        self._note_places(batch, content)
        return batch

    def _note_places(self, batch: Path, content: bytes) -> None:
        """Note where a batch's pieces lie. They are not compressed, so each follows its header as it is."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self._keys_by_batch[batch] = archive.namelist()
            for member in archive.infolist():
                start = member.header_offset + len(member.FileHeader())
                self._places[member.filename] = PiecePlace(batch, start, member.file_size)


def _batch_name(content: bytes) -> str:
    return f"batch-{checksum(content)}.zip"
