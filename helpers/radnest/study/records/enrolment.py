"""Joining the sheet's rows to the scans, before any long work."""

from dataclasses import dataclass, field
from pathlib import Path

from radnest.cohort.loading import Cohort
from radnest.cohort.matching import match_ids
from radnest.errors import InputError, counted, listing
from radnest.imaging.files.pairing import Pair
from radnest.imaging.files.sources import Source
from radnest.study.parallel import Workers
from radnest.study.records.inputs import Inputs
from radnest.study.records.scan_files import Files, Outline, OutlineBatch, Roster
from radnest.study.store.folder import Folder


@dataclass(frozen=True)
class Enrolment:
    cohort: Cohort
    with_scans: bool = False
    files: dict[str, Files] = field(default_factory=dict)
    """By the sheet's row ID. A row that is absent has no scan."""
    strays: dict[str, Files] = field(default_factory=dict)
    """Scans without a row in the sheet."""
    notes: list[str] = field(default_factory=list)
    second: dict[str, Outline] = field(default_factory=dict)
    """A second reader's outlines, by the sheet's row ID."""

    @property
    def only_in_sheet(self) -> list[str]:
        return [name for name in self.cohort.rows.index if self.with_scans and name not in self.files]

    def describe(self) -> list[str]:
        rows = counted(len(self.cohort.rows), "row")
        if not self.with_scans:
            return [f"The table has {rows}. No scans were given, so its columns are the features."]
        paired = sum(not files.problem for files in self.files.values())
        sentences = [f"The sheet has {rows}; {paired} of them have a scan and an outline."]
        if self.only_in_sheet:
            sentences.append(f"In the sheet, but without a scan: {listing(self.only_in_sheet, 20)}.")
        if self.strays:
            sentences.append(f"With a scan, but not in the sheet: {listing(self.strays, 20)}.")
        if self.second:
            sentences.append(f"A second reader outlined {len(self.second)} of the scans.")
        return sentences + self.notes


def enrol(cohort: Cohort, inputs: Inputs, roster: Roster, folder: Folder, workers: Workers) -> Enrolment:
    named = _named_in_sheet(cohort, inputs, folder)
    if not inputs.scans and not named:
        if inputs.second_masks:
            raise InputError("A second reader's outlines need the scans that they were drawn on (--scans).")
        return Enrolment(cohort)
    others = [name for name in cohort.rows.index if name not in named]
    found: dict[str, Files] = {}
    notes: list[str] = []
    for place in inputs.scans if others else ():
        batch = roster.batch(place, folder.locate(place), cohort.rows.index, workers)
        found |= batch.patients
        notes += batch.notes
    matching = match_ids(others, list(found))
    files = {row: found[scan] for row, scan in matching.pairs.items()} | roster.named(named, workers)
    if not files:
        raise InputError(
            f"No ID in the sheet matches a scan. The sheet has {listing(others, 4)}; the scans are called "
            f"{listing(found, 4)}. Choose the column with these IDs, or name each folder by its ID."
        )
    strays = {name: found[name] for name in matching.only_in_scans if name not in named}
    place = inputs.second_masks
    second = roster.outlines(place, folder.locate(place), cohort.rows.index) if place else OutlineBatch()
    outlined = {name: outline for name, outline in second.patients.items() if name in files}
    return Enrolment(
        cohort, True, files, strays, [*dict.fromkeys(notes), *matching.notes, *second.notes], outlined
    )


def _named_in_sheet(cohort: Cohort, inputs: Inputs, folder: Folder) -> dict[str, Pair]:
    """A path in the sheet may start from the scans' folder or ZIP, or from the sheet's own folder."""
    starts = [folder.locate(place) for place in reversed(inputs.scans)]
    starts += [folder.locate(inputs.table.place).parent] if inputs.table else []

    def source(cell: str) -> Source:
        path = Path(cell.replace("\\", "/")).expanduser()
        candidates = [Source.at(start / path) for start in starts]
        return next((candidate for candidate in candidates if candidate.exists()), candidates[0])

    paths = cohort.rows[["scan", "mask"]].fillna("").itertuples()
    return {name: Pair(name, source(scan), source(mask)) for name, scan, mask in paths if scan and mask}
