"""This module lists the files under a path, treating ZIPs at any depth as folders."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging.files import archives, filenames, limits
from radnest.imaging.files.entries import FileEntry, explain_read_errors, paths_leading_to

OnRefusal = Callable[[str, InputError], None]
"""A function that is told the name of an unusable ZIP, and what is wrong with it."""


def walk(root: Path, members: Sequence[str] = (), on_refusal: OnRefusal | None = None) -> Iterator[FileEntry]:
    """Give every file under `root`, or only those at or under the given members of it.

    An unusable ZIP below the root raises an InputError. If there is an `on_refusal`, the error is passed to
    that instead, and the walk goes on.
    """
    if not root.exists():
        raise InputError(f"There is no file or folder {root}. Check the spelling of the path.")
    walker = _Walker(members, on_refusal)
    if root.is_dir():
        yield from walker.walk_folder(root, prefix="")
    elif filenames.is_archive(root.name):
        yield from walker.walk_archive(FileEntry.on_disk(root, root.name), prefix="", depth=1)
    else:
        yield FileEntry.on_disk(root, root.name)


class _Walker:
    """A walker goes straight to its members, so one patient costs the same in a cohort of any size.

    In its methods, `prefix` is the path from the root to the present folder or ZIP, and `depth` counts the
    ZIPs that have been entered.
    """

    def __init__(self, members: Sequence[str], on_refusal: OnRefusal | None) -> None:
        self._members = set(members)
        self._on_refusal = on_refusal

    def walk_folder(self, folder: Path, prefix: str, ancestors: tuple[Path, ...] = ()) -> Iterator[FileEntry]:
        """Give the wanted files of a folder on disk. A link back to one of its ancestors is not followed."""
        real_folder = folder.resolve()
        if real_folder in ancestors:
            return
        with explain_read_errors(folder.name):
            children = self._wanted_children(folder, prefix)
            subfolders = {child for child in children if child.is_dir()}
        for child in children:
            if child in subfolders:
                yield from self.walk_folder(child, f"{prefix}{child.name}/", (*ancestors, real_folder))
            elif child.is_file():
                yield from self._walk_file(FileEntry.on_disk(child, prefix + child.name), depth=0)

    def walk_archive(self, archive: FileEntry, prefix: str, depth: int) -> Iterator[FileEntry]:
        """Give the wanted files of a ZIP."""
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise InputError(
                f"{archive.name} lies in more than {depth - 1} ZIPs. Unpack the outer ones first."
            )
        with explain_read_errors(archive.name):
            for entry in archives.entries_in(archive, prefix, self._wanted_under(prefix)):
                if not filenames.is_clutter(entry.name):
                    yield from self._walk_file(entry, depth)

    def _walk_file(self, entry: FileEntry, depth: int) -> Iterator[FileEntry]:
        """Give the file itself or, if it is a ZIP, the files within it."""
        if not filenames.is_archive(entry.name):
            yield entry
            return
        try:
            yield from self.walk_archive(entry, f"{entry.name}/", depth + 1)
        except InputError as error:
            if self._on_refusal is None:
                raise
            self._on_refusal(entry.name, error)

    def _wanted_children(self, folder: Path, prefix: str) -> list[Path]:
        """Give what to visit in a folder, in order of name. It is listed only if all of it is wanted."""
        wanted = self._wanted_under(prefix)
        if wanted is None:
            children = set(folder.iterdir())
        else:
            children = {folder / path.split("/")[0] for path in wanted}
        return [child for child in sorted(children) if not filenames.is_clutter(child.name)]

    def _wanted_under(self, prefix: str) -> list[str] | None:
        """Give the members' paths from this folder or ZIP onward, or None if all of it is wanted."""
        if not self._members or self._members.intersection(paths_leading_to(prefix)):
            return None
        return [member.removeprefix(prefix) for member in self._members if member.startswith(prefix)]
