"""The files of a study folder: records that must last, and results that can be made again."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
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
    def __init__(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. A study needs a folder: give a new name, and it is made.")
        self.path = path

    def place_of(self, path: str | Path) -> str:
        """How to remember a path. One inside the study stays right when the folder is moved."""
        path, here = Path(path).expanduser().absolute(), self.path.absolute()
        return str(path.relative_to(here) if path.is_relative_to(here) else path)

    def locate(self, place: str) -> Path:
        return self.path.absolute() / place

    def write(self, name: str, content: bytes) -> None:
        write_whole(self.path / name, content)

    def write_record(self, name: str, content: bytes) -> None:
        """Save a file that cannot be recomputed, with a spare copy."""
        self.write(f"work/spare/{name}.zip", pack({"content": np.frombuffer(content, np.uint8)}))
        self.write(name, content)

    def read_record(self, name: str) -> bytes | None:
        """The file as it stands, edits included; its spare copy if it is lost or cut short."""
        content = read_if_there(self.path / name)
        with suppress(DamagedError):
            spare = unpack(read_if_there(self.path / f"work/spare/{name}.zip") or b"")["content"].tobytes()
            if content is None or spare.startswith(content):
                return bytes(spare)
        return content

    def publish(self, step: str, key: str, files: Mapping[str, bytes], findings: list[str]) -> list[str]:
        """Save a step's results, and last of all the manifest that vouches for them."""
        for name, content in files.items():
            self.write(name, content)
        checksums = {name: checksum(content) for name, content in files.items()}
        manifest = {"key": key, "files": checksums, "findings": findings}
        self.write_record(f"work/{step}.json", json.dumps(manifest, indent=1).encode())
        return findings

    def published(self, step: str, key: str | None = None) -> list[str] | None:
        """The step's findings, if all its files are whole and, where a key is given, were made for it."""
        manifest = self._manifest(step)
        if not manifest or key not in (None, manifest["key"]):
            return None
        files = manifest["files"].items()
        whole = all(checksum(read_if_there(self.path / name) or b"") == expected for name, expected in files)
        return list(manifest["findings"]) if whole else None

    def files_of(self, step: str) -> list[str]:
        """The names of the step's files, if all are whole."""
        return [] if self.published(step) is None else list(self._manifest(step)["files"])

    def has_run(self, step: str) -> bool:
        """Whether the step ever finished here, even if its results are out of date now."""
        return self.read_record(f"work/{step}.json") is not None

    def retire_unless(self, step: str, key: str) -> None:
        """Move results that were made for another key to ``previous/``: not stale, yet not lost."""
        manifest = self._manifest(step)
        if not manifest or manifest["key"] == key:
            return
        for name in manifest["files"]:
            path = self.path / name
            if path.is_file() and path.resolve().is_relative_to(self.path.resolve()):
                self.write(f"previous/{name}", path.read_bytes())
                path.unlink()
        self.write_record(f"work/{step}.json", b"{}")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """One run at a time. The lock lies on the local disk, since Drive may not support one."""
        name = f"radnest-{checksum(bytes(self.path.resolve()))}.lock"
        try:
            held = FileLock(Path(tempfile.gettempdir()) / name).acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another run is at work on {self.path}. Wait for it to finish, or stop it, and try again."
            ) from None
        with held:
            yield

    def _manifest(self, step: str) -> State:
        try:
            return dict(json.loads(self.read_record(f"work/{step}.json") or b"{}"))
        except ValueError:
            return {}
