"""This module describes one patient's files: where they lie, what they hold, and what they are known by.

Files are known by their *digest*, which is a hash of their content.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Self

from pydantic import BaseModel, Field

from radnest.imaging.files.drawings import Drawing
from radnest.imaging.files.pairing import PairingResult, ScanOutlinePair
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import Catalogue, choose_from, names_in_catalogue, take_catalogue
from radnest.imaging.loading import NamesInFiles
from radnest.lesion import Lesion
from radnest.packing import State
from radnest.protocol.scans import ScanSettings
from radnest.study.parallel import Crashed, Workers, guarded
from radnest.study.store.keys import key_of

LOOKING = "Looking at the files"
_FILE_HASH_LENGTH = 8


class PatientFiles(BaseModel, frozen=True):
    """These are one patient's scan and outline, or the reason why there is no such pair."""

    scan: State = {}
    mask: State = {}
    digest: str = ""
    part_digests: list[str] = []
    """The digests of the scan alone and of the outline alone, if they are known."""
    structures: list[str] = []
    """The names of all structures in the files."""
    sequences: list[str] = []
    """The names of all series in the files."""
    catalogue: Catalogue | None = None
    """All that is needed to work out what a choice comes to, if that is known."""
    identified: bool = False
    """Whether the files' headers still name the patient."""
    problem: str = ""
    may_pass: bool = False
    """Whether the problem was no fault of the files, so that the next run looks at them again."""
    are_gone: bool = False
    """Whether the scan or the outline has vanished from a folder that is still there."""
    is_half_replaced: bool = False
    """Whether a new scan or a new outline has come without the other, so that neither pair will do."""
    file_hashes: list[str] = []
    """A short hash of each file, by which deleting some is told from replacing them."""
    when_whole: "PatientFiles | None" = None
    """The pair as it was before some of its series were deleted, if nothing else has changed since."""
    has_lost_series: bool = False
    """Whether a series that is to be measured was deleted, although others are still there."""
    lesion: Lesion | None = None
    """The one lesion in these files that a row is about, if each has a row."""
    treated: date | None = None
    """The day of the row's treatment, if the files hold several visits and their dates can be believed."""
    is_lone_scan: bool = False
    """Whether this is a scan without a usable outline. Its files then stand in `mask` too."""
    lone_scan: "PatientFiles | None" = Field(None, exclude=True)
    """Where there is no usable pair, the scan on which an outline could be drawn."""
    drawings: tuple[Drawing, ...] = Field((), exclude=True)
    """The outlines that were made in the app on these files."""

    @property
    def row_digest(self) -> str:
        """What a row is known by: the files' digest, and its own lesion if they hold several."""
        if self.lesion is None or self.lesion.is_alone:
            return self.digest
        return key_of(self.digest, self.lesion.model_dump_json())

    @property
    def sources(self) -> tuple[Source, Source]:
        """Where the scan and the outline lie."""
        scan = replace(Source.from_state(self.scan), treated=self.treated)
        mask = replace(Source.from_state(self.mask), drawings=self.drawings, may_be_empty=self.is_lone_scan)
        return scan, mask

    @property
    def names_to_offer(self) -> NamesInFiles:
        """The structures and series among which the user chooses. What recurs at each visit is named once."""
        if self.catalogue and any(": " in name or " #" in name for name in self.structures + self.sequences):
            return names_in_catalogue(self.catalogue)
        return NamesInFiles(self.structures, self.sequences, self.identified)

    @property
    def labels(self) -> tuple[str, str]:
        """What tables call the scan and the outline."""
        if not self.scan:
            return "", ""
        scan, mask = self.sources
        if self.is_lone_scan:
            return scan.label, "drawn in radnest"
        return scan.label, mask.label

    def are_there(self) -> bool:
        """Tell whether both the scan and the outline can still be read."""
        return not self.has_lost_series and all(source.exists() for source in self.sources)

    def after(self, earlier: "PatientFiles") -> Self:
        """Give this pair, remembering the earlier one if this is what is left of it."""
        whole = earlier.when_whole or earlier
        has_fewer_series = len(self.sequences) < len(whole.sequences)
        if self.digest and has_fewer_series and set(self.file_hashes) < set(whole.file_hashes):
            return self.model_copy(update={"when_whole": whole})
        return self

    def for_settings(self, settings: ScanSettings) -> "PatientFiles":
        """Give the pair as it was when whole, if the settings choose a series that has been deleted."""
        whole = self.when_whole
        if whole is None or whole.catalogue is None:
            return self
        needs_the_whole = settings.wants_all
        for label in settings.labels:
            names = choose_from(whole.catalogue, settings.of_sequence(label), *whole.sources).names
            if names and any(name not in self.sequences for name, _ in names["sequence"]):
                needs_the_whole = True
        if needs_the_whole:
            return whole.model_copy(update={"are_gone": True, "has_lost_series": True})
        return self

    def beside(self, lone_digest: str) -> Self:
        """Give the pair as it stands beside a scan or outline with this digest, or "" if there is none."""
        is_new = bool(lone_digest and self.part_digests) and lone_digest not in self.part_digests
        return self.model_copy(update={"is_half_replaced": is_new})


def inspect_pairs(pairs: Mapping[str, ScanOutlinePair], workers: Workers) -> dict[str, PatientFiles]:
    """Hash each pair's files and list what they hold. The patients stay in the order given."""
    results = dict(workers.run(LOOKING, pairs, lambda name: partial(guarded, _inspect_pair, pairs[name])))
    inspected = {}
    for name, pair in pairs.items():
        result = results[name]
        if isinstance(result, Crashed):
            facts = {"problem": result.reason, "may_pass": True}
        elif "refusal" in result:
            facts = {"problem": result["refusal"]}
        else:
            facts = result
        inspected[name] = PatientFiles(scan=pair.scan.to_state(), mask=pair.mask.to_state(), **facts)
    return inspected


def _inspect_pair(pair: ScanOutlinePair) -> State:
    scan_digest, scan_hashes = pair.scan.digest_and_file_hashes()
    mask_digest, mask_hashes = scan_digest, scan_hashes
    if pair.mask != pair.scan:
        mask_digest, mask_hashes = pair.mask.digest_and_file_hashes()
    part_digests = [scan_digest, mask_digest]
    digest = key_of(*part_digests)
    catalogue = take_catalogue(pair.scan, pair.mask, salt=digest)
    return {
        "digest": digest,
        "part_digests": part_digests,
        "file_hashes": sorted({own[:_FILE_HASH_LENGTH] for own in scan_hashes + mask_hashes}),
        "structures": [structure.name for structure in catalogue.structures],
        "sequences": [series.name for series in catalogue.series if series.name],
        "catalogue": catalogue,
        "identified": catalogue.identified,
    }


def inspect_lone_scans(
    found: PairingResult,
    inspected: Mapping[str, PatientFiles],
    earlier: Mapping[str, PatientFiles],
    workers: Workers,
) -> dict[str, PatientFiles]:
    """Give each readable scan whose outline is absent or refused, and the earlier ones that are now gone."""
    sources = dict(found.without_outline)
    for pair in found.pairs:
        if inspected[pair.id].problem:
            sources[pair.id] = pair.scan
    pairs = {}
    for name, scan in sources.items():
        pairs[name] = ScanOutlinePair(name, scan, replace(scan, may_be_empty=True))
    present = {}
    for name, files in inspect_pairs(pairs, workers).items():
        if files.digest:
            present[name] = files.model_copy(update={"is_lone_scan": True}).after(
                earlier.get(name, PatientFiles())
            )

    digests = {files.digest for files in present.values()}
    gone = {}
    for name, files in earlier.items():
        if files.digest not in digests and not files.are_there():
            gone[name] = files.model_copy(update={"are_gone": True})
    return gone | present
