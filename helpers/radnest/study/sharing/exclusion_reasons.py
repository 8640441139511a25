"""This module says how much of the reason for leaving someone out may be shown in a report.

Taking the sheet's names and numbers out of a free text would not make it safe, since it may name a relative
or a doctor, or misspell the patient. So a text is shown only if each of its words is known to be harmless.
"""

import re
from collections.abc import Collection

from radnest.report.words import ANOTHER_REASON, capital

STANDARD_REASONS = (
    "The outline does not lie on the tumour",
    "The outline is incomplete",
    "Artefact or poor image quality",
    "Wrong sequence or series",
    "The scan is from after treatment",
    "Earlier surgery or radiation",
    "Does not meet the inclusion criteria",
    "Consent was withdrawn",
)
"""The reasons to offer in a list. A note may follow one, as in "The outline is incomplete: ask Dr X"."""
NO_REASON = "No reason was given."

_LONGEST_REASON = 80
_WORD = re.compile(r"[^\s.,;:()/-]+")
_HARMLESS_TEXT = """
    a after already an and another are at be been before between but by cannot could did different does during
    earlier for from had has have in incomplete instead is it its lacking meet met missing more no not of off
    on only or other outside over part partial partly previous previously prior than the to too under was were
    with without

    acquisition agent aliasing artefact artefacts artifact artifacts bad blurred blurry clip clips coil
    contrast corrupt corrupted coverage cropped cut damaged dental distorted distortion enhanced enhancement
    enhancing failed file files ghosting image images imaging implant implants low metal motion moved movement
    noise noisy non poor protocol quality registration resolution scan scanned scanner scans sequence
    sequences series signal slice slices susceptibility thick thickness thin truncated unenhanced unreadable
    unusable view wrong

    bone brain contour contoured contours covers drawn dura empty includes large lesion lesions lie lies
    mask masks measurable measure misaligned misplaced misses multiple outline outlined outlines
    segmentation several shifted side size small structure target tumor tumors tumour tumours vessel visible
    volume

    biopsy calcification calcified cavity chemotherapy confirmed cyst cystic diagnosis disease edema
    embolisation embolization haemorrhage hemorrhage histology irradiated irradiation meningioma metastases
    metastasis necrosis oedema operated operation operative pathology post postoperative pre preoperative
    radiation radiosurgery radiotherapy recurrence recurrent resected resection retreatment schwannoma
    surgery therapy treated treatment uncertain unclear unconfirmed untreated whole

    available baseline clinical consent criteria data declined dose duplicate eligible elsewhere exclusion
    follow followup inclusion ineligible insufficient lost main outcome patient plan record records refused
    set study study's test unavailable unknown up withdrawal withdrawn withdrew
"""
_ABBREVIATIONS_TEXT = "2d 3d adc ct dwi flair gtv mr mri pet ptv srs t1 t1c t2 wbrt"
_ABBREVIATIONS = frozenset(_ABBREVIATIONS_TEXT.split())
_HARMLESS_WORDS = frozenset(_HARMLESS_TEXT.split()) | _ABBREVIATIONS


def shareable_reason(reason: str, ids: Collection[str] = ()) -> str:
    """Give the words under which the flow diagram counts a reason that the user gave.

    That is the standard reason with which it begins, or else the reason itself if it is short and made of
    harmless words, or else `ANOTHER_REASON`. A word is not harmless if it is one of the study's `ids`.
    """
    text = " ".join(reason.split()).rstrip(".")
    for standard in (*STANDARD_REASONS, NO_REASON.rstrip(".")):
        if re.match(rf"{re.escape(standard)}($| ?[.,;:(-])", text, re.IGNORECASE):
            return standard

    words = set(_WORD.findall(text.casefold()))
    harmless = _HARMLESS_WORDS - {name.casefold() for name in ids}
    if words and words <= harmless and len(text) <= _LONGEST_REASON:
        return capital(_WORD.sub(_usual_spelling, text))
    return ANOTHER_REASON


def _usual_spelling(word: re.Match[str]) -> str:
    """Spell a word in one way, so that "motion" and "MOTION" count together."""
    if word[0].casefold() in _ABBREVIATIONS:
        return word[0].upper()
    return word[0].casefold()
