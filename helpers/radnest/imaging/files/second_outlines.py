"""Finding each patient's outline in a folder or ZIP that holds no scans, such as a second reader's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from radnest.errors import InputError, counted, listing
from radnest.imaging.files import filenames
from radnest.imaging.files.layouts import File
from radnest.imaging.files.sources import Source
from radnest.imaging.files.survey import survey


def find_outlines(
    folder_or_zip: Path, id_of: Callable[[str], str | None]
) -> tuple[dict[str, Source], list[str]]:
    """The outlines by ID, and notes. `id_of` gives the ID that a name stands for, if any."""
    root = Source.at(folder_or_zip)
    seen = survey(root)
    files: dict[str, list[File]] = defaultdict(list)
    for file in seen.files:
        files[next(filter(None, map(id_of, _names(file))), "")].append(file)
    strays = [file.name for file in _outlines(files.pop("", []))]
    found = {
        name: Source(root.path, tuple(sorted(file.name for file in outlines)))
        for name, own in files.items()
        if (outlines := _outlines(own))
    }
    if not found:
        held = f"It holds {listing(strays, 3)}." if strays else "It holds no outlines."
        raise InputError(
            f"No outline in {root.label} belongs to a patient of the sheet. {held} "
            "Name each file, or its folder, by the patient's ID."
        )
    unmatched = f"{counted(len(strays), 'outline')} in {root.label} fit no patient: {listing(strays, 4)}."
    return found, [unmatched] * bool(strays) + list(seen.refused.values())


def _names(file: File) -> Iterator[str]:
    """Who a file may belong to, the likeliest first. P7_reader2 may be P7's, but P7_2 is another case."""
    stems = [filenames.stem(part) for part in file.name.split("/")]
    yield from stems
    for stem in stems:
        cuts = [match.start() for match in re.finditer(r"[ _.-]+(?=[^\d _.-])", stem)]
        yield from (stem[:cut] for cut in reversed(cuts))
        yield filenames.owner(stem)
    yield file.patient


def _outlines(files: Iterable[File]) -> list[File]:
    """Where no name marks an outline, any volume may be one."""
    files = list(files)
    if any(file.role == "mask" for file in files):
        return [file for file in files if file.role != "scan"]
    return [file for file in files if not file.is_dicom]
