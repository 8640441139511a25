"""This module reads a file's name: its format, whether it is an outline, its sequence and its patient.

A "path" here is text with `/` between its parts, and may lead through ZIPs. A "volume" is a file such as
NIfTI, NRRD or MHA, whether it holds a scan or a mask. A volume in two files goes by the name of its header.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

SEPARATORS = " _-."
"""The characters that stand between the words of a name."""

# Suffixes

_COPY_NUMBER = r"(?: ?\(\d+\))?"  # Browsers and Colab rename a second copy: scan.nii (1).gz
_USUAL_FORMATS = rf"nii{_COPY_NUMBER}\.gz|nii|nrrd|mha"
_RARER_FORMATS = r"(?:hdr|gipl|mnc)(?:\.gz)?|nii\.bz2|mhd|nhdr|mgh|mgz|mnc2|mrc|vtk|h5|hdf5|par|head|spr"
_USUAL_VOLUME_SUFFIX = re.compile(rf"\.({_USUAL_FORMATS})$", re.IGNORECASE)
_VOLUME_SUFFIX = re.compile(rf"{_COPY_NUMBER}\.({_USUAL_FORMATS}|{_RARER_FORMATS})$", re.IGNORECASE)
_VOXEL_FILE_SUFFIX = re.compile(r"\.(img|z?raw|rec|brik|sdt)(\.gz)?$", re.IGNORECASE)
VOLUME_FILE_PATTERN = f"{_VOLUME_SUFFIX.pattern}|{_VOXEL_FILE_SUFFIX.pattern}"
"""The names of all files that a volume may consist of. The browser uses this too, ignoring case."""
_ZIP_OR_DICOM_SUFFIX = re.compile(rf"{_COPY_NUMBER}\.(zip|dcm)$", re.IGNORECASE)
_PICTURE_SUFFIX = re.compile(r"\.(png|jpe?g|tiff?|bmp|gif|webp|heic)$", re.IGNORECASE)
_DOCUMENT_SUFFIX = re.compile(
    r"\.(csv|tsv|xlsx?|ods|txt|json|xml|pdf|docx?|html?|md|ya?ml|exe|dll)$", re.IGNORECASE
)

# Words that say what a file is, and not whose it is

_MASK = r"masks?|segs?|segmentations?|labels?(?:tr|ts|map)?|rois?|outlines?|contours?|rtstructs?|rtss|gt"
_TARGET = r"[gcp]tv[pn]?|tv|tumou?rs?|lesions?"
_REGION = r"brain|skull|rim|core|o?edema|necrosis|target|whole|enhancing"
_SCAN = r"images?(?:tr|ts)?|imaging|imgs?|scans?|volumes?|dicoms?|nifti|mri?|anat|derivatives"
_SEQUENCE = r"t[12]w?(?:ce|c|gd|n|f|fs)?|flair|adc|dwi|swi|ct|pet"
_SEQUENCE_QUALIFIER = r"gd|ce|contrast|mprage"


def _whole_word(pattern: str) -> str:
    """Give a pattern for a whole word, also in camelCase: the Mask of tumourMask, not the SEG of SEGURA."""
    after_no_letter = r"(?<![A-Za-z])"
    at_camel_case_hump = r"(?<=[a-z])(?=[A-Z])"
    before_no_small_letter = r"(?![a-z])"
    not_between_capitals = r"(?<![A-Z](?=[A-Z]))"
    start = f"(?:{after_no_letter}|{at_camel_case_hump})"
    return f"{start}(?i:{pattern}){before_no_small_letter}{not_between_capitals}"


_MASK_WORD = re.compile(_whole_word(_MASK))
_MASK_OR_TARGET_WORD = re.compile(_whole_word(f"{_MASK}|{_TARGET}"))
_SEQUENCE_WORD = re.compile(_whole_word(_SEQUENCE) + r"(?![\dA-Z])")
_SEQUENCE_OR_QUALIFIER_WORD = re.compile(_whole_word(f"{_SEQUENCE}|{_SEQUENCE_QUALIFIER}") + r"(?![\dA-Z])")
_USUAL_WORD = re.compile(
    _whole_word(f"{_MASK}|{_TARGET}|{_REGION}|{_SCAN}|{_SEQUENCE}|{_SEQUENCE_QUALIFIER}")
)
_FREE_TEXT = re.compile(r"[^\W\d_]{2}|[^\W\x00-\x7f]|\d{4}|\d\D\d+\D\d")  # A word, a long number or a date.
_MASK_WORD_AT_END = re.compile(_whole_word(_MASK) + "$")
_SCAN_WORD_AT_END = re.compile(r"(image|img|scan)$", re.IGNORECASE)
_SCAN_WORD_AT_START = re.compile(r"^(?:images?|img|scan|volume)(?:[ _.-]+|(?=\d))", re.IGNORECASE)
_ANY_WORD_AT_END = re.compile(
    rf"(?:^|[ _.-]+)(?:{_MASK}|{_TARGET}|{_SCAN}|{_SEQUENCE}|{_SEQUENCE_QUALIFIER})$", re.IGNORECASE
)


# What format is it?


def volume_suffix(name: str) -> str | None:
    """Give the suffix by which ITK knows a volume's format, such as `.nii.gz`, or None for another file."""
    match = _VOLUME_SUFFIX.search(name)
    if match is None:
        return None
    return "." + re.sub(_COPY_NUMBER, "", match[1].lower())


def is_usual_volume(name: str) -> bool:
    """Tell whether the name is that of a NIfTI, NRRD or MHA volume in one file."""
    return bool(_USUAL_VOLUME_SUFFIX.search(name))


def may_hold_bare_voxels(name: str) -> bool:
    """Tell whether the name is one that the second file of a volume has, such as `T1.img` or `T1.raw`."""
    return bool(_VOXEL_FILE_SUFFIX.search(name))


def is_archive(name: str) -> bool:
    """Tell whether the name is that of a ZIP."""
    return name.lower().endswith(".zip")


def is_picture(name: str) -> bool:
    """Tell whether the name is that of an ordinary picture, such as a PNG or JPEG."""
    return bool(_PICTURE_SUFFIX.search(name))


def may_be_dicom(name: str) -> bool:
    """Tell whether a file could be DICOM. Such files go by any name, so only other suffixes rule it out."""
    return not (volume_suffix(name) or is_document_or_picture(name))


def is_document_or_picture(name: str) -> bool:
    """Tell whether a file's suffix shows that it is neither a scan nor an outline."""
    return is_picture(name) or bool(_DOCUMENT_SUFFIX.search(name))


def is_clutter(path: str) -> bool:
    """Tell whether the path is among the hidden things that operating systems leave in folders and ZIPs."""
    for part in path.split("/"):
        is_hidden = part.startswith(".") and part != "."
        if is_hidden or part == "__MACOSX":
            return True
    return False


def stem(path: str) -> str:
    """Give the last part of a path without a suffix that radnest reads: `T1` from `P7/T1 (1).nii.gz`."""
    name = unicodedata.normalize("NFC", path.rpartition("/")[2])
    name = _VOLUME_SUFFIX.sub("", name)
    return _ZIP_OR_DICOM_SUFFIX.sub("", name)


def stems_along(path: str) -> list[str]:
    """Give the stem of each part of a path: `P7` and `T1` from `P7.zip/T1.nii`."""
    return [stem(part) for part in path.split("/")]


# Is it an outline?


def masks_among(paths: Collection[str]) -> set[str]:
    """Give the volumes that their own name, or a folder such as `masks/`, marks as outlines.

    Words that all the names have are passed over, unless that would leave no outline at all.
    """
    ignored_words = mask_words_in_every_name([stem(path) for path in paths])
    masks = {path for path in paths if _is_mask(path, ignored_words)}
    if masks:
        return masks
    return {path for path in paths if _is_mask(path, ignored_words=())}


def mask_words_in_every_name(names: Collection[str]) -> list[str]:
    """Give the words, such as the SEG of VS-SEG-001, that mark no outline because every name has them.

    They are in lower case, and a word that every name has twice is listed twice. The word that ends a name
    such as P7_mask is not counted. Names that all begin with "mask" are outlines without their scans.
    """
    if len(names) <= 1 or all(name.lower().startswith("mask") for name in names):
        return []
    counts_by_name = []
    for name in names:
        words = _MASK_OR_TARGET_WORD.findall(_MASK_WORD_AT_END.sub("", name))
        counts_by_name.append(Counter(word.lower() for word in words))
    in_every_name = counts_by_name[0]
    for counts in counts_by_name[1:]:
        in_every_name = in_every_name & counts
    return list(in_every_name.elements())


def _is_mask(path: str, ignored_words: Collection[str]) -> bool:
    *folders, name = stems_along(path)
    for folder in folders:
        is_folder_of_masks = not patient_in_name(folder) and _MASK_WORD.search(folder)
        if is_folder_of_masks:
            return not _SCAN_WORD_AT_END.search(name)
    return _find_mask_word(name, ignored_words) is not None


def _find_mask_word(name: str, ignored_words: Collection[str]) -> re.Match[str] | None:
    """Find the word that makes this an outline's name. Each ignored word is passed over once.

    In lesion_3_image the last word overrules the first, so there is none. In P7_mask_image it does not.
    """
    if _SCAN_WORD_AT_END.search(name):
        before_scan_word = _SCAN_WORD_AT_END.sub("", name).strip(SEPARATORS)
        if not _MASK_WORD_AT_END.search(before_scan_word):
            return None
    still_to_ignore = list(ignored_words)
    for match in _MASK_OR_TARGET_WORD.finditer(name):
        word = match[0].lower()
        if word not in still_to_ignore:
            return match
        still_to_ignore.remove(word)
    return None


# What does it show?


def sequence_words(name: str) -> list[str]:
    """Give the words of a name that stand for a sequence or modality, such as T1, FLAIR or CT."""
    return _SEQUENCE_WORD.findall(name)


def kind_of_series(name: str) -> str:
    """Give a series' name without its free text: `T1 gd` from `Ax T1 gd Dr Smith`. It may be empty."""
    if not sequence_words(name):
        return ""
    return " ".join(_SEQUENCE_OR_QUALIFIER_WORD.findall(name))


def kinds_of_sequence(name: str) -> set[str]:
    """Give the kinds of sequence in a name. Series are named freely, so only two letters count: T1c is t1."""
    return {word.casefold()[:2] for word in sequence_words(name)}


def has_only_usual_words(name: str) -> bool:
    """Tell whether a name says only what kind of outline or series it is, as `GTV_2` and `T1+C` do."""
    return not _FREE_TEXT.search(_USUAL_WORD.sub(" ", name))


def without_sequence_words(name: str) -> str:
    """Give a name without its sequence words: `_mask` from `T1_mask`."""
    return _SEQUENCE_WORD.sub("", name)


def without_mask_words(name: str) -> str:
    """Give a name without words such as mask and label: `GTV` from `GTV_mask`."""
    return _MASK_WORD.sub("", name).strip(SEPARATORS)


def structure_in_name(name: str) -> str:
    """Give what a mask's name says that it outlines, after any number: `oedema` from `P7_oedema_mask`."""
    after_last_digit = re.sub(r".*\d", "", name)
    return patient_in_name(after_last_digit)


def distinguishing_names(paths: Sequence[str]) -> list[str]:
    """Give short names that tell one patient's files apart: `T1` and `T2` from `P7_T1.nii` and `P7_T2.nii`.

    Where stems repeat, the folders are used too. Where those do not help, the suffixes are kept.
    """
    stems = [stem(path) for path in paths]
    names = stems
    if len(set(stems)) < len(stems):
        stems_differ = len(set(stems)) > 1
        names = []
        for path, own_stem in zip(paths, stems, strict=True):
            parts = path.split("/")[:-1]
            if stems_differ:
                parts.append(own_stem)
            names.append("/".join(parts))
    if len(set(names) - {""}) < len(names):
        return [path.rpartition("/")[2] for path in paths]
    return _without_common_start(names)


def _without_common_start(names: list[str]) -> list[str]:
    """Drop as many leading words as all the names have in common, while something is left of each."""
    common_length = 0
    for separator in re.finditer(r"[ _./-]+", names[0]):
        start = names[0][: separator.end()]
        if all(name.startswith(start) and name != start for name in names):
            common_length = len(start)
    return [name[common_length:] for name in names]


# Whose is it?


def patient_in_name(name: str, ignored_words: Collection[str] = ()) -> str:
    """Give what is left of a stem without the words for its role and sequence: `P7` from `P7_T1_mask`.

    The patient stands before the word that marks an outline or, if nothing does, after it (`mask_P7`).
    A name such as `T1_mask` gives empty text. `ignored_words` do not mark an outline.
    """
    mask_word = _find_mask_word(name, ignored_words)
    if mask_word:
        before = _without_role_words_at_end(name[: mask_word.start()])
        after = name[mask_word.end() :]
        name = before or after
    return patient_in_scan_name(name)


def patient_in_scan_name(name: str) -> str:
    """Give the patient in the stem of a file that is known to be a scan, so that no word marks an outline."""
    return _SCAN_WORD_AT_START.sub("", _without_role_words_at_end(name))


def _without_role_words_at_end(name: str) -> str:
    name = name.strip(SEPARATORS)
    while True:
        last_word = _ANY_WORD_AT_END.search(name)
        if last_word is None:
            return name
        name = name[: last_word.start()]
