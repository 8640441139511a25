"""What one patient's files hold."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging.candidates import Inventory
from radnest.imaging.choosing import told_apart
from radnest.imaging.files import filenames
from radnest.imaging.files.sources import Source
from radnest.imaging.files.walking import starts_like_dicom, walk
from radnest.imaging.outlines import label_maps
from radnest.imaging.volumes import reading as volumes

_SCAN_FORMATS = "a DICOM series, or a NIfTI, NRRD or MHA file"
_MASK_FORMATS = "an RTSTRUCT, a DICOM SEG, or a NIfTI, NRRD or MHA mask"


@contextmanager
def inventory(scan: Source, mask: Source) -> Iterator[Inventory]:
    """Zipped files are unpacked into a temporary folder, and can be read until the block ends."""
    with tempfile.TemporaryDirectory(prefix="radnest-") as scratch:
        scan_files = scan.unpack(Path(scratch, "scan"))
        mask_files = scan_files if mask == scan else mask.unpack(Path(scratch, "mask"))
        in_scan, in_mask = _dicom_in(scan_files, mask_files)
        scans = _volumes(scan_files, as_masks=False, strictly=bool(in_scan.series))
        masks = {name: path for name, path in mask_files.items() if filenames.volume_suffix(name)}
        if in_mask.series or mask == scan or set(scans.values()) & set(masks.values()):
            masks = _volumes(masks, as_masks=True, strictly=bool(in_mask.structures) or mask == scan)
        try:
            structures = in_mask.structures + label_maps.structures_in(masks)
        except label_maps.NotAMaskError:
            if _holds_only_outlines(in_scan, scans):
                raise _swapped(scan, mask) from None
            raise
        if not structures and in_mask.series and _holds_only_outlines(in_scan, scans):
            raise _swapped(scan, mask)
        series = in_scan.series + volumes.series_in(scans)
        if not series:
            raise _nothing_in(scan, in_scan, "scan", _SCAN_FORMATS)
        if not structures:
            raise _nothing_in(mask, in_mask, "outline", _MASK_FORMATS)
        identified = in_scan.identified or in_mask.identified
        yield Inventory(series, told_apart(structures), identified, in_scan.damaged + in_mask.damaged)


def _dicom_in(scan_files: Mapping[str, Path], mask_files: Mapping[str, Path]) -> tuple[Inventory, Inventory]:
    scans, masks = _dicom_files(scan_files), _dicom_files(mask_files)
    if not scans and not masks:
        return Inventory(), Inventory()
    from radnest.imaging.dicom.export import read_export
    from radnest.imaging.dicom.registration import Registrations

    registrations = Registrations()
    in_scan = read_export(scans, registrations)
    return in_scan, in_scan if masks == scans else read_export(masks, registrations)


def _dicom_files(files: Mapping[str, Path]) -> dict[str, Path]:
    found = {}
    for name, path in files.items():
        with path.open("rb") as stream:
            if filenames.may_be_dicom(name) and (starts_like_dicom(stream) or name.lower().endswith(".dcm")):
                found[name] = path
    return found


def _volumes(files: Mapping[str, Path], as_masks: bool, strictly: bool) -> dict[str, Path]:
    """The volume files whose names suit the role; if there are none, all of them, unless `strictly`."""
    found = {name: path for name, path in files.items() if filenames.volume_suffix(name)}
    masks = filenames.masks_among(list(found))
    suited = {name: path for name, path in found.items() if (name in masks) == as_masks}
    return suited if suited or strictly else found


def _holds_only_outlines(dicom: Inventory, files: Mapping[str, Path]) -> bool:
    try:
        return (
            not dicom.series and len(files) < 2 and bool(dicom.structures or label_maps.structures_in(files))
        )
    except InputError:
        return False


def _swapped(scan: Source, mask: Source) -> InputError:
    return InputError(
        f"The scan and the outline are swapped: {scan.label} is an outline and {mask.label} is a scan. "
        "Give the scan first."
    )


def _nothing_in(source: Source, dicom: Inventory, what: str, formats: str) -> InputError:
    if dicom.damaged:
        return InputError(dicom.damaged[0])
    if dicom.series or dicom.structures:
        held = "a scan" if dicom.series else "outlines"
        return InputError(f"{source.label} holds {held} but no {what}. The {what} must be {formats}.")
    if any(filenames.is_picture(entry.name) for entry in walk(source.path, source.members)):
        return InputError(
            f"The {what} {source.label} is a picture (such as PNG or JPEG), which has neither the scanner's "
            f"grey values nor voxel sizes. Export {formats}."
        )
    return InputError(f"No {what} was found in {source.label}. It must be {formats}.")
