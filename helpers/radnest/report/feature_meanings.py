"""What a predictor means in a clinician's words, and its unit. The words are in feature_meanings.yaml."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from radnest.columns import FeatureParts, feature_family, feature_parts

_THE_SCANS_UNIT = "intensity"


class _Explanation(NamedTuple):
    sentence: str
    unit: str = ""


def meaning_of(column: str) -> str:
    """Say what a predictor measures, and for an image feature also where and through which filter.

    Any name gets an answer: a column that is neither an image feature nor the template's is the sheet's own.
    """
    words = _read_words()
    sentence = _explanation_of(column).sentence
    parts = feature_parts(column)
    if parts is None:
        return sentence

    region = words["regions"][parts.origin.region]
    sentences = [sentence.format(region=region["noun"]), region["sentence"]]
    filter_name, effect = _filter_of(parts)
    sequence = parts.origin.sequence
    # In another program's "wavelet_LLH_glcm_Id", the first word is no sequence.
    if sequence and not filter_name.startswith(f"{sequence}_"):
        sentences.append(words["sequence"].format(sequence=sequence))
    if effect:
        sentences.append(words["filtered"].format(effect=effect))
    return " ".join(filter(None, sentences))


def unit_of(column: str, intensity_units: Mapping[str, str]) -> str:
    """Give the unit of a predictor's value, or "" if it has none or is the sheet's own.

    `intensity_units` holds the unit of each sequence whose values have one, by the sequence's label.
    """
    unit = _explanation_of(column).unit
    parts = feature_parts(column)
    if parts is None or unit != _THE_SCANS_UNIT:
        return unit
    if not parts.prefix.endswith("original"):
        return ""
    return intensity_units.get(parts.origin.sequence, "")


def _explanation_of(column: str) -> _Explanation:
    words = _read_words()
    parts = feature_parts(column)
    if parts is None:
        entry = words["clinical"].get(column, words["own_column"])
    else:
        entries = words["classes"][parts.feature_class]
        without_suffix = re.split(r"[_ .]", parts.feature)[0]  # Other programs write "MeshVolume_t1c".
        in_general = words["families"][feature_family(column)]
        entry = entries.get(parts.feature) or entries.get(without_suffix) or in_general
    if isinstance(entry, str):
        return _Explanation(entry)
    return _Explanation(*entry)


def _filter_of(parts: FeatureParts) -> tuple[str, str]:
    """Give the filter as the feature's name spells it, and what it does. Both are empty if there is none."""
    for pattern, effect in _read_words()["filters"].items():
        match = re.search(rf"(?:^|_)(?P<name>{pattern})$", parts.prefix)
        if match is None:
            continue
        if "width" in match.groupdict():
            width_mm = float(re.sub(r"[-_]", ".", match["width"]))
            effect = effect.format(width=f"{width_mm:g}")
        return match["name"], effect
    return "", ""


@cache
def _read_words() -> dict[str, Any]:
    return yaml.safe_load((files(__package__) / "feature_meanings.yaml").read_text(encoding="utf-8"))
