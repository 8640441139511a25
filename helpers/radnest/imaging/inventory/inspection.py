"""This module lists the series and structures in one patient's files, or explains why there are none.

`Files` maps each file's name, which messages show, to the path on disk from which it is read.
"""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging.files import filenames
from radnest.imaging.files.sources import Source
from radnest.imaging.files.survey import starts_like_dicom
from radnest.imaging.files.walking import walk
from radnest.imaging.inventory.candidates import Inventory
from radnest.imaging.inventory.choosing import prefix_repeated_names
from radnest.imaging.outlines import label_maps
from radnest.imaging.volumes.reading import list_volume_series

Files = Mapping[str, Path]

_FORMATS = {
    "scan": "a DICOM series, or a NIfTI, NRRD or MHA file",
    "outline": "an RTSTRUCT, a DICOM SEG, or a NIfTI, NRRD or MHA mask",
}


@contextmanager
def open_inventory(scan: Source, mask: Source) -> Iterator[Inventory]:
    """List the series in `scan` and the structures in `mask`, which may be one and the same source.

    Zipped files are unpacked into a temporary folder, so they can be read only until the block ends.
    """
    with tempfile.TemporaryDirectory(prefix="radnest-") as scratch:
        scan_files = scan.unpack(Path(scratch, "scan"))
        mask_files = scan_files
        if mask != scan:
            mask_files = mask.unpack(Path(scratch, "mask"))
        yield _take_inventory(scan, mask, scan_files, mask_files)


def _take_inventory(scan: Source, mask: Source, scan_files: Files, mask_files: Files) -> Inventory:
    scan_dicom, mask_dicom = _list_dicom(scan_files, mask_files)

    # A volume's name tells its role. Where no name suits, the user's word that this is the scan counts.
    scan_volumes, _ = _split_volumes_by_name(scan_files)
    if not scan_volumes and not scan_dicom.series:
        scan_volumes = _volumes_among(scan_files)

    # Every volume given as the outline is taken for one, unless scans may lie among them.
    mask_volumes = _volumes_among(mask_files)
    sources_overlap = bool(set(scan_volumes.values()) & set(mask_volumes.values()))
    if mask == scan or sources_overlap or mask_dicom.series:
        _, named_as_masks = _split_volumes_by_name(mask_files)
        if named_as_masks or mask_dicom.structures or mask == scan:
            mask_volumes = named_as_masks
    may_lack_outlines = mask.may_be_empty or bool(mask.drawings)
    if may_lack_outlines and mask == scan:
        mask_volumes = {name: path for name, path in mask_volumes.items() if name not in scan_volumes}

    try:
        structures = mask_dicom.structures + label_maps.list_structures(mask_volumes)
    except label_maps.NotAMaskError:
        if _holds_only_outlines(scan_dicom, scan_volumes):
            raise _swapped_error(scan, mask) from None
        raise
    if not structures and mask_dicom.series and _holds_only_outlines(scan_dicom, scan_volumes):
        raise _swapped_error(scan, mask)

    series = scan_dicom.series + list_volume_series(scan_volumes)
    if not series:
        raise _nothing_found_error("scan", scan, scan_dicom)
    if not structures and not may_lack_outlines:
        raise _nothing_found_error("outline", mask, mask_dicom)
    return Inventory(
        series=series,
        structures=prefix_repeated_names(structures),
        identified=scan_dicom.identified or mask_dicom.identified,
        damaged=scan_dicom.damaged + mask_dicom.damaged,
        matrix_onto=scan_dicom.matrix_onto,
    )


def _list_dicom(scan_files: Files, mask_files: Files) -> tuple[Inventory, Inventory]:
    """List the DICOM content of the scan's files and of the outline's. A registration may lie in either."""
    scan_dicom_files = _dicom_among(scan_files)
    mask_dicom_files = _dicom_among(mask_files)
    if not scan_dicom_files and not mask_dicom_files:
        return Inventory(), Inventory()
    # A patient without DICOM files does without pydicom.
    from radnest.imaging.dicom.export import read_export
    from radnest.imaging.dicom.registration import Registrations

    registrations = Registrations()
    scan_dicom = read_export(scan_dicom_files, registrations)
    if mask_dicom_files == scan_dicom_files:
        return scan_dicom, scan_dicom
    return scan_dicom, read_export(mask_dicom_files, registrations)


def _dicom_among(files: Files) -> Files:
    """Give the DICOM files. One that is named `.dcm` always counts, so that damage to it is reported."""
    dicom_files = {}
    for name, path in files.items():
        with path.open("rb") as stream:
            if filenames.may_be_dicom(name) and (starts_like_dicom(stream) or name.lower().endswith(".dcm")):
                dicom_files[name] = path
    return dicom_files


def _volumes_among(files: Files) -> Files:
    return {name: path for name, path in files.items() if filenames.volume_suffix(name)}


def _split_volumes_by_name(files: Files) -> tuple[Files, Files]:
    """Give the volumes that are named like scans, and those that are named like masks."""
    volumes = _volumes_among(files)
    mask_names = filenames.masks_among(list(volumes))
    scans = {name: path for name, path in volumes.items() if name not in mask_names}
    masks = {name: path for name, path in volumes.items() if name in mask_names}
    return scans, masks


def _holds_only_outlines(dicom: Inventory, volumes: Files) -> bool:
    """Tell whether what was given as the scan is really an outline."""
    if dicom.series or len(volumes) > 1:
        return False
    try:
        return bool(dicom.structures or label_maps.list_structures(volumes))
    except InputError:
        return False


def _swapped_error(scan: Source, mask: Source) -> InputError:
    return InputError(
        f"The scan and the outline are swapped: {scan.label} is an outline and {mask.label} is a scan. "
        "Give the scan first."
    )


def _nothing_found_error(wanted: str, source: Source, dicom: Inventory) -> InputError:
    """Give the likeliest reason why a source holds no "scan" or no "outline"."""
    formats = _FORMATS[wanted]
    if dicom.damaged:
        return InputError(dicom.damaged[0])
    if dicom.series:
        return InputError(f"{source.label} holds a scan but no {wanted}. The {wanted} must be {formats}.")
    if dicom.structures:
        return InputError(f"{source.label} holds outlines but no {wanted}. The {wanted} must be {formats}.")
    if any(filenames.is_picture(entry.name) for entry in walk(source.path, source.members)):
        return InputError(
            f"The {wanted} {source.label} is a picture (such as PNG or JPEG), which has neither the "
            f"scanner's grey values nor voxel sizes. Export {formats}."
        )
    return InputError(f"No {wanted} was found in {source.label}. It must be {formats}.")
