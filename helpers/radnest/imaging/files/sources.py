"""Where one patient's scan or outline lies."""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging import limits
from radnest.imaging.files import filenames
from radnest.imaging.files.entries import Entry
from radnest.imaging.files.walking import walk
from radnest.packing import State


@dataclass(frozen=True)
class Source:
    """A file, a folder or a ZIP, or part of one. It may cover several candidates for the settings to pick."""

    path: Path
    members: tuple[str, ...] = ()
    """Files and folders under `path`, through any ZIPs, as in `P7/T1.zip/1.dcm`. None means all."""

    @classmethod
    def at(cls, path: str | Path) -> "Source":
        """The path may lead into a ZIP: `scans.zip/P7/T1.nii.gz`."""
        path = Path(path).expanduser().absolute()
        for parent in path.parents:
            if filenames.is_archive(parent.name) and parent.is_file():
                return cls(parent, (path.relative_to(parent).as_posix(),))
        return cls(path)

    @property
    def label(self) -> str:
        """A short name for messages."""
        shared = Path(commonpath(self.members)) if self.members else Path()
        return "/".join(shared.parts[-2:]) or self.path.name

    def exists(self) -> bool:
        if not self.members or not self.path.exists():
            return self.path.exists()
        try:
            return any(True for _ in walk(self.path, self.members))
        except InputError:
            return True  # It is there but damaged, which reading it will explain.

    def digest(self) -> str:
        """A hash of the content, the same wherever the files lie and whether or not they are zipped."""
        hashes, volumes = [], {}
        for entry in self._entries():
            with entry.open() as stream:
                hashes.append(hashlib.file_digest(stream, "sha256").hexdigest())  # type: ignore
            if filenames.volume_suffix(entry.name):
                volumes[entry.name] = hashes[-1]
        if len(volumes) > 1:  # The settings pick among these by name, so the names count.
            names = filenames.distinct_parts(list(volumes))
            hashes += [name + content for name, content in zip(names, volumes.values(), strict=True)]
        return hashlib.sha256("\n".join(sorted(hashes)).encode(errors="replace")).hexdigest()

    def unpack(self, scratch: Path) -> dict[str, Path]:
        """Each file's name and a path to read it from. Those in ZIPs are copied into `scratch`."""
        scratch.mkdir()
        files: dict[str, Path] = {}
        for entry in self._entries():
            suffix = filenames.volume_suffix(entry.name) or ""
            if entry.path and entry.name.endswith(suffix):
                files[entry.name] = entry.path
                continue
            files[entry.name] = scratch / f"{len(files)}{suffix}"
            with entry.open() as stream, files[entry.name].open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        return files

    def _entries(self) -> Iterator[Entry]:
        size = 0
        for entry in walk(self.path, self.members):
            if filenames.volume_suffix(entry.name) or filenames.may_be_dicom(entry.name):
                size += entry.size
                limits.check_bytes(size, limits.MAX_PATIENT_BYTES, self.label)
                yield entry

    def to_state(self) -> State:
        return {"path": str(self.path), "members": list(self.members)}

    @classmethod
    def from_state(cls, state: State) -> "Source":
        return cls(Path(state["path"]), tuple(state["members"]))
