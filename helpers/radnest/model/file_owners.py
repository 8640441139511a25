"""This module notices when the names of a scan and of its outline are plainly those of two patients.

A DICOM outline says whose it is, and is checked when it is read. A mask has only its name.
"""

import re
from collections import defaultdict
from itertools import product
from pathlib import Path

from radnest.cohort.patients.identity import LESION_WORD
from radnest.imaging.files import filenames

OF_TWO_PATIENTS = (
    "The scan and the outline are named after different patients. Give this patient's own files or, if both "
    "are theirs, rename one."
)
"""This names neither file, since it may be printed on a page that must not name the patient."""

_WORD_AND_NUMBER = re.compile(r"([^\W\d_]*)[ _.-]*(\d+)")
_COUNTS_SOMETHING_ELSE = re.compile(
    rf"{LESION_WORD}|ctv|v|ver|version|ses|session|run|acq|echo|e|se|series|reader|r|tp|visit|fu|mm|x"
)
_DIGITS_OF_A_BARE_ID = range(3, 8)
"""A shorter number without a word may be a series' or a label's, and a longer one a date."""


def files_of_two_patients(scan: Path, mask: Path) -> list[str]:
    """Give the names of a scan and a mask that number different patients, or nothing if there are none.

    `P012_T1.nii.gz` and `P031_mask.nii.gz` do. Either path may be a folder, and both may be the same one.
    """
    if scan == mask:
        volumes = _volumes_in(scan)
        masks = sorted(filenames.masks_among(volumes))
        scans = [name for name in volumes if name not in masks]
    else:
        scans = _volumes_in(scan) or [scan.name]
        masks = _volumes_in(mask)
    for scan_name, mask_name in product(scans, masks):
        of_the_scan = _numbers_by_word(scan_name)
        of_the_mask = _numbers_by_word(mask_name)
        for word in of_the_scan.keys() & of_the_mask.keys():
            if of_the_scan[word].isdisjoint(of_the_mask[word]):
                return [scan_name, mask_name]
    return []


def _volumes_in(path: Path) -> list[str]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    names = [file.name for file in files]
    return [name for name in names if filenames.volume_suffix(name) and not filenames.is_clutter(name)]


def _numbers_by_word(file_name: str) -> dict[str, set[int]]:
    """Give the numbers in a name that may be a patient's, by the word before them: 12 under p for `P012`."""
    name = filenames.without_sequence_words(filenames.stem(file_name))
    numbers = defaultdict(set)
    for word, digits in _WORD_AND_NUMBER.findall(name):
        if _COUNTS_SOMETHING_ELSE.fullmatch(word.casefold()) and len(digits) not in _DIGITS_OF_A_BARE_ID:
            continue
        is_bare = not filenames.patient_in_name(word)  # Such a word is "mask" or "image".
        if not is_bare:
            numbers[word.casefold()].add(int(digits))
        elif len(digits) in _DIGITS_OF_A_BARE_ID:
            numbers[""].add(int(digits))
    return numbers
