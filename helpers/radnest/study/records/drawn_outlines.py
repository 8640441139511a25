"""This module keeps the outlines that were drawn or edited in the app.

Each is a file in the folder `outlines`, with an entry in study.json. It belongs to the files that it was made
on, which are known by their content. So it follows a patient whose ID changes, and lapses if one of those
files is replaced.
"""

from collections.abc import Collection, Mapping

from pydantic import BaseModel

from radnest.errors import listing
from radnest.imaging.files.drawings import Drawing, Origin, Purpose, checksum_of_drawing
from radnest.study.records.patient_files import PatientFiles
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of


class DrawnOutline(BaseModel, frozen=True):
    """This is the entry for one accepted outline. `Drawing` explains the fields that it shares."""

    digest: str
    file_hashes: str
    """With `digest`, what the patient's files were known by. The hashes are parted by spaces."""
    patient: str
    """What the patient was called at that time."""
    checksum: str
    origin: Origin
    purpose: Purpose
    after_training: bool
    """Whether the study had been trained by then, so that whoever drew may have seen its results."""

    @property
    def key(self) -> str:
        """What the entry is listed under."""
        return key_of(self.digest, self.checksum, repr(self.purpose))

    @property
    def place(self) -> str:
        """Where in the study's folder the file lies."""
        return f"outlines/{self.checksum}.nii.gz"

    def was_made_on(self, files: PatientFiles) -> bool:
        """Tell whether these are its files, even if a series has since been added to them or deleted."""
        whole = files.when_whole or files
        if self.digest in (files.digest, whole.digest):
            return True
        own_hashes = set(self.file_hashes.split())
        return bool(own_hashes) and own_hashes <= set(whole.file_hashes)

    def read(self, folder: Folder) -> Drawing:
        """Give the drawing, from its spare copy if the file is not as it was written."""
        content = folder.read_record(self.place) or b""
        if checksum_of_drawing(content) != self.checksum:
            content = folder.read_spare(self.place) or b""
        return Drawing(content, self.checksum, self.origin, self.purpose)


def keep_drawing(folder: Folder, drawing: Drawing, files: PatientFiles, patient: str) -> DrawnOutline:
    """Write a drawing's file, and give the entry for it."""
    entry = DrawnOutline(
        digest=files.digest,
        file_hashes=" ".join(files.file_hashes),
        patient=patient,
        checksum=drawing.checksum,
        origin=drawing.origin,
        purpose=drawing.purpose,
        after_training=folder.has_run("train"),
    )
    folder.write_record(entry.place, drawing.content)
    return entry


def has_a_drawing(entries: Collection[DrawnOutline], files: PatientFiles) -> bool:
    """Tell whether any of these outlines was made on these files."""
    return any(entry.was_made_on(files) for entry in entries)


def with_their_drawings(
    files: Mapping[str, PatientFiles], entries: Collection[DrawnOutline], folder: Folder
) -> tuple[dict[str, PatientFiles], list[str]]:
    """Give each row's files with the outlines that were made on them, and a note on any that has lapsed."""
    drawn = dict(files)
    in_use = set()
    for name, own in files.items():
        fitting = [entry for entry in entries if entry.was_made_on(own)]
        if fitting:
            drawn[name] = own.model_copy(update={"drawings": tuple(entry.read(folder) for entry in fitting)})
            in_use.update(fitting)

    lapsed = []
    for entry in entries:
        if entry not in in_use and entry.patient in drawn and not drawn[entry.patient].drawings:
            lapsed.append(entry.patient)
    if not lapsed:
        return drawn, []
    return drawn, [
        f"The files of {listing(dict.fromkeys(lapsed))} have changed since an outline was drawn or edited on "
        "them. The new files count, and that outline does not."
    ]
