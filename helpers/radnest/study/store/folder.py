"""This module reads and writes the files of a study folder, which are of two kinds.

A *record* cannot be computed again, so it has a spare copy. A step's *results* can. They are vouched for by
the step's manifest, which holds their key, each file's checksum, and the step's findings.
"""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from radnest.errors import InputError
from radnest.packing import DamagedError, State, pack, unpack
from radnest.study.store.disk import read_if_there, write_whole
from radnest.study.store.keys import checksum

STEPS = ("prepare", "extract", "train", "explain", "report")
Findings = dict[str, list[str]]
"""For each step that was asked for, a few plain sentences on what it found."""


class Folder:
    """The folder of a study or of an external validation. It is made when the first file is written."""

    def __init__(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. A study needs a folder: give a new name, and it is made.")
        self.path = path

    @property
    def full_path(self) -> Path:
        """The folder's path from the root of its disk, without any `..`."""
        if ".." in self.path.parts:
            return self.path.resolve()
        return self.path.absolute()

    def place_of(self, path: str | Path) -> str:
        """Give the text by which a path is remembered.

        A path inside the folder is remembered relative to it, and so stays right when the folder is moved.
        """
        absolute = Path(path).expanduser().absolute()
        here = self.path.absolute()
        if absolute.is_relative_to(here):
            return str(absolute.relative_to(here))
        return str(absolute)

    def locate(self, place: str) -> Path:
        """Give the path that `place_of` turned into this text."""
        return self.path.absolute() / place

    def write(self, name: str, content: bytes) -> None:
        """Save a file in the folder, either whole or not at all."""
        write_whole(self.path / name, content)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Allow one run at a time."""
        try:
            held_lock = self._lock_file("lock").acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another run is at work on {self.path}. Wait for it to finish, or stop it, and try again."
            ) from None
        with held_lock:
            yield

    @contextmanager
    def changing_records(self) -> Iterator[None]:
        """Let one process at a time read, change and save the records. That is brief, so another waits."""
        with self._lock_file("records.lock"):
            yield

    def _lock_file(self, suffix: str) -> FileLock:
        """Give a lock that lies on the local disk, since Drive may not support one."""
        folder_hash = checksum(bytes(self.path.resolve()))
        return FileLock(Path(tempfile.gettempdir()) / f"radnest-{folder_hash}.{suffix}")

    # Records

    def write_record(self, name: str, content: bytes) -> None:
        """Save a file that cannot be computed again, with a spare copy."""
        spare = pack({"content": np.frombuffer(content, np.uint8)})
        self.write(_spare_name(name), spare)
        self.write(name, content)

    def read_record(self, name: str) -> bytes | None:
        """Give a record as it stands, edits included. If it is lost or cut short, give its spare copy."""
        content = read_if_there(self.path / name)
        packed_spare = read_if_there(self.path / _spare_name(name)) or b""
        try:
            spare: bytes = unpack(packed_spare)["content"].tobytes()
        except DamagedError:
            return content
        if content is None or spare.startswith(content):
            return spare
        return content

    # Results

    def publish(self, step: str, key: str, files: Mapping[str, bytes], findings: list[str]) -> list[str]:
        """Save a step's results, and last of all the manifest that vouches for them. Give the findings."""
        checksums = {}
        for name, content in files.items():
            self.write(name, content)
            checksums[name] = checksum(content)
        manifest = {"key": key, "files": checksums, "findings": findings}
        self.write_record(_manifest_name(step), json.dumps(manifest, indent=1).encode())
        return findings

    def published(self, step: str, key: str | None = None) -> list[str] | None:
        """Give a step's findings, if all its files are whole and were made for the key, if one is given."""
        manifest = self._read_manifest(step)
        if not manifest:
            return None
        if key is not None and key != manifest["key"]:
            return None
        for name, expected in manifest["files"].items():
            content = read_if_there(self.path / name) or b""
            if checksum(content) != expected:
                return None
        return list(manifest["findings"])

    def published_key(self, step: str) -> str | None:
        """Give the key for which a step's results were made, or None if it has none."""
        return self._read_manifest(step).get("key")

    def files_of(self, step: str) -> list[str]:
        """Give the names of a step's result files, or none unless all are whole."""
        if self.published(step) is None:
            return []
        return list(self._read_manifest(step)["files"])

    def has_run(self, step: str) -> bool:
        """Tell whether a step ever finished here, even if its results are out of date now."""
        return self.read_record(_manifest_name(step)) is not None

    def retire_unless(self, step: str, key: str, destination: str = "previous") -> None:
        """Move results that were made for another key to a folder where they cannot mislead."""
        manifest = self._read_manifest(step)
        if not manifest or manifest["key"] == key:
            return
        for name in manifest["files"]:
            path = self.path / name
            is_inside = path.resolve().is_relative_to(self.path.resolve())  # The study may be a stranger's.
            if path.is_file() and is_inside:
                self.write(f"{destination}/{name}", path.read_bytes())
                path.unlink()
        self.write_record(_manifest_name(step), b"{}")

    def _read_manifest(self, step: str) -> State:
        """Give a step's manifest. It is empty if it is lost or damaged, or if the results were retired."""
        content = self.read_record(_manifest_name(step)) or b"{}"
        try:
            return dict(json.loads(content))
        except ValueError:
            return {}


def _spare_name(name: str) -> str:
    return f"work/spare/{name}.zip"


def _manifest_name(step: str) -> str:
    return f"work/{step}.json"
