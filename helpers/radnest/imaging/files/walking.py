"""The files under a path, with ZIPs at any depth treated as folders."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from radnest.errors import InputError
from radnest.imaging import limits
from radnest.imaging.files import filenames
from radnest.imaging.files.archives import entries_in
from radnest.imaging.files.entries import Entry, leading_to, reading


class _Walk:
    """It goes straight to its members, so one patient costs the same in a cohort of any size."""

    def __init__(self, members: Sequence[str], on_refusal: Callable[[str, InputError], None] | None) -> None:
        self.members = set(members)
        self.on_refusal = on_refusal

    def wanted_in(self, prefix: str) -> list[str] | None:
        """Paths from this folder or ZIP onward, or None if all of it is wanted."""
        if not self.members or self.members.intersection(leading_to(prefix)):
            return None
        return [member.removeprefix(prefix) for member in self.members if member.startswith(prefix)]

    def folder(self, folder: Path, prefix: str, above: tuple[Path, ...] = ()) -> Iterator[Entry]:
        if (real := folder.resolve()) in above:
            return
        wanted = self.wanted_in(prefix)
        with reading(folder.name):
            found = folder.iterdir() if wanted is None else {folder / name.split("/")[0] for name in wanted}
            paths = [path for path in sorted(found) if not filenames.is_clutter(path.name)]
            folders = {path for path in paths if path.is_dir()}
        for path in paths:
            if path in folders:
                yield from self.folder(path, f"{prefix}{path.name}/", (*above, real))
            elif path.is_file():
                yield from self.file(Entry.on_disk(path, prefix + path.name), depth=0)

    def file(self, entry: Entry, depth: int) -> Iterator[Entry]:
        if not filenames.is_archive(entry.name):
            yield entry
            return
        try:
            yield from self.archive(entry, f"{entry.name}/", depth + 1)
        except InputError as error:
            if self.on_refusal is None:
                raise
            self.on_refusal(entry.name, error)

    def archive(self, entry: Entry, prefix: str, depth: int) -> Iterator[Entry]:
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"{entry.name} lies in more than {depth - 1} ZIPs. Unpack the outer ones first.")
        with reading(entry.name):
            for inner in entries_in(entry, prefix, self.wanted_in(prefix)):
                if not filenames.is_clutter(inner.name):
                    yield from self.file(inner, depth)


def walk(
    root: Path, members: Sequence[str] = (), on_refusal: Callable[[str, InputError], None] | None = None
) -> Iterator[Entry]:
    """Every file under `root`, or under the given members of it.

    An unusable ZIP below the root is passed to `on_refusal` if there is one, and the walk goes on.
    """
    if not root.exists():
        raise InputError(f"There is no file or folder {root}. Check the spelling of the path.")
    walker = _Walk(members, on_refusal)
    if root.is_dir():
        yield from walker.folder(root, "")
    elif filenames.is_archive(root.name):
        yield from walker.archive(Entry.on_disk(root, root.name), "", depth=1)
    else:
        yield Entry.on_disk(root, root.name)


def starts_like_dicom(stream: IO[bytes]) -> bool:
    """By the standard's marker or, as older planning systems leave that out, by the first tag."""
    start = stream.read(132)
    stream.seek(0)
    return start[128:] == b"DICM" or start[:2] in (b"\x02\0", b"\x08\0")
