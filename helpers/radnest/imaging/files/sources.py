"""This module says where one patient's scan or outline lies, and fetches its files from there."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from os.path import commonpath
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging.files import filenames, limits, volume_files
from radnest.imaging.files.drawings import Drawing
from radnest.imaging.files.entries import FileEntry
from radnest.imaging.files.walking import walk
from radnest.packing import State

_PARTS_IN_LABEL = 2


@dataclass(frozen=True)
class Source:
    """A source is a file, a folder or a ZIP, or part of one.

    It may cover several series or structures, among which the settings then pick.
    """

    path: Path
    members: tuple[str, ...] = ()
    """Files and folders under `path`, through any ZIPs, as in `P7/T1.zip/1.dcm`. If empty, all are meant."""
    treated: date | None = field(default=None, compare=False)
    """The day of the patient's treatment, which picks among several visits. It is not stored."""
    drawings: tuple[Drawing, ...] = field(default=(), compare=False)
    """For a source of outlines, those that were made in the app and stand in for its own. Nor are these."""
    may_be_empty: bool = field(default=False, compare=False)
    """Whether a source of outlines need not hold any, as while one is still to be drawn."""

    @classmethod
    def at(cls, path: str | Path) -> "Source":
        """Make the source for a path, which may lead into a ZIP: `scans.zip/P7/T1.nii.gz`."""
        path = Path(path).expanduser().absolute()
        for parent in path.parents:
            if filenames.is_archive(parent.name) and parent.is_file():
                member = path.relative_to(parent).as_posix()
                return cls(parent, (member,))
        return cls(volume_files.header_beside(path))

    @property
    def label(self) -> str:
        """Give a short name for messages: the end of the path that the members have in common."""
        if self.members:
            common_parts = Path(commonpath(self.members)).parts
            if common_parts:
                return "/".join(common_parts[-_PARTS_IN_LABEL:])
        return self.path.name

    def exists(self) -> bool:
        """Tell whether any of the source is still there."""
        if not self.path.exists():
            return False
        if not self.members:
            return True
        try:
            first_file = next(walk(self.path, self.members), None)
        except InputError:
            return True  # It is there but damaged, which reading it will explain.
        return first_file is not None

    def digest(self) -> str:
        """Give a SHA-256 hash of the content, the same wherever the files lie and whether zipped or not.

        Studies store this hash to know their scans by, so the way it is computed must never change.
        """
        return self.digest_and_file_hashes()[0]

    def digest_and_file_hashes(self) -> tuple[str, list[str]]:
        """Give the `digest`, and the hash of each file that went into it.

        The header of a volume in two files is left out of those, since different scans can have the same one.
        """
        file_hashes = {}
        usual_volumes = {}
        rarer_volumes = {}
        headers = set()
        for entry in self._image_files():
            if entry.name not in file_hashes:
                file_hashes[entry.name] = _hash_of(entry)
            if filenames.is_usual_volume(entry.name):
                usual_volumes[entry.name] = file_hashes[entry.name]
            elif volume_files.is_volume(entry):
                rarer_volumes[entry.name] = file_hashes[entry.name]
                voxels = self._voxel_file(entry)
                if voxels is not None:
                    headers.add(entry.name)
                    if voxels.name not in file_hashes:
                        file_hashes[voxels.name] = _hash_of(voxels)
                    rarer_volumes[entry.name] += file_hashes[voxels.name]

        lines = list(file_hashes.values())
        image_hashes = [file_hash for name, file_hash in file_hashes.items() if name not in headers]
        # Stored hashes of sources with a usual volume do not count the names of the rarer ones.
        volume_hashes = usual_volumes or rarer_volumes
        if len(volume_hashes) > 1:
            # The settings pick among several volumes by name, so the names count as content.
            names = filenames.distinguishing_names(list(volume_hashes))
            for name, file_hash in zip(names, volume_hashes.values(), strict=True):
                lines.append(name + file_hash)
        text = "\n".join(sorted(lines))
        return hashlib.sha256(text.encode(errors="replace")).hexdigest(), image_hashes

    def unpack(self, scratch: Path) -> dict[str, Path]:
        """Give each file's name, and a path on disk to read it from.

        A file is copied into the new folder `scratch` if it lies in a ZIP, or if ITK would not know its
        suffix, as with `scan.nii (1).gz`. A volume in two files is copied whole, and given by its header.
        """
        scratch.mkdir()
        paths: dict[str, Path] = {}
        voxel_files = set()
        for entry in self._image_files():
            suffix = filenames.volume_suffix(entry.name) or ""
            if suffix and not volume_files.is_volume(entry):
                continue
            copy_path = scratch / f"{len(paths)}{suffix}"
            if volume_files.voxel_file_names(entry):
                voxels = self._voxel_file(entry)
                volume_files.copy_volume(entry, voxels, copy_path)
                paths[entry.name] = copy_path
                if voxels is not None:
                    voxel_files.add(voxels.name)
            elif entry.path and entry.name.endswith(suffix):
                paths[entry.name] = entry.path
            else:
                entry.copy_to(copy_path)
                paths[entry.name] = copy_path
        return {name: path for name, path in paths.items() if name not in voxel_files}

    def _voxel_file(self, header: FileEntry) -> FileEntry | None:
        """Give a volume's second file, which belongs to the source even if only the header is named."""
        voxels = volume_files.find_voxel_file(self.path, header)
        if voxels is not None:
            limits.check_bytes(voxels.size, limits.MAX_PATIENT_BYTES, self.label)
        return voxels

    def _image_files(self) -> Iterator[FileEntry]:
        """Give the files that may hold a scan or an outline, up to the size allowed for one patient."""
        total_size = 0
        for entry in walk(self.path, self.members):
            if filenames.volume_suffix(entry.name) or filenames.may_be_dicom(entry.name):
                total_size += entry.size
                limits.check_bytes(total_size, limits.MAX_PATIENT_BYTES, self.label)
                yield entry

    def to_state(self) -> State:
        """Give the source as the plain values that a study stores."""
        return {"path": str(self.path), "members": list(self.members)}

    @classmethod
    def from_state(cls, state: State) -> "Source":
        """Rebuild a source from what `to_state` gave."""
        return cls(Path(state["path"]), tuple(state["members"]))


def _hash_of(entry: FileEntry) -> str:
    with entry.open() as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore
