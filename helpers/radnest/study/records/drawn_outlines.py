"""This module keeps the outlines that were drawn or edited in the app.

Each is a file in the folder `outlines`, with an entry in study.json. It belongs to the files that it was made
on, which are known by their content. So it follows a patient whose ID changes, and lapses if their files do.
"""

from collections import defaultdict
from collections.abc import Mapping

from pydantic import BaseModel

from radnest.errors import listing
from radnest.imaging.files.drawings import Drawing, Origin, checksum_of_drawing
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of


class DrawnOutline(BaseModel, frozen=True):
    """This is the entry for one accepted outline. `Drawing` explains the fields that it shares."""

    files: str
    """The digest of the patient's files."""
    patient: str
    """What the patient was called at that time."""
    checksum: str
    origin: Origin
    replaces: tuple[str, ...]
    frame_of_reference: str
    after_training: bool
    """Whether the study had been trained by then, so that whoever drew may have seen its results."""

    @property
    def key(self) -> str:
        """What the entry is listed under. A later outline of the same structures takes its place."""
        return key_of(self.files, sorted(self.replaces))

    @property
    def place(self) -> str:
        """Where in the study's folder the file lies."""
        return f"outlines/{self.checksum}.nii.gz"

    def read(self, folder: Folder) -> Drawing:
        """Give the drawing, from its spare copy if the file is not as it was written."""
        content = b""
        for read in (folder.read_record, folder.read_spare):
            content = read(self.place) or b""
            if checksum_of_drawing(content) == self.checksum:
                break
            content = b""
        return Drawing(content, self.checksum, self.origin, self.replaces, self.frame_of_reference)


def keep_drawing(folder: Folder, drawing: Drawing, files: str, patient: str) -> DrawnOutline:
    """Write a drawing's file, and give the entry for it. `files` is the digest of the patient's files."""
    entry = DrawnOutline(
        files=files,
        patient=patient,
        checksum=drawing.checksum,
        origin=drawing.origin,
        replaces=drawing.replaces,
        frame_of_reference=drawing.frame_of_reference,
        after_training=folder.has_run("train"),
    )
    folder.write_record(entry.place, drawing.content)
    return entry


def drawings_by_files(entries: Mapping[str, DrawnOutline], folder: Folder) -> dict[str, tuple[Drawing, ...]]:
    """Give the drawings for each patient's files, by the digest of those."""
    drawings: dict[str, tuple[Drawing, ...]] = defaultdict(tuple)
    for entry in entries.values():
        drawings[entry.files] += (entry.read(folder),)
    return dict(drawings)


def describe_lapsed_drawings(entries: Mapping[str, DrawnOutline], digests: Mapping[str, str]) -> list[str]:
    """Name the patients whose drawing was made on other files than they have now, which `digests` gives."""
    drawn_on = {entry.files for entry in entries.values()}
    lapsed = []
    for entry in entries.values():
        if entry.files not in digests.values() and digests.get(entry.patient, entry.files) not in drawn_on:
            lapsed.append(entry.patient)
    if not lapsed:
        return []
    return [
        f"The files of {listing(dict.fromkeys(lapsed))} have changed since an outline was drawn or edited on "
        "them. The new files count, and that outline does not."
    ]
