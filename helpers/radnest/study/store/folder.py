"""This module reads and writes the files of a study folder, which are of two kinds.

A *record* cannot be computed again, so it has a spare copy. A step's *results* can. They are vouched for by
the step's manifest, which holds their key, each file's checksum, and the step's findings. They have a
spare copy too, so that the user can edit any of them while the study goes on from what it wrote.
"""

import io
import json
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from radnest.errors import InputError
from radnest.model.bundled import member_of
from radnest.packing import DamagedError, State, pack, unpack
from radnest.study.store.disk import read_if_there, remove, write_whole
from radnest.study.store.edits import is_cut_short, is_damaged, set_aside
from radnest.study.store.keys import checksum

STEPS = ("prepare", "extract", "train", "explain", "report")
Findings = dict[str, list[str]]
"""For each step that was asked for, a few plain sentences on what it found."""

OUT_OF_DATE = (
    "The settings or the data have changed since the model was trained, so its results no longer hold. "
    "Nothing was trained or scored."
)

_RESULTS_ZIPS = "work/*_results.zip"
_RETIRED_FILES = "work/previous.json"
"""For each step and each folder of retired results, the checksums of the files that were put there."""


class Folder:
    """The folder of a study or of an external validation. It is made when the first file is written."""

    def __init__(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. A study needs a folder: give a new name, and it is made.")
        self.path = path
        self.remarks: list[str] = []
        """What was done with the user's files, and has not been told yet."""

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

    def keep_edited_file(self, name: str) -> None:
        """Rename a file that the user has edited, so that a new one can be written beside it."""
        new_name = set_aside(self.path / name).relative_to(self.path).as_posix()
        self.remarks.append(
            f"{name} was edited outside radnest. That version is kept as {new_name}, and is not updated."
        )

    def take_remarks(self) -> list[str]:
        """Give the remarks that have not been told yet, and forget them."""
        remarks = self.remarks
        self.remarks = []
        return remarks

    # Records

    def write_record(self, name: str, content: bytes) -> None:
        """Save a file that cannot be computed again, with a spare copy. An edited table is kept."""
        if name.endswith(".csv"):
            self._keep_if_edited(name, read_if_there(self.path / name), self.read_spare(name), content)
        spare = pack({"content": np.frombuffer(content, np.uint8)})
        self.write(_spare_name(name), spare)
        self.write(name, content)

    def read_record(self, name: str) -> bytes | None:
        """Give a record as it stands, edits included. If it is lost or cut short, give its spare copy."""
        content = read_if_there(self.path / name)
        spare = self.read_spare(name)
        if spare is not None and (content is None or is_cut_short(name, content, spare)):
            return spare
        return content

    def read_spare(self, name: str) -> bytes | None:
        """Give a record as radnest last wrote it, or None if its spare copy is lost or damaged."""
        packed_spare = read_if_there(self.path / _spare_name(name)) or b""
        try:
            return bytes(unpack(packed_spare)["content"].tobytes())
        except DamagedError:
            return None

    # Results

    def publish(self, step: str, key: str, files: Mapping[str, bytes], findings: list[str]) -> list[str]:
        """Save a step's results in place of its earlier ones. Give the findings, with any `remarks`.

        The earlier files go before any new one comes, so a failure never leaves those of two runs side by
        side. The spare copy and the manifest come next, so that the next run knows every file that it finds.
        """
        manifest = {"key": key, "files": _checksums_of(files), "findings": findings}
        if manifest != self._read_manifest(step):
            self._remove_results_zips()
        self._make_room(step, files, self.checksums(step))
        self._write_spare_results(step, files)
        self.write_record(_manifest_name(step), json.dumps(manifest, indent=1).encode())
        for name, content in files.items():
            self.write(name, content)
        return findings + self.take_remarks()

    def published(self, step: str, key: str | None = None) -> list[str] | None:
        """Give a step's findings, if `read_result` has all its files, made for the key if one is given."""
        manifest = self._read_manifest(step)
        if not manifest:
            return None
        if key is not None and key != manifest["key"]:
            return None
        if len(self._originals(step)) < len(manifest["files"]):
            return None
        return list(manifest["findings"])

    def published_key(self, step: str) -> str | None:
        """Give the key for which a step's results were made, or None if it has none."""
        return self._read_manifest(step).get("key")

    def checksums(self, step: str) -> dict[str, str]:
        """Give the checksum of each file that a step wrote, by its name."""
        return dict(self._read_manifest(step).get("files", {}))

    def files_of(self, step: str) -> list[str]:
        """Give the names of those of a step's files that `read_result` has. On disk they may be edited."""
        return list(self._originals(step))

    def read_result(self, name: str) -> bytes | None:
        """Give a result file as its step wrote it, whatever was done to it since, or else None."""
        for step in STEPS:
            expected = self.checksums(step).get(name)
            if expected:
                return self._original(step, name, expected)
        return None

    def restore(self, step: str) -> None:
        """Put back those of a step's files that were lost, damaged or edited. An edited one is kept too."""
        files = self._originals_inside(step)
        self._make_room(step, files, _checksums_of(files))
        for name, content in files.items():
            self.write(name, content)
        if files and not (self.path / _spare_results_name(step)).is_file():
            self._write_spare_results(step, files)

    def has_run(self, step: str) -> bool:
        """Tell whether a step ever finished here, even if its results are out of date now."""
        return self.read_record(_manifest_name(step)) is not None

    def retire_unless(self, step: str, key: str, destination: str = "previous") -> None:
        """Move results that were made for another key to a folder where they cannot mislead."""
        manifest = self._read_manifest(step)
        if not manifest or manifest["key"] == key:
            return
        self._remove_results_zips()
        files = {}
        for name, content in self._originals_inside(step).items():
            files[f"{destination}/{name}"] = content

        retired = self._read_json(_RETIRED_FILES)
        group = f"{destination}: {step}"
        if group not in retired:
            for name in manifest["files"]:
                path = self.path / destination / name
                if path.is_file() and self.holds(path):  # Nothing tells whether it was edited.
                    set_aside(path, "older")
        self._make_room(step, files, retired.get(group, {}))
        retired[group] = _checksums_of(files)
        self.write_record(_RETIRED_FILES, json.dumps(retired, indent=1).encode())
        for name, content in files.items():
            self.write(name, content)

        self._make_room(step, {}, manifest["files"])
        self.write_record(_manifest_name(step), b"{}")
        remove(self.path / _spare_results_name(step))

    def holds(self, path: Path) -> bool:
        """Tell whether a path really lies in the folder, and does not lead out of it by a link or by `..`."""
        return path.resolve().is_relative_to(self.path.resolve())

    def _make_room(self, step: str, new_files: Mapping[str, bytes], earlier: Mapping[str, str]) -> None:
        """Clear away the earlier files, given with their checksums, and whatever has a new file's name.

        A file that already has its new content stays. One that radnest did not write so is set aside.
        """
        for name in {**earlier, **new_files}:
            path = self.path / name
            if name not in new_files and not self.holds(path):
                continue  # The manifest may be a stranger's.
            content = read_if_there(path)
            if content is None or content == new_files.get(name):
                continue
            if checksum(content) != earlier.get(name):
                self._keep_if_edited(name, content, self._spare_result(step, name), new_files.get(name))
            remove(path)

    def _keep_if_edited(self, name: str, content: bytes | None, old: bytes | None, new: bytes | None) -> None:
        """Set a file aside unless it holds radnest's old or new content, whole or damaged."""
        if content is None or content in (old, new):
            return
        if not is_damaged(name, content, old or new or b""):
            self.keep_edited_file(name)

    def _originals(self, step: str) -> dict[str, bytes]:
        """Give a step's files as it wrote them. One that is whole in neither of its places is left out."""
        files = {}
        for name, expected in self.checksums(step).items():
            content = self._original(step, name, expected)
            if content is not None:
                files[name] = content
        return files

    def _originals_inside(self, step: str) -> dict[str, bytes]:
        """Give those that are safe to write, although the manifest may be a stranger's."""
        files = self._originals(step)
        return {name: content for name, content in files.items() if self.holds(self.path / name)}

    def _original(self, step: str, name: str, expected: str) -> bytes | None:
        content = read_if_there(self.path / name)
        if content is not None and checksum(content) == expected:
            return content
        content = self._spare_result(step, name)
        if content is not None and checksum(content) == expected:
            return content
        return None

    def _spare_result(self, step: str, name: str) -> bytes | None:
        with suppress(InputError, OSError, ValueError):
            return member_of(self.path / _spare_results_name(step), name)
        return None

    def _write_spare_results(self, step: str, files: Mapping[str, bytes]) -> None:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        self.write(_spare_results_name(step), stream.getvalue())

    def _remove_results_zips(self) -> None:
        """Delete the ZIP that was packed for a download, since the results in it are about to change."""
        for path in self.path.glob(_RESULTS_ZIPS):
            if self.holds(path):
                remove(path)

    def _read_manifest(self, step: str) -> State:
        """Give a step's manifest. It is empty if it is lost or damaged, or if the results were retired."""
        return self._read_json(_manifest_name(step))

    def _read_json(self, name: str) -> State:
        content = self.read_record(name) or b"{}"
        try:
            return dict(json.loads(content))
        except ValueError:
            return {}


def _spare_name(name: str) -> str:
    return f"work/spare/{name}.zip"


def _spare_results_name(step: str) -> str:
    return f"work/spare/{step}-results.zip"


def _checksums_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: checksum(content) for name, content in files.items()}


def _manifest_name(step: str) -> str:
    return f"work/{step}.json"
