"""This module gives the browser its rules for stripping an upload, and words what the browser then reports.

The stripping itself is in `browser/stripping`, since it must be done before anything reaches Python.
"""

from functools import cache

from radnest.app.widgets.bridge import Message
from radnest.app.widgets.parts import Part, column, said
from radnest.errors import counted, listing
from radnest.imaging.files import filenames, limits

_MOST_FILES_NAMED = 5
_SHEET_AND_MODEL_NAMES = r"\.((csv|tsv|xls[xm]?|ods)(\.gz)?|radnest|ya?ml)$"
_LOOKED_AT_BY_THE_BROWSER = (
    "SpecificCharacterSet",
    "Modality",
    "PatientID",
    "PatientName",
    "PatientBirthDate",
    "SamplesPerPixel",
    "BurnedInAnnotation",
)
_LOSSES = {
    "damaged": "A damaged or incomplete file cannot be stripped. Export or copy it again.",
    "burned in": "The header says that the picture itself names the patient. Export it without annotations.",
    "archive": "An archive of this kind cannot be stripped. Unpack it, and give the folder.",
    "password": "A ZIP with a password cannot be stripped. Unpack it, and give the folder.",
    "unreadable zip": "The browser cannot open this ZIP. Unpack it and give the folder, or copy it again.",
}
"""Why a file that the study may need was not sent, and what to do, by the browser's word for the reason."""
_NOT_NEEDED = {
    "unused": "DICOM that cannot be measured, such as plans, reports and screenshots",
    "beside dicom": "neither scan, outline nor sheet",
}


@cache
def stripping_rules() -> Message:
    """Give what the browser needs to know of DICOM and of file names. It has no list of its own."""
    # The app starts without pydicom.
    from pydicom.datadict import dictionary_VR

    from radnest.imaging.dicom import frames, headers, kept_fields, privacy

    kept = {}
    for keyword in kept_fields.kept_keywords():
        if keyword in kept_fields.FREE_TEXTS:
            kept[_tag(keyword)] = "free text"
        elif keyword in kept_fields.BODY:
            kept[_tag(keyword)] = "for PET"
        elif dictionary_VR(keyword) == "SQ":
            kept[_tag(keyword)] = "sequence"
        elif keyword not in kept_fields.PIXELS:
            kept[_tag(keyword)] = "value"
    return {
        "kept": kept,
        "pixels": [_tag(keyword) for keyword in kept_fields.PIXELS],
        "privateFields": [field._asdict() for field in kept_fields.PRIVATE_FIELDS],
        "tags": {keyword: _tag(keyword) for keyword in _LOOKED_AT_BY_THE_BROWSER},
        "placing": [_tag(keyword) for keyword in frames.PLACING_KEYWORDS],
        "outlineModalities": list(headers.ROLE_BY_MODALITY),
        "unusedModalities": sorted(headers.UNUSED_MODALITIES),
        "hiddenByWord": [_tag(keyword) for keyword in privacy.IDENTIFYING_KEYWORDS],
        "hiddenWhole": [_tag(keyword) for keyword in privacy.CONTACT_KEYWORDS],
        "shortestHiddenWord": privacy.SHORTEST_HIDDEN_WORD,
        "shortestWordHiddenWithinOthers": privacy.SHORTEST_WORD_HIDDEN_WITHIN_OTHERS,
        "volumeNames": filenames.VOLUME_FILE_PATTERN,
        "sheetAndModelNames": _SHEET_AND_MODEL_NAMES,
        "mostZipsDeep": limits.MAX_ARCHIVE_DEPTH,
        "mostFilesNamed": _MOST_FILES_NAMED,
    }


def _tag(keyword: str) -> str:
    """Write a field's tag as the browser's library does: `x00100010` for PatientName."""
    from pydicom.tag import Tag

    return f"x{Tag(keyword):08x}"


def stripping_notice(report: Message) -> Part | None:
    """Say how many files were stripped and which were not sent, or give None if all went as they were."""
    not_sent = report["notSent"]
    if not report["stripped"] and not not_sent:
        return None

    done = []
    if report["stripped"]:
        stripped = counted(report["stripped"], "DICOM file")
        done.append(f"Names, birth dates and addresses were stripped from {stripped} before sending.")
    if report["stripped"] and report["unchanged"]:
        done[0] += f" Sent unchanged: {counted(report['unchanged'], 'other file')}."
    if report["stripped"] and report["withoutId"]:
        done.append(
            f"The files of {counted(report['withoutId'], 'patient')} have a name but no patient ID, so only "
            "the names of their folders can match them to a sheet."
        )
    for reason, what in _NOT_NEEDED.items():
        if reason in not_sent:
            done.append(f"Not sent, being {what}: {_named(not_sent[reason])}.")

    losses = []
    for reason, why in _LOSSES.items():
        if reason in not_sent:
            losses.append(f"Not sent: {_named(not_sent[reason])}. {why}")
    return column(said(done, "note"), said(losses, "problem"), key="stripping")


def _named(files: Message) -> str:
    """List files of which the browser has named only the first few."""
    names = list(files["paths"])
    if files["count"] > len(names):
        names.append(f"{files['count'] - len(names):,} more")
    return listing(names)
