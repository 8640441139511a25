"""What is known about each predictor column, and the words in which a reader sees it.

A column's name is read for its meaning once, in `record_columns`, when the study's table is put together.
Everything after that asks the `ColumnRecord`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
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
"""The main paper's 14 clinical predictors, with their readable names."""

FINAL_MODEL = "delivered"
"""What result files call the final model, in their columns `classifier` and `model`."""
SMALL_MODEL = "small_model"
"""What result files call the regression on at most five predictors."""
BASELINE = "baseline"
"""The `classifier` of a clinical-only or volume-only model, in performance.csv."""

DOSE_CAVEAT = (
    "A dose's weight in a model is an association. It is not the effect of changing a patient's dose."
)

_WRITTEN_IN_CAPITALS = re.compile(
    r"""
    (?<![\w'’.]) (?<!\d\ ) (?!(mm|cm|ml|cc|kg|mg|dl|vs|st|dr|pts?|hrs?|wks?|mths?|via)\b)
    (
        (i{1,3}|iv|vi{0,3}|ix|x)[abc]?        # a Roman numeral, as in a grade or a stage
        | [lr](?=\ [a-z]{3})                  # a side, as in "l frontal"
        | [a-z]$                              # a letter that is a code
        | [b-df-hj-np-tv-xz]{2,5}             # a word without a vowel, such as gtr or nsclc
        | (nf|her|idh|[tnmgr])\d              # a code with a digit
        | who(?=\ (grade|[iv\d]))
        | idh | egfr | alk | braf | kras | er | cpa | iac | mri | pet | avm | ebrt | imrt
    ) (?![\w'’.])
    """,
    re.VERBOSE,
)
_REGIONS = {"tumour": "whole tumour", "rim": "rim", "edge": "edge", "2d": "largest slice"}


class Origin(NamedTuple):
    """The sequence and the region in which an image feature was measured."""

    sequence: str
    """This is empty unless the study has several sequences."""
    region: str

    def __str__(self) -> str:
        return f"{self.sequence} {_REGIONS[self.region]}".strip()


_WHOLE_TUMOUR = Origin("", "tumour")


@dataclass(frozen=True)
class ColumnRecord:
    """What one predictor column is."""

    group: FeatureGroup
    family: str
    """Table 3's family: Intensity, Shape, Texture, Fractal, Lacunarity, Clinical or Other."""
    origin: Origin = _WHOLE_TUMOUR
    """Where an image feature was measured. It says nothing about a clinical column."""

    @property
    def is_clinical(self) -> bool:
        """Whether the column describes the patient or the treatment, and not the image."""
        return self.group == "clinical"


def record_columns(groups: Mapping[str, FeatureGroup]) -> dict[str, ColumnRecord]:
    """Give a record for each column, from the group that the sheet's reading or the measuring gave it.

    A clinical column is clinical whatever it is called. Only an image feature's name is read further.
    """
    records = {}
    for column, group in groups.items():
        if group == "clinical":
            records[column] = ColumnRecord(group, "Clinical")
        else:
            records[column] = ColumnRecord(group, feature_family(column), _origin(column))
    return records


def image_group(column: str) -> FeatureGroup | None:
    """Give the group of a column that is named as an image feature, and None for any other name."""
    name = _parse(column)
    if name is None or "diagnostics_" in column:
        return None
    if name.feature_class in _ADDED_CLASSES:
        return "fractal"
    return "radiomics"


def is_short_feature_name(column: str) -> bool:
    """Tell whether a column has the name of one of PyRadiomics' features, without its image and class."""
    return bool(_SHORT_FEATURE_NAME.fullmatch(column))


def feature_source(column: str) -> tuple[str, str]:
    """Give what stands before and after the standard part of an image feature's name.

    ``post_original_shape_MeshVolume_t1c`` gives ``post_`` and ``_t1c``.
    """
    name = _parse(column)
    if name is None:
        return "", ""
    if name.feature_class in _ADDED_CLASSES:
        return name.prefix, ""
    image = _FILTERED_IMAGE.search(name.prefix)
    before = column[: image.start() if image else column.index(f"{name.feature_class}_", len(name.prefix))]
    standard_feature = re.split(r"[_ .]", name.feature)[0]
    return before, name.feature.removeprefix(standard_feature)


class FeatureParts(NamedTuple):
    """What an image feature's name says of it."""

    origin: Origin
    prefix: str
    """All that stands before the class. It ends with the filtered image's name, if there is one."""
    feature_class: str
    feature: str


def feature_parts(column: str) -> FeatureParts | None:
    """Take an image feature's name apart. Give None for any other name."""
    name = _parse(column)
    if name is None:
        return None
    return FeatureParts(_origin(column), name.prefix, name.feature_class, name.feature)


def feature_sequence(column: str) -> str:
    """Give the label of the sequence in which an image feature was measured, or "" if there is only one."""
    return _origin(column).sequence


def feature_family(column: str) -> str:
    """Give the family of an image feature. It is Other if the name is not of a known form."""
    name = _parse(column)
    if name is None:
        return "Other"
    return _CLASSES[name.feature_class].family


def readable_name(column: str, intensity_units: Mapping[str, str] | None = None) -> str:
    """Give words for a reader, such as "Cluster shade (co-occurrence texture)".

    `intensity_units` holds the unit of each sequence whose values have one, by the sequence's label.
    """
    name = _parse(column)
    if name is None:
        return CLINICAL.get(column, column)
    class_words = _CLASSES[name.feature_class].words
    if intensity_units and _has_the_scans_unit(name):
        unit = intensity_units.get(_origin(column).sequence)
        if unit:
            class_words += f" in {unit}"
    if name.feature_class in _PYRADIOMICS_CLASSES:
        sources = [part for part in name.prefix.split("_") if part not in ("", "original")]
        return f"{_in_words(name.feature)} ({', '.join([class_words, *sources])})"
    if name.feature_class == "shape3D":
        words = _with_unit(name.feature)
    else:
        words = class_words + _FIT_TERMS.get(name.feature, f", {name.feature}")
    if name.prefix:
        return f"{words} ({name.prefix.strip('_')})"
    return words


def readable_category(category: str) -> str:
    """Give a category as a reader expects it: "IIIA" for "iiia", and "WHO II" for "who ii".

    Categories are kept in lower case, so that all spellings agree. One that has capitals stays as it is.
    """
    if category != category.lower():
        return category
    return _WRITTEN_IN_CAPITALS.sub(lambda word: word[0].upper(), category)


def is_dose(column: str) -> bool:
    """Tell whether a column is named like a dose, so that `DOSE_CAVEAT` belongs beside it."""
    return bool(re.search(r"dose|fraction|(?<![a-z])c?gy(?![a-z])", column.lower()))


class _FeatureClass(NamedTuple):
    family: str
    words: str


_PYRADIOMICS_CLASSES = {
    "firstorder": _FeatureClass("Intensity", "intensity"),
    "uptake3D": _FeatureClass("Intensity", "PET uptake"),  # PyRadiomics lacks it, but it is named alike.
    "shape2D": _FeatureClass("Shape", "2D shape"),
    "shape": _FeatureClass("Shape", "shape"),
    "glcm": _FeatureClass("Texture", "co-occurrence texture"),
    "glrlm": _FeatureClass("Texture", "run-length texture"),
    "glszm": _FeatureClass("Texture", "size-zone texture"),
    "gldm": _FeatureClass("Texture", "dependence texture"),
    "ngtdm": _FeatureClass("Texture", "neighbourhood texture"),
}
_ADDED_CLASSES = {
    "binROI3D_Db": _FeatureClass("Fractal", "Fractal dimension of the volume"),
    "surfROI3D_Ds": _FeatureClass("Fractal", "Fractal dimension of the surface"),
    "grayROI3D_dbc": _FeatureClass("Fractal", "Fractal dimension of the grey values"),
    "gray3D_lac_nonoverlap": _FeatureClass("Lacunarity", "Lacunarity"),
    "shape3D": _FeatureClass("Shape", ""),
}
_CLASSES = _PYRADIOMICS_CLASSES | _ADDED_CLASSES

_PYRADIOMICS_NAME = re.compile(rf"(?:^|(.*)_)({'|'.join(_PYRADIOMICS_CLASSES)})_(.+)")
_SHAPE_FEATURE = re.compile(
    r"(mesh|voxel)?volume|surface(area|volumeratio)|sphericity|sphericaldisproportion|compactness|elongation"
    r"|flatness|maximum[23]ddiameter|(major|minor|least)axis",
    re.IGNORECASE,
)
_FILTERED_IMAGE = re.compile(
    r"original|wavelet|log(arithm|.sigma)|square|exponential|gradient|lbp", re.IGNORECASE
)
_SHORT_FEATURE_NAME = re.compile(
    r"[19]0Percentile|(Total)?Energy|Entropy|InterquartileRange|Kurtosis|Maximum|Mean|Median|Minimum|Range"
    r"|(Robust)?MeanAbsoluteDeviation|RootMeanSquared|Skewness|Uniformity|Variance"
    r"|Elongation|Flatness|(Least|Major|Minor)AxisLength|Maximum[23]DDiameter(Column|Row|Slice)?"
    r"|(Mesh|Voxel)Volume|Sphericity|Surface(Area|VolumeRatio)"
    r"|Autocorrelation|Cluster(Prominence|Shade|Tendency)|Contrast|Correlation|Id[mn]|Idmn|Imc[12]|MCC"
    r"|MaximumProbability|SumSquares|Busyness|Coarseness|Complexity|Strength"
    r"|(Joint|Difference|Sum|Inverse|GrayLevel|Run|Zone|Dependence)(Average|Energy|Entropy|Variance|Percentage)"
    r"|[A-Za-z]+(Emphasis|NonUniformity(Normalized)?)"
)


class _FeatureName(NamedTuple):
    """The parts of ``[SEQUENCE_][REGION_][IMAGE_]CLASS_FEATURE``."""

    prefix: str
    feature_class: str
    feature: str


@cache
def _parse(column: str) -> _FeatureName | None:
    """Split an image feature's name into its parts. Give None for any other name."""
    for feature_class in _ADDED_CLASSES:
        prefix, found, feature = column.partition(f"{feature_class}_")
        if found:
            return _FeatureName(prefix, feature_class, feature)
    match = _PYRADIOMICS_NAME.match(column)
    if match is None:
        return None
    name = _FeatureName(*match.groups(default=""))
    if name.feature_class == "shape":
        # Clinicians use this word too, as in tumour_shape_irregular.
        is_measured = "original" in name.prefix.lower() or _SHAPE_FEATURE.match(name.feature)
        if not is_measured:
            return None
    return name


def _origin(column: str) -> Origin:
    """Read the sequence and the region from the start of a name. By default a feature is the tumour's."""
    name = _parse(column)
    if name is None:
        first_word = column.split("_")[0]
        return Origin("", first_word if first_word in _REGIONS else "tumour")
    words = name.prefix.split("_")
    if name.feature_class in _ADDED_CLASSES or words[-1] not in _REGIONS:
        words.pop()  # This is the filtered image's name, or empty.
    region = "tumour"
    if words and words[-1] in _REGIONS:
        region = words.pop()
    if len(words) == 1 and words[0].isalnum():
        return Origin(words[0], region)
    return Origin("", region)


_FIT_TERMS = {
    "D": "",
    "mean": ", mean",
    "slope_loglac_vs_log1s": ", change with scale",
    "r2": ", R² of the fit",
    "se": ", error of the fit",
    "yint": ", intercept",
}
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
    "SUVmax": "SUV max",
    "SUVmean": "SUV mean",
    "SUVmedian": "SUV median",
    "SUVpeak": "SUV peak",
    "TLG": "Total lesion glycolysis, TLG",
    "radius_cv": "Variation of the radius",
    "radius_max_min_ratio": "Longest over shortest radius",
    "radius_min": "Shortest radius",
    "radius_max": "Longest radius",
    "radius_mean": "Mean radius",
}
_BETWEEN_WORDS = re.compile(
    r"""
    (?<=[a-z])(?=[A-Z])          # Cluster|Shade
    | (?<=[a-zA-Z][a-z])(?=\d)   # Maximum|3D
    | (?<=\dD)(?=[A-Z])          # 3D|Diameter
    | _
    """,
    re.VERBOSE,
)


_IN_THE_SCANS_UNIT = re.compile(
    r"[19]0Percentile|Minimum|Maximum|Mean|Median|(Interquartile)?Range|(Robust)?MeanAbsoluteDeviation"
    r"|RootMeanSquared|StandardDeviation"
)


def _has_the_scans_unit(name: _FeatureName) -> bool:
    """Tell whether a feature is a level or a spread of the unfiltered scan's values."""
    is_unfiltered = name.feature_class == "firstorder" and name.prefix.endswith("original")
    return is_unfiltered and bool(_IN_THE_SCANS_UNIT.fullmatch(name.feature))


def _with_unit(feature: str) -> str:
    """Give ``Surface area (mm²)`` for ``surface_area_mm2``."""
    for ending, unit in _UNITS.items():
        if feature.endswith(ending):
            return _in_words(feature.removesuffix(ending)) + unit
    return _in_words(feature)


def _in_words(feature: str) -> str:
    """Give ``Maximum 3D diameter`` for ``Maximum3DDiameter``."""
    if feature in _SPELLED_OUT:
        return _SPELLED_OUT[feature]
    first_part, _, rest = feature.partition("_")
    if first_part in _SPELLED_OUT:
        return f"{_SPELLED_OUT[first_part]} {rest}"
    words = _BETWEEN_WORDS.sub(" ", feature).capitalize()
    words = re.sub(r"(?<=\d)d\b", "D", words)
    return words.replace("ray level", "rey level")
