"""This module turns a patient's files into a checked scan and mask.

`load_case` lists what the files hold, picks the series and the structures that the settings name, reads the
series, paints the structures on its grid, and checks the result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, listing
from radnest.imaging.case import VOXEL_COLUMNS, Case
from radnest.imaging.drawing.replacing import drawn_from_nothing, joint_origin, with_drawings
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.candidates import Inventory, Series, Structure
from radnest.imaging.inventory.choosing import choose_series, choose_structures, structures_called
from radnest.imaging.inventory.inspection import open_inventory
from radnest.imaging.inventory.visits import series_to_offer, structures_of_the_visit, structures_to_offer
from radnest.imaging.modality import found_modality
from radnest.imaging.outlines import checks
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.lesions import (
    LesionVoxels,
    OutlinePieces,
    find_again,
    label_of_outline,
    split_into_lesions,
)
from radnest.imaging.outlines.padding import keep_padding_out
from radnest.imaging.volumes.scan import Scan
from radnest.lesion import TOLERATED_VOLUME_RATIO, Lesion, with_piece_number
from radnest.protocol.scans import AS_STORED, ScanSettings
from radnest.region import Box, whole

_MOST_DAMAGED_FILES_FLAGGED = 3

MEASURED_TOGETHER = "measured together"
"""These words end the flag of an outline whose separate pieces count as one tumour."""


@dataclass(frozen=True)
class NamesInFiles:
    """These are the names in a patient's files that a user can choose from."""

    structures: list[str]
    sequences: list[str]
    """The names of the series. A lone file whose name gives no sequence offers none."""
    identified: bool = False
    """Whether the files' headers still name the patient."""


def list_contents(scan: Source, mask: Source) -> NamesInFiles:
    """List the structures and sequences in a patient's files."""
    with open_inventory(scan, mask) as inventory:
        return names_to_offer(inventory)


def names_to_offer(inventory: Inventory) -> NamesInFiles:
    """Give the names in an inventory. What recurs at several visits is named once."""
    return NamesInFiles(structures_to_offer(inventory), series_to_offer(inventory), inventory.identified)


def load_case(
    scan: Source, mask: Source, settings: ScanSettings, allow_flat: bool = False, lesion: Lesion | None = None
) -> Case:
    """Read the chosen series, with the chosen outline as a mask on its grid.

    An outline in separate pieces is flagged. The pieces are measured together, unless the settings ask for
    the largest, or for each: then `lesion` says which of those from `list_lesions` is meant. An outline that
    lies in one slice is refused, unless `allow_flat` is set.
    """
    outlined = _read_outlined_scan(scan, mask, settings)
    if settings.lesions == "each":
        found = find_again(lesion, outlined.lesions, mask.label)
        return _case_of_lesion(outlined, found, allow_flat, _lesion_flag(found, lesion))
    pieces = outlined.pieces
    if pieces.count <= 1:
        return _make_case(outlined, piece=None, allow_flat=allow_flat, flag=None)
    if settings.lesions == "largest":
        flag = f"The outline has {pieces.describe()}; the largest is measured."
        return _make_case(outlined, piece=1, allow_flat=allow_flat, flag=flag)
    flag = f"The outline has {pieces.describe()}, {MEASURED_TOGETHER}."
    return _make_case(outlined, piece=None, allow_flat=allow_flat, flag=flag)


def list_lesions(scan: Source, mask: Source, settings: ScanSettings) -> list[Lesion]:
    """List the outline's lesions: each of several structures, or else each separate piece of the lone one."""
    return list(place_lesions(scan, mask, settings))


def place_lesions(scan: Source, mask: Source, settings: ScanSettings) -> dict[Lesion, str]:
    """Give those lesions, each with where it lies: ``on the left, highest``."""
    return _places(_read_outlined_scan(scan, mask, settings.model_copy(update={"lesions": "each"})))


def lesion_masks(
    scan: Source, mask: Source, settings: ScanSettings
) -> Iterator[tuple[Lesion, str, sitk.Image, sitk.Image]]:
    """Yield each lesion with its place, the scan and its own mask, even if it cannot be measured."""
    outlined = _read_outlined_scan(scan, mask, settings.model_copy(update={"lesions": "each"}))
    places = _places(outlined)
    for found in outlined.lesions:
        own_mask = _mask_image(outlined.scan, *found.pieces.crop(found.piece))
        yield found.lesion, places[found.lesion], outlined.scan.image, own_mask


def load_lesions(scan: Source, mask: Source, settings: ScanSettings, allow_flat: bool = False) -> list[Case]:
    """Give a case for each of several structures, or for each separate piece of one, the largest piece first.

    Stray voxels are left out with a flag, and so are lesions in one slice unless `allow_flat` is set. If that
    leaves nothing, the outline is refused.
    """
    outlined = _read_outlined_scan(scan, mask, settings.model_copy(update={"lesions": "each"}))
    measurable = [found for found in outlined.lesions if found.pieces.lesion_numbers()]
    if not allow_flat:
        measurable = [found for found in measurable if not found.pieces.is_flat(found.piece)]
    if not measurable:
        measurable = outlined.lesions[:1]  # Making a case of it tells the user why it cannot be measured.

    cases = []
    for found in measurable:
        flag = _lesion_flag(found, None)
        if len(measurable) < len(outlined.lesions):
            pieces = outlined.pieces.describe()
            flag = f"The outline has {pieces}; stray voxels and one-slice lesions are left out."
        cases.append(_case_of_lesion(outlined, found, allow_flat, flag))
    return cases


@dataclass(frozen=True)
class _OutlinedScan:
    """This is a scan with its whole outline, before it is decided which pieces of that to measure."""

    scan: Scan
    pieces: OutlinePieces
    structure: str
    """What was outlined, in the file's own words."""
    outline_label: str
    """What messages call the outline."""
    identified: bool
    brain: sitk.Image | None
    rim: sitk.Image | None
    lesions: list[LesionVoxels]
    """It is empty unless the settings ask for each lesion."""
    origin: str
    """How the outline came about, if it was made in radnest."""


def _read_outlined_scan(scan_source: Source, mask_source: Source, settings: ScanSettings) -> _OutlinedScan:
    with open_inventory(scan_source, mask_source) as inventory:
        series, scan = read_chosen_series(inventory, settings, scan_source)

        of_the_visit = structures_of_the_visit(inventory, series)
        structures = choose_tumours(of_the_visit, settings, series, scan, mask_source)
        canvas = Canvas(scan)
        for structure in structures:
            structure.paint(canvas)
        keep_padding_out(canvas.voxels, scan, scan_source.label)
        lesions = []
        if settings.lesions == "each":
            lesions = _paint_lesions(structures, scan, canvas.voxels, mask_source.label)
        checks.check_voxels_have_values(canvas.voxels, scan, series, scan_source.label)

        brain_structures = structures_called(of_the_visit, settings.brain, series)
        brain = _paint_mask(brain_structures, scan, may_reach_outside=True)
        rim_structures = structures_called(of_the_visit, settings.rim, series)
        rim = _paint_mask(rim_structures, scan, may_reach_outside=False)

    structure_name = " + ".join(structure.name for structure in structures)
    outline_label = label_of_outline(structures, mask_source.label)
    pieces = OutlinePieces(canvas.voxels, scan.image.GetSpacing())
    origin = joint_origin(structures)
    outlined = _OutlinedScan(
        scan, pieces, structure_name, outline_label, inventory.identified, brain, rim, lesions, origin
    )
    if lesions and not settings.structure:
        _refuse_lesions_that_touch(outlined, mask_source.label)
    return outlined


def _places(outlined: _OutlinedScan) -> dict[Lesion, str]:
    image = outlined.scan.image
    centre = [(size - 1) / 2 for size in image.GetSize()]
    middle_mm, _, _ = image.TransformContinuousIndexToPhysicalPoint(centre)
    lesions = [found.lesion for found in outlined.lesions]
    return {lesion: lesion.place_among(lesions, middle_mm) for lesion in lesions}


def _paint_lesions(
    structures: Sequence[Structure], scan: Scan, measurable: np.ndarray, label: str
) -> list[LesionVoxels]:
    """Paint each structure on its own, within `measurable`: the whole outline without any padding."""
    outlines = {}
    for structure in structures:
        canvas = Canvas(scan)
        structure.paint(canvas)
        outlines[structure] = OutlinePieces(canvas.voxels & measurable, scan.image.GetSpacing())
    return split_into_lesions(outlines, scan, label)


def _refuse_lesions_that_touch(outlined: _OutlinedScan, label: str) -> None:
    """Labels that touch may be the parts of one tumour, such as its core and its oedema."""
    separate_pieces = {found.structure: found.pieces.count for found in outlined.lesions}
    if outlined.pieces.count < sum(separate_pieces.values()):
        raise InputError(
            f"In {label}, some of the labels {listing(separate_pieces)} touch, so they may be parts of one "
            "tumour. Name the label to measure, or say --structure '*' if each label is a lesion."
        )


def _lesion_flag(found: LesionVoxels, wanted: Lesion | None) -> str | None:
    """Flag a lesion that is not as large as on the first sequence, is in pieces, or has stray voxels."""
    pieces = found.pieces
    if wanted:
        smaller, larger = sorted([wanted.volume_cm3, found.lesion.volume_cm3])
        if larger > TOLERATED_VOLUME_RATIO * smaller:
            return f"{wanted.describe()} is taken to be {found.lesion.describe()} here, by its position."
    if found.piece is None and pieces.count > 1:
        return f"{found.structure} has {pieces.describe()}, {MEASURED_TOGETHER}."
    if found.piece and len(pieces.lesion_numbers()) < pieces.count:
        return f"The outline has {pieces.describe()}; stray voxels are left out."
    return None


def _case_of_lesion(outlined: _OutlinedScan, found: LesionVoxels, allow_flat: bool, flag: str | None) -> Case:
    structure = found.structure
    if found.piece:
        structure = with_piece_number(structure, found.piece)
    own = replace(
        outlined, pieces=found.pieces, structure=structure, outline_label=found.label, origin=found.origin
    )
    return _make_case(own, found.piece, allow_flat, flag)


def choose_outlined_series(
    inventory: Inventory, settings: ScanSettings, source: Source
) -> tuple[Series, list[str]]:
    """Give the series that the settings name, and any flags. Among repeats it is the outlined one."""
    latest = settings.visit == "latest"
    return choose_series(
        inventory.series, settings.spellings, inventory.outlined_uids, source.label, source.treated, latest
    )


def read_chosen_series(inventory: Inventory, settings: ScanSettings, source: Source) -> tuple[Series, Scan]:
    """Read the series that the settings name, and record its voxel sizes and sequence."""
    series, flags = choose_outlined_series(inventory, settings, source)
    if series.read_suv and settings.modality_of("") in ("", "pet"):
        scan = series.read_suv()
    elif series.read_with_padding and settings.modality_of("") == AS_STORED:
        scan = series.read_with_padding()
    else:
        scan = series.read()
    scan.series_uid = series.uid
    scan.found_modality = found_modality(series, scan.image)
    scan.other_series = [other.read for other in inventory.series if other.name != series.name]
    scan.matrix_onto = inventory.matrix_onto
    scan.flags += flags
    for message in inventory.damaged[:_MOST_DAMAGED_FILES_FLAGGED]:
        scan.flags.append(f"{message} It was left out.")
    for column, side_mm in zip(VOXEL_COLUMNS, scan.image.GetSpacing(), strict=True):
        scan.acquisition[column] = round(side_mm, 4)
    if series.name:
        scan.acquisition["sequence"] = series.name

    # The free text in a file's header may name the patient.
    for key in scan.image.GetMetaDataKeys():
        scan.image.EraseMetaData(key)
    return series, scan


def choose_tumours(
    structures: Sequence[Structure], settings: ScanSettings, series: Series, scan: Scan, source: Source
) -> list[Structure]:
    """Give the structures to measure, with the source's drawings in the place of those that they replace.

    A drawing that replaces none counts where the files offer no structure to measure.
    """
    try:
        chosen = _choose_given_tumours(structures, settings, series, scan, source)
    except InputError:
        drawn = drawn_from_nothing(source.drawings, settings.structure)
        if drawn is None:
            raise
        return [drawn]
    return with_drawings(chosen, structures, source.drawings)


def _choose_given_tumours(
    structures: Sequence[Structure], settings: ScanSettings, series: Series, scan: Scan, source: Source
) -> list[Structure]:
    """Choose among the files' structures. If each lesion is wanted, a lone mask's labels need no naming."""
    candidates = _possible_tumours(structures, settings, source)
    wants_each = settings.lesions == "each"
    are_in_one_file = len({candidate.file for candidate in candidates}) == 1
    are_labels = are_in_one_file and not any(candidate.has_name for candidate in candidates)
    if wants_each and are_labels and not settings.structure:
        return candidates
    return choose_structures(
        candidates, settings.structure, series, scan, source.label, joined=not wants_each
    )


def _possible_tumours(
    structures: Sequence[Structure], settings: ScanSettings, source: Source
) -> list[Structure]:
    """Give the structures that the settings do not name as the brain or the rim."""
    brains_and_rims = structures_called(structures, (*settings.brain, *settings.rim))
    if len(brains_and_rims) == len(structures):
        names = listing(structure.name for structure in brains_and_rims)
        raise InputError(
            f"{source.label} holds only {names}, and no outline of the tumour. "
            "Give the folder or ZIP with all of this patient's outlines."
        )
    return [structure for structure in structures if structure not in brains_and_rims]


def _paint_mask(structures: Sequence[Structure], scan: Scan, may_reach_outside: bool) -> sitk.Image | None:
    """Join structures into a mask on the scan's grid. Without any structure there is no mask."""
    if not structures:
        return None
    canvas = Canvas(scan, may_reach_outside)
    for structure in structures:
        structure.paint(canvas)
    return _mask_image(scan, canvas.voxels, whole(canvas.voxels))


def _make_case(outlined: _OutlinedScan, piece: int | None, allow_flat: bool, flag: str | None) -> Case:
    """Make the case of one numbered piece of the outline, or of all pieces if `piece` is None."""
    voxels, box = outlined.pieces.crop(piece)
    scan = outlined.scan
    flags = list(scan.flags)
    if flag:
        flags.append(flag)
    flags += checks.check_extent(voxels, box, scan, outlined.outline_label, allow_flat)
    return Case(
        image=scan.image,
        mask=_mask_image(scan, voxels, box),
        notes=_without_repeats(scan.notes),
        flags=_without_repeats(flags),
        acquisition=dict(scan.acquisition),
        day=scan.day,
        structure=outlined.structure,
        outline_origin=outlined.origin,
        identified=outlined.identified,
        brain=outlined.brain,
        rim=outlined.rim,
        padding=scan.padding,
        found_modality=scan.found_modality,
    )


def _without_repeats(messages: list[str]) -> list[str]:
    return list(dict.fromkeys(messages))


def _mask_image(scan: Scan, voxels: np.ndarray, box: Box) -> sitk.Image:
    """Make a mask on the scan's grid that holds `voxels` within the box, and 0 everywhere else."""
    mask = sitk.Image(scan.image.GetSize(), sitk.sitkUInt8)
    box_xyz = box[::-1]
    mask[box_xyz] = sitk.GetImageFromArray(voxels.astype(np.uint8, copy=False))
    mask.CopyInformation(scan.image)
    return mask
