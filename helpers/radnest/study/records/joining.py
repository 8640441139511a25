"""This module joins the sheet's rows to the scans, before any long work begins."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from radnest.cohort.counting import A_COPY
from radnest.cohort.loading import Cohort
from radnest.cohort.patients.identity import RowsAndScans, with_lesion
from radnest.cohort.patients.lesion_matching import share_scans
from radnest.cohort.patients.matching import match_ids
from radnest.errors import InputError, counted, listing
from radnest.imaging.files.pairing import ScanOutlinePair
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import Catalogue
from radnest.measuring.sequences import with_sequences_named
from radnest.protocol import Protocol
from radnest.study.parallel import Workers
from radnest.study.records.drawn_outlines import has_a_drawing, with_their_drawings
from radnest.study.records.inputs import Inputs
from radnest.study.records.late_scans import with_treatment_days
from radnest.study.records.lesion_matches import PatientMatch
from radnest.study.records.lesion_rows import LesionRows, give_each_lesion_a_row
from radnest.study.records.patient_files import PatientFiles
from radnest.study.records.same_scans import as_one_patient
from radnest.study.records.scan_files import ScanBatch, ScanRecord, SecondOutline, SecondOutlineBatch
from radnest.study.records.sides import scans_as_last_seen
from radnest.study.store.folder import Folder

NO_ID_MATCHES = "No ID in the sheet matches a scan."
_MOST_IDS_LISTED = 20
_IDS_SHOWN_AS_EXAMPLES = 4


@dataclass(frozen=True)
class JoinedCohort:
    """This is the sheet, with the files that belong to each of its rows."""

    cohort: Cohort
    with_scans: bool = False
    """False if the study has only a table, whose columns are then the features."""
    files: dict[str, PatientFiles] = field(default_factory=dict)
    """By the row's ID. A row that is absent has no scan."""
    only_in_scans: dict[str, PatientFiles] = field(default_factory=dict)
    """The scans that have no row in the sheet."""
    notes: list[str] = field(default_factory=list)
    second_outlines: dict[str, SecondOutline] = field(default_factory=dict)
    """A second reader's outlines, by the row's ID."""
    second_catalogues: dict[str, Catalogue | None] = field(default_factory=dict)
    """What each of those offers, where that is known."""
    former_scans: dict[str, str] = field(default_factory=dict)
    """For each row whose files have moved to another name, their digest. The row is still known by it."""
    lesion_matches: list[PatientMatch] = field(default_factory=list)
    """Which outlined lesion is which row, if each lesion is measured and the sheet names them."""
    sheet_rows: dict[str, str] = field(default_factory=dict)
    """The name in the sheet of each row that was made for a lesion."""
    lesion_question: str = ""
    """What the user must say of the sheet before its rows can be matched to lesions, if anything."""

    @property
    def only_in_sheet(self) -> list[str]:
        """The IDs of the rows that have no scan, in a study of scans. A repeated row needs none."""
        if not self.with_scans:
            return []
        reasons = self.cohort.rows["reason"]
        return [name for name in reasons.index[reasons != A_COPY] if name not in self.files]

    @property
    def identified_count(self) -> int:
        """How many patients' DICOM headers still identify them. The rows of their lesions count once."""
        group_of = self.cohort.rows["group"].to_dict()
        return len({group_of[name] or name for name, own in self.files.items() if own.identified})

    def describe(self) -> list[str]:
        """Say in a few sentences how the rows and the scans pair off."""
        in_the_sheet = {self.sheet_rows.get(name, name) for name in self.cohort.rows.index}
        rows = counted(len(in_the_sheet), "row")
        if not self.with_scans:
            return [f"The table has {rows}. No scans were given, so its columns are the features."]
        if self.lesion_question:
            return [self.lesion_question]
        paired = {self.sheet_rows.get(name, name) for name, own in self.files.items() if not own.problem}
        sentences = [f"The sheet has {rows}; {len(paired)} of them have a scan and an outline."]
        if self.only_in_sheet:
            names = listing(self.cohort.names.in_words(self.only_in_sheet), _MOST_IDS_LISTED)
            sentences.append(f"In the sheet, but without a scan: {names}.")
        copies = self.cohort.rows.index[self.cohort.rows["reason"] == A_COPY]
        if len(copies):
            names = listing(dict.fromkeys(self.cohort.names.as_in_the_sheet(copies)), _MOST_IDS_LISTED)
            sentences.append(f"In the sheet twice, and counted once: {names}.")
        if self.only_in_scans:
            names = listing(self.only_in_scans, _MOST_IDS_LISTED)
            sentences.append(f"With a scan, but not in the sheet: {names}.")
        if min(len(self.only_in_sheet), len(self.only_in_scans)) > len(self.files):
            sentences.append("Most rows and most scans have no partner. Is this the sheet for these scans?")
        if self.second_outlines:
            scans = {self.files[name].digest or name for name in self.second_outlines}
            sentences.append(f"A second reader outlined {len(scans)} of the scans.")
        return sentences + self.notes


def join_rows_to_scans(
    cohort: Cohort, protocol: Protocol, inputs: Inputs, record: ScanRecord, folder: Folder, workers: Workers
) -> JoinedCohort:
    """Find each row's files: by the paths in the row if it gives any, and otherwise by its ID.

    What is learnt about new or changed files is added to `record`.
    """
    ids = cohort.rows.index
    named_pairs = _pairs_named_in_sheet(cohort, inputs, folder)
    if not inputs.scans and not named_pairs:
        if inputs.second_masks:
            raise InputError("A second reader's outlines need the scans that they were drawn on (--scans).")
        return JoinedCohort(cohort)

    ids_to_match = [name for name in ids if name not in named_pairs]
    batches = []
    if ids_to_match:
        for place in inputs.scans:
            record.look_at_batch(place, folder.locate(place), cohort.names.possible_scan_names, workers)
        batches = [record.batches[place] for place in inputs.scans]
    scans, batch_notes = _latest_scans(batches, partial(has_a_drawing, inputs.drawn.values()))

    wants_each_lesion = protocol.scans.lesions == "each"
    scan_of_row, matching, advice = _match_by_id(cohort, scans, ids_to_match, wants_each_lesion, folder)
    files = {name: scans[scan_of_row[name]] for name in ids if name in scan_of_row}
    files.update(record.look_at_named_files(named_pairs, workers))
    files = {name: own.for_settings(protocol.scans) for name, own in files.items()}
    files, notes_on_drawings = with_their_drawings(files, inputs.drawn.values(), folder)
    files = with_treatment_days(files, cohort.likely_treatment_dates)
    if not files:
        raise _no_match_error(ids_to_match, list(scans), advice)

    second = SecondOutlineBatch()
    if inputs.second_masks:
        names = cohort.names.possible_scan_names
        second = record.look_at_second_outlines(
            inputs.second_masks, folder.locate(inputs.second_masks), names
        )
    second_outlines = _second_outline_of_each_row(cohort, scan_of_row, second, list(files))

    former_scans = _former_scans(cohort, batches, [name for name in ids if name not in files])
    digests = [(name, own.digest) for name, own in files.items()]
    cohort, notes_on_copies = as_one_patient(cohort, digests, "the very same scan and outline")
    notes = batch_notes + matching.notes + _describe_vanished_files(files, former_scans) + notes_on_copies
    notes += notes_on_drawings

    unused_scans = set(matching.scans_without_a_row) - set(named_pairs) - set(scan_of_row.values())
    joined = JoinedCohort(
        cohort,
        with_scans=True,
        files=files,
        only_in_scans={name: scans[name] for name in matching.scans_without_a_row if name in unused_scans},
        notes=advice + notes + second.notes,
        second_outlines=second_outlines,
        second_catalogues=record.catalogue_second_outlines(files, second_outlines, workers),
        former_scans=former_scans,
    )
    if not wants_each_lesion:
        return joined
    series_by_patient = [own.sequences for own in files.values() if not own.problem]
    settings = with_sequences_named(protocol, series_by_patient).scans
    outlined = record.look_at_lesions(files, settings.of_sequence(settings.labels[0]), workers)
    return _with_lesion_rows(joined, give_each_lesion_a_row(cohort, files, outlined, folder))


def _match_by_id(
    cohort: Cohort, scans: dict[str, PatientFiles], rows: list[str], wants_each_lesion: bool, folder: Folder
) -> tuple[dict[str, str], RowsAndScans, list[str]]:
    """Give the name of each row's scan, what matching the names found, and any advice on shared scans."""
    kept = _scans_that_stay_with_their_rows(cohort, scans, rows, folder)
    matching = cohort.names.match_scans(
        [name for name in scans if name not in kept.values()], [name for name in rows if name not in kept]
    )
    scan_of_row = kept | matching.scan_of_row
    with_shared_scans = share_scans(cohort.names, scan_of_row, scans, rows)
    if wants_each_lesion:
        scan_of_row = with_shared_scans
    else:
        contested = _scans_that_several_rows_claim(cohort, with_shared_scans) - set(kept.values())
        scan_of_row = {row: scan for row, scan in scan_of_row.items() if scan not in contested}
    return scan_of_row, matching, _advise_on_shared_scans(scan_of_row, with_shared_scans)


def _no_match_error(rows: list[str], scans: list[str], advice: list[str]) -> InputError:
    if advice:
        return InputError(f"{NO_ID_MATCHES} {advice[0]}")
    return InputError(
        f"{NO_ID_MATCHES} The sheet has {listing(rows, _IDS_SHOWN_AS_EXAMPLES)}; "
        f"the scans are called {listing(scans, _IDS_SHOWN_AS_EXAMPLES)}. Is this the sheet for these scans? "
        "If so, choose the column with these IDs, or name each folder by its ID."
    )


def _with_lesion_rows(joined: JoinedCohort, lesions: LesionRows) -> JoinedCohort:
    read_twice = {name: row for name, row in lesions.sheet_rows.items() if row in joined.second_outlines}
    return replace(
        joined,
        cohort=lesions.cohort,
        files=lesions.files,
        notes=joined.notes + lesions.notes,
        second_outlines={name: joined.second_outlines[row] for name, row in read_twice.items()},
        second_catalogues={name: joined.second_catalogues[row] for name, row in read_twice.items()},
        lesion_matches=lesions.matches,
        sheet_rows=lesions.sheet_rows,
        lesion_question=lesions.question,
    )


def _scans_that_several_rows_claim(cohort: Cohort, with_shared_scans: dict[str, str]) -> set[str]:
    """Give each scan that is the only one of a patient with several rows, none of which names a lesion.

    Being first in the sheet does not show that a row's outcome is that of the outlined tumour.
    """
    scans_of_rows: dict[str, list[str]] = defaultdict(list)
    for row, own_id, lesion in zip(cohort.rows.index, cohort.names.ids, cohort.names.lesions, strict=True):
        if row in with_shared_scans and not lesion and cohort.rows.at[row, "reason"] != A_COPY:
            scans_of_rows[own_id].append(with_shared_scans[row])
    return {scans[0] for scans in scans_of_rows.values() if len(scans) > 1 and len(set(scans)) == 1}


def _advise_on_shared_scans(scan_of_row: dict[str, str], with_shared_scans: dict[str, str]) -> list[str]:
    """Say how to keep the rows of lesions whose patient has one scan for them all, which no row has got."""
    used_scans = set(scan_of_row.values())
    lost_rows = [row for row, scan in with_shared_scans.items() if scan not in used_scans]
    if not lost_rows:
        return []
    return [
        "The sheet has several rows for some patients, but the scans are named by patient, which leaves "
        f"{counted(len(lost_rows), 'row')} without a scan. To measure each lesion in its patient's outline, "
        "add --set scans.lesions=each."
    ]


def _latest_scans(
    batches: list[ScanBatch], is_drawn_on: Callable[[PatientFiles], bool]
) -> tuple[dict[str, PatientFiles], list[str]]:
    """Give the files under each name, from the last batch that has a whole pair, and notes on the batches."""
    scans: dict[str, PatientFiles] = {}
    notes = []
    replaced = []
    for batch in batches:
        notes += batch.notes
        for name, files in batch.with_lone_scans(is_drawn_on).items():
            earlier = scans.get(name, PatientFiles())
            if earlier.digest and files.digest and files.digest != earlier.digest:
                replaced.append(name)
            if earlier.part_digests and not files.digest and name in batch.lone_files:
                files = earlier
            if name in batch.lone_files:
                files = files.beside(batch.lone_files[name])
            scans[name] = files
    if replaced:
        names = listing(dict.fromkeys(replaced), _MOST_IDS_LISTED)
        notes.append(f"Several batches hold different files for {names}. The last of those batches counts.")
    return scans, list(dict.fromkeys(notes))


def _former_scans(cohort: Cohort, batches: list[ScanBatch], rows_without_files: list[str]) -> dict[str, str]:
    moved: dict[str, str] = {}
    for batch in batches:
        moved.update(batch.moved)
    name_of_row = cohort.names.match_scans(moved, rows_without_files).scan_of_row
    return {row: moved[name] for row, name in name_of_row.items()}


def _describe_vanished_files(files: dict[str, PatientFiles], former_scans: dict[str, str]) -> list[str]:
    sentences = []
    if former_scans:
        sentences.append(
            f"The files of {listing(former_scans, _MOST_IDS_LISTED)} now lie under another name."
        )
    gone = [name for name, own in files.items() if own.are_gone and not own.is_half_replaced]
    if gone:
        sentences.append(
            f"The files of {listing(gone, _MOST_IDS_LISTED)} are no longer there, so the study uses the "
            "images that it prepared from them. If they were the wrong ones, replace them or leave the "
            "patient out."
        )
    return sentences


def _scans_that_stay_with_their_rows(
    cohort: Cohort, scans: dict[str, PatientFiles], rows: list[str], folder: Folder
) -> dict[str, str]:
    """Give the row that had a scan before, if the scan is named after a patient who now has several rows.

    Its name no longer says which lesion it shows, but the study remembers that. A lesion for which there is
    a scan with its own number takes that one.
    """
    own_ids = dict(zip(cohort.rows.index, cohort.names.ids, strict=True))
    rows_with_id = Counter(cohort.names.ids)
    with_several = [own_id for own_id, count in rows_with_id.items() if count > 1]
    scan_of_patient = match_ids(with_several, scans).pairs
    if not scan_of_patient:
        return {}
    last_seen = scans_as_last_seen(folder, cohort)
    numbered = {}
    for row, own_id, lesion in zip(cohort.rows.index, cohort.names.ids, cohort.names.lesions, strict=True):
        if lesion:
            numbered[row] = with_lesion(own_id, lesion)
    with_own_scan = match_ids(numbered.values(), scans).pairs
    kept: dict[str, str] = {}
    for row in rows:
        if numbered.get(row) in with_own_scan:
            continue
        scan = scan_of_patient.get(own_ids[row])
        if scan and scans[scan].digest == last_seen.get(row) and scan not in kept.values():
            kept[row] = scan
    return kept


def _second_outline_of_each_row(
    cohort: Cohort, scan_of_row: dict[str, str], second: SecondOutlineBatch, rows: list[str]
) -> dict[str, SecondOutline]:
    """Give each row the second outline that is named as its scan is, or else as a scan of it could be."""
    as_the_scan = match_ids(scan_of_row.values(), second.patients)
    name_of_row = {
        row: as_the_scan.pairs[scan] for row, scan in scan_of_row.items() if scan in as_the_scan.pairs
    }
    waiting = [row for row in cohort.rows.index if row not in name_of_row]
    name_of_row |= cohort.names.match_scans(as_the_scan.only_in_scans, waiting).scan_of_row
    return {row: second.patients[name_of_row[row]] for row in rows if row in name_of_row}


def _pairs_named_in_sheet(cohort: Cohort, inputs: Inputs, folder: Folder) -> dict[str, ScanOutlinePair]:
    """Give the scan and the outline of each row that has both paths.

    A path may start from a batch of scans, the latest first, or from the sheet's own folder.
    """
    starts = [folder.locate(place) for place in reversed(inputs.scans)]
    for sheet in filter(None, [inputs.table, *inputs.further_tables]):
        starts.append(folder.locate(sheet.place).parent)

    pairs = {}
    for name, scan, mask in cohort.rows[["scan", "mask"]].fillna("").itertuples():
        if scan and mask:
            pairs[name] = ScanOutlinePair(name, _find_source(scan, starts), _find_source(mask, starts))
    return pairs


def _find_source(cell: str, starts: list[Path]) -> Source:
    """Follow a path from the first start at which it exists. If there is none, follow it from the first."""
    path = Path(cell.replace("\\", "/")).expanduser()
    for start in starts:
        source = Source.at(start / path)
        if source.exists():
            return source
    return Source.at(starts[0] / path)
