"""What a column's name says about it: its kind, its family, and words for a reader."""

import re
from functools import cache
from typing import Literal, NamedTuple

FeatureGroup = Literal["radiomics", "fractal", "clinical"]
"""The groups that Table 2's feature sets are made of. The 13 added shape features count as fractal."""

CLINICAL = {
    "age": "Age (years)",
    "sex": "Sex",
    "size_class": "Size class at treatment",
    "hypofractionated": "Hypofractionation",
    "fractions": "Number of fractions",
    "margin_dose_per_fraction_gy": "Margin dose per fraction (Gy)",
    "max_dose_per_fraction_gy": "Maximum dose per fraction (Gy)",
    "total_margin_dose_gy": "Total margin dose (Gy)",
    "bed_gy": "Biologically effective dose (Gy)",
    "sfed_gy": "Single-fraction equivalent dose (Gy)",
    "coverage": "Coverage",
    "selectivity": "Selectivity",
    "paddick_index": "Paddick index",
    "initial_volume_cm3": "Initial volume (cm³)",
}
"""The main paper's 14 clinical predictors."""

_CLASSES = {
    "firstorder": ("Intensity", "intensity"),
    "shape2D": ("Shape", "2D shape"),
    "shape": ("Shape", "shape"),
    "glcm": ("Texture", "co-occurrence texture"),
    "glrlm": ("Texture", "run-length texture"),
    "glszm": ("Texture", "size-zone texture"),
    "gldm": ("Texture", "dependence texture"),
    "ngtdm": ("Texture", "neighbourhood texture"),
}
_RADIOMIC = re.compile(rf"(?:^|(?P<image>.*)_)(?P<group>{'|'.join(_CLASSES)})_(?P<feature>.+)")

_OURS = {
    "binROI3D_Db_": ("Fractal", "Fractal dimension of the volume"),
    "surfROI3D_Ds_": ("Fractal", "Fractal dimension of the surface"),
    "grayROI3D_dbc_": ("Fractal", "Fractal dimension of the grey values"),
    "gray3D_lac_nonoverlap_": ("Lacunarity", "Lacunarity"),
    "shape3D_": ("Shape", ""),
}
_FIT_TERMS = {
    "D": "",
    "mean": ", mean",
    "slope_loglac_vs_log1s": ", change with scale",
    "r2": ", R² of the fit",
    "se": ", error of the fit",
    "yint": ", intercept",
}
_REGIONS = {"tumour": "whole tumour", "rim": "rim", "edge": "edge", "2d": "largest slice"}
_UNITS = {"_mm3": " (mm³)", "_mm2": " (mm²)", "_mm": " (mm)"}
_SPELLED_OUT = {
    "10Percentile": "10th percentile",
    "90Percentile": "90th percentile",
    "Id": "Inverse difference",
    "Idm": "Inverse difference moment",
    "Idmn": "Inverse difference moment, normalised",
    "Idn": "Inverse difference, normalised",
    "Imc1": "Information correlation 1",
    "Imc2": "Information correlation 2",
    "MCC": "Maximal correlation coefficient",
    "radius_cv": "Variation of the radius",
    "radius_max_min_ratio": "Longest over shortest radius",
    "radius_min": "Shortest radius",
    "radius_max": "Longest radius",
    "radius_mean": "Mean radius",
}


def image_kind(column: str) -> FeatureGroup | None:
    """The kind of an image feature; None if the name is not that of an image feature."""
    if any(stem in column for stem in _OURS):
        return "fractal"
    return "radiomics" if _RADIOMIC.match(column) and "diagnostics_" not in column else None


class Origin(NamedTuple):
    """Where an image feature was measured."""

    sequence: str
    """Empty unless the study has several."""
    region: str

    def __str__(self) -> str:
        return " ".join(filter(None, [self.sequence, _REGIONS[self.region]]))


@cache
def origin(column: str) -> Origin:
    """From ``[SEQUENCE_][REGION_]IMAGE_CLASS_FEATURE``. A name of another form belongs to the tumour."""
    if stem := next((stem for stem in _OURS if stem in column), None):
        prefix = column.partition(stem)[0].split("_")[:-1]
    elif match := _RADIOMIC.match(column):
        prefix = (match["image"] or "").split("_")
        prefix = prefix if prefix[-1] in _REGIONS else prefix[:-1]
    else:
        prefix = [word for word in column.split("_")[:1] if word in _REGIONS]
    region = prefix.pop() if prefix and prefix[-1] in _REGIONS else "tumour"
    return Origin(prefix[0] if len(prefix) == 1 and prefix[0].isalnum() else "", region)


def family(column: str, kind: FeatureGroup = "clinical") -> str:
    """Table 3's family. `kind` decides for a name that says nothing."""
    for stem, (name, _) in _OURS.items():
        if stem in column:
            return name
    if match := _RADIOMIC.match(column):
        return _CLASSES[match["group"]][0]
    return "Clinical" if kind == "clinical" else "Other"


def readable_name(column: str) -> str:
    """``original_glcm_ClusterShade`` becomes ``Cluster shade (co-occurrence texture)``."""
    for stem, (_, words) in _OURS.items():
        source, found, term = column.partition(stem)
        if found:
            text = words + _FIT_TERMS.get(term, f", {term}") if words else _shape_words(term)
            return f"{text} ({source.strip('_')})" if source else text
    if match := _RADIOMIC.match(column):
        sources = [part for part in (match["image"] or "").split("_") if part not in ("", "original")]
        return f"{_words(match['feature'])} ({', '.join([_CLASSES[match['group']][1], *sources])})"
    return CLINICAL.get(column, column)


def _shape_words(term: str) -> str:
    for ending, unit in _UNITS.items():
        if term.endswith(ending):
            return _words(term.removesuffix(ending)) + unit
    return _words(term)


def _words(term: str) -> str:
    name, _, rest = term.partition("_")
    if term in _SPELLED_OUT:
        return _SPELLED_OUT[term]
    if name in _SPELLED_OUT:
        return f"{_SPELLED_OUT[name]} {rest}"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z][a-z])(?=\d)|(?<=\dD)(?=[A-Z])|_", " ", term)
    return re.sub(r"(?<=\d)d\b", "D", spaced.capitalize()).replace("ray level", "rey level")


DOSE_CAVEAT = (
    "A dose's weight in a model is an association. It is not the effect of changing a patient's dose."
)


def is_dose(column: str) -> bool:
    return bool(re.search(r"dose|fraction|(?<![a-z])c?gy(?![a-z])", column.lower()))
