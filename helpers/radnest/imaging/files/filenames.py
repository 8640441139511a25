"""What a file's name says: its format, whether it is an outline, its sequence and whose it is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import reduce
from operator import and_

_COPY = r"(?: ?\(\d+\))?"  # Browsers and Colab rename a second copy: scan.nii (1).gz
_VOLUME = re.compile(rf"{_COPY}\.(nii{_COPY}\.gz|nii|nrrd|mha)$", re.IGNORECASE)
_OTHER_SUFFIX = re.compile(rf"{_COPY}\.(zip|dcm)$", re.IGNORECASE)
_PICTURE = re.compile(r"\.(png|jpe?g|tiff?|bmp|gif|webp|heic)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(csv|tsv|xlsx?|ods|txt|json|xml|pdf|docx?|html?|md|ya?ml|exe|dll)$", re.IGNORECASE)

_MASK = r"masks?|segs?|segmentations?|labels?(?:tr|ts|map)?|rois?|outlines?|contours?|rtstructs?|rtss|gt"
_TARGET = r"[gcp]tv[pn]?|tv|tumou?rs?|lesions?"
_SCAN = r"images?(?:tr|ts)?|imaging|imgs?|scans?|volumes?|dicoms?|nifti|mri?|anat|derivatives"
_SEQUENCE = r"t[12]w?(?:ce|c|gd|n|f|fs)?|flair|adc|dwi|swi|ct|pet"
_QUALIFIER = r"gd|ce|contrast|mprage"
_SEPARATORS = " _-."


def _word(pattern: str) -> str:
    """A whole word, also in camelCase: the Mask of tumourMask, but not the SEG of SEGURA."""
    return rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{pattern})(?![a-z])(?<![A-Z](?=[A-Z]))"


_MASK_WORD = re.compile(_word(f"{_MASK}|{_TARGET}"))
_ENDS_AS_MASK = re.compile(_word(_MASK) + "$")
_ENDS_AS_SCAN = re.compile(r"(image|img|scan)$", re.IGNORECASE)
_SEQUENCE_WORD = re.compile(_word(_SEQUENCE) + r"(?![\dA-Z])")
_LAST_WORD = re.compile(
    rf"(?:^|[ _.-]+)(?:{_MASK}|{_TARGET}|{_SCAN}|{_SEQUENCE}|{_QUALIFIER})$", re.IGNORECASE
)
_FIRST_WORD = re.compile(r"^(?:images?|img|scan|volume)(?:[ _.-]+|(?=\d))", re.IGNORECASE)


def volume_suffix(name: str) -> str | None:
    """The suffix by which ITK knows the format, if the name is that of a NIfTI, NRRD or MHA file."""
    match = _VOLUME.search(name)
    return "." + re.sub(_COPY, "", match[1].lower()) if match else None


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_picture(name: str) -> bool:
    return bool(_PICTURE.search(name))


def may_be_dicom(name: str) -> bool:
    """DICOM files go by any name, so only names that say otherwise rule it out."""
    return not (volume_suffix(name) or is_picture(name) or _DOCUMENT.search(name))


def is_clutter(path: str) -> bool:
    """What operating systems leave in folders and ZIPs."""
    return any(part == "__MACOSX" or (part.startswith(".") and part != ".") for part in path.split("/"))


def stem(path: str) -> str:
    name = unicodedata.normalize("NFC", path.rpartition("/")[2])
    return _OTHER_SUFFIX.sub("", _VOLUME.sub("", name))


def shared_mask_words(names: Collection[str]) -> list[str]:
    """Words such as the SEG of VS-SEG-001, which mark no outline because every name has them."""
    words = [Counter(map(str.lower, _MASK_WORD.findall(_ENDS_AS_MASK.sub("", name)))) for name in names]
    return list(reduce(and_, words).elements()) if len(names) > 1 else []


def _mask_mark(name: str, ignored: Collection[str]) -> re.Match[str] | None:
    """The word that makes this an outline's name. In lesion_3_image the later word overrules it."""
    if _ENDS_AS_SCAN.search(name) and not _ENDS_AS_MASK.search(
        _ENDS_AS_SCAN.sub("", name).strip(_SEPARATORS)
    ):
        return None
    to_pass = list(ignored)
    for match in _MASK_WORD.finditer(name):
        if match[0].lower() not in to_pass:
            return match
        to_pass.remove(match[0].lower())
    return None


def sequence_words(name: str) -> list[str]:
    return _SEQUENCE_WORD.findall(name)


def owner(name: str, ignored: Collection[str] = ()) -> str:
    """What is left of a name without the words for its role and sequence: P7 from P7_T1_mask."""
    if mark := _mask_mark(name, ignored):
        name = _without_last_words(name[: mark.start()]) or name[mark.end() :]
    return scan_owner(name)


def scan_owner(name: str) -> str:
    """The same for a file that is known to be a scan, in whose name no word marks an outline."""
    return _FIRST_WORD.sub("", _without_last_words(name))


def _without_last_words(name: str) -> str:
    name = name.strip(_SEPARATORS)
    while match := _LAST_WORD.search(name):
        name = name[: match.start()]
    return name


def distinct_parts(paths: Sequence[str]) -> list[str]:
    """Names for one patient's files, less the start that they share: T1 and T2 from P7_T1 and P7_T2."""
    stems = [stem(path) for path in paths]
    if len(set(stems)) < len(stems):
        endings = [[name] if len(set(stems)) > 1 else [] for name in stems]
        stems = ["/".join([*path.split("/")[:-1], *end]) for path, end in zip(paths, endings, strict=True)]
    if len(set(stems) - {""}) < len(stems):
        return [path.rpartition("/")[2] for path in paths]
    cuts = [match.end() for match in re.finditer(r"[ _./-]+", stems[0])]
    shared = [cut for cut in cuts if all(name[:cut] == stems[0][:cut] and name[cut:] for name in stems)]
    return [name[max(shared, default=0) :] for name in stems]


def without_mask_words(name: str) -> str:
    """GTV from GTV_mask."""
    return re.sub(_word(_MASK), "", name).strip(_SEPARATORS)


def subject(name: str) -> str:
    """What a mask's name says that it outlines, after any patient number: oedema from P7_oedema_mask."""
    return owner(re.sub(r".*\d", "", name))


def without_sequence_words(name: str) -> str:
    return _SEQUENCE_WORD.sub("", name)


def masks_among(paths: Collection[str]) -> set[str]:
    """The volume files that their own name, or a folder such as masks/, marks as outlines."""
    ignored = shared_mask_words([stem(path) for path in paths])
    masks = {path for path in paths if _is_mask(path, ignored)}
    return masks or {path for path in paths if _is_mask(path, ())}


def _is_mask(path: str, ignored: Collection[str]) -> bool:
    name = stem(path)
    for folder in reversed([stem(part) for part in path.split("/")[:-1]]):
        if not owner(folder) and re.search(_word(_MASK), folder):
            return not _ENDS_AS_SCAN.search(name)
    return _mask_mark(name, ignored) is not None
