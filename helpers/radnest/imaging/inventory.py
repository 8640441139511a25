"""What one patient's files hold."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging import filenames, label_maps, volumes
from radnest.imaging.candidates import Series, Structure
from radnest.imaging.choosing import told_apart
from radnest.imaging.sources import Source
from radnest.imaging.walking import walk

_SWAPPED = "The scan and the outline are swapped: {} is an outline and {} is a scan. Give the scan first."


@dataclass(frozen=True)
class Inventory:
    series: list[Series]
    structures: list[Structure]
    identified: bool = False


@contextmanager
def inventory(scan: Source, mask: Source) -> Iterator[Inventory]:
    """Zipped files are unpacked into a temporary folder, and can be read until the block ends."""
    with tempfile.TemporaryDirectory(prefix="radnest-") as scratch:
        scan_files = scan.unpack(Path(scratch, "scan"))
        mask_files = scan_files if mask == scan else mask.unpack(Path(scratch, "mask"))
        scans, masks = _volumes(scan_files, as_masks=False), _volumes(mask_files, as_masks=True)
        try:
            found = Inventory(volumes.series_in(scans), label_maps.structures_in(masks))
        except label_maps.NotAMaskError:
            if _is_mask(scans):
                raise InputError(_SWAPPED.format(scan.label, mask.label)) from None
            raise
        if not found.series:
            raise _nothing_in(scan, "scan", "a DICOM series, or a NIfTI, NRRD or MHA file")
        if not found.structures:
            raise _nothing_in(mask, "outline", "an RTSTRUCT, a DICOM SEG, or a NIfTI, NRRD or MHA mask")
        yield Inventory(found.series, told_apart(found.structures), found.identified)


def _volumes(files: Mapping[str, Path], as_masks: bool) -> dict[str, Path]:
    """The volume files. Where scans and masks lie together, their names tell them apart."""
    found = {name: path for name, path in files.items() if filenames.volume_suffix(name)}
    masks = filenames.masks_among(list(found))
    return {name: path for name, path in found.items() if (name in masks) == as_masks} or found


def _is_mask(files: Mapping[str, Path]) -> bool:
    try:
        return len(files) == 1 and bool(label_maps.structures_in(files))
    except InputError:
        return False


def _nothing_in(source: Source, what: str, formats: str) -> InputError:
    if any(filenames.is_picture(entry.name) for entry in walk(source.path, source.members)):
        return InputError(
            f"The {what} {source.label} is a picture (such as PNG or JPEG), which has neither the scanner's "
            f"grey values nor voxel sizes. Export {formats}."
        )
    return InputError(f"No {what} was found in {source.label}. It must be {formats}.")
