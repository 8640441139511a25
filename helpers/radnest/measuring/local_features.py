"""Reading the name of a feature that can be computed around each voxel, and so has a map."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Self

from radnest.columns import feature_parts
from radnest.errors import InputError, listing
from radnest.features.maps.mapping import FEATURES_WITH_MAPS
from radnest.protocol.measuring import Filter
from radnest.region import WORDS

if TYPE_CHECKING:
    import pandas as pd

_IMAGES_OF_FILTERS: dict[Filter, str] = {
    "original": "original",
    "log": r"log-sigma-(?P<sigma>\d+(-\d+)?)-mm-3D",
    "wavelet": r"wavelet\d?-[LH]{2,3}",
    "square": "square",
    "squareroot": "squareroot",
    "logarithm": "logarithm",
    "exponential": "exponential",
    "gradient": "gradient",
    "lbp2d": "lbp-2D",
    "lbp3d": r"lbp-3D-(m\d+|k)",
}
"""For each filter, a regular expression for the names of its images."""
_EXAMPLES_OF_IMAGES = (
    "original, wavelet-LLH, log-sigma-3-0-mm-3D, square, squareroot, logarithm, exponential, gradient, "
    "lbp-2D or lbp-3D-m1"
)
_FORM_OF_A_NAME = "A name has the form [SEQUENCE_][REGION_]IMAGE_CLASS_FEATURE, as in original_glcm_Contrast."


@dataclass(frozen=True)
class LocalFeature:
    """An intensity or texture feature, with the sequence, region and filtered image that it is taken from."""

    label: str
    """The sequence's label, which is empty if there is only one sequence."""
    region: str
    image: str
    filter_name: Filter
    feature_class: str
    feature: str

    @classmethod
    def named(cls, name: str) -> Self:
        """Read a column's name. Raise InputError if it is misspelt, or if the feature has no map."""
        parts = feature_parts(name)
        if parts is None:
            raise InputError(f"There is no feature called {name}.{_suggestion(name)} {_FORM_OF_A_NAME}")
        if parts.feature_class not in FEATURES_WITH_MAPS:
            raise InputError(
                f"{name} has no map, because it describes the tumour as a whole. The classes with maps are "
                f"{listing(FEATURES_WITH_MAPS)}."
            )
        known = FEATURES_WITH_MAPS[parts.feature_class]
        if parts.feature not in known:
            raise InputError(
                f"The class {parts.feature_class} has no feature called {parts.feature}.{_suggestion(name)} "
                f"Its features are {listing(known, most=len(known))}."
            )

        *words, image = parts.prefix.split("_")
        filter_name = _filter_of(image)
        if filter_name is None:
            raise InputError(
                f"{name} does not name an image before its class, such as {_EXAMPLES_OF_IMAGES}. "
                f"{_FORM_OF_A_NAME}"
            )
        region = "tumour"
        if words and words[-1] in WORDS:
            region = words.pop()
        return cls("_".join(words), region, image, filter_name, parts.feature_class, parts.feature)

    @property
    def sigma_mm(self) -> float | None:
        """The width of the Laplacian of Gaussian, if that is the filter."""
        match = re.fullmatch(_IMAGES_OF_FILTERS["log"], self.image)
        if match is None:
            return None
        return float(match["sigma"].replace("-", "."))


def leading_local_features(importance: "pd.DataFrame", measured: Collection[str]) -> list[str]:
    """Give those of a model's measured columns that count in it and have a map, the most important first.

    `importance` is the table of the model's features in that order, with each one's `mean_abs_shap`.
    """
    counting = importance.loc[importance["mean_abs_shap"] > 0, "feature"]
    return [name for name in counting if name in measured and _has_map(name)]


def _has_map(column: str) -> bool:
    parts = feature_parts(column)
    return parts is not None and parts.feature_class in FEATURES_WITH_MAPS


def _filter_of(image: str) -> Filter | None:
    for filter_name, pattern in _IMAGES_OF_FILTERS.items():
        if re.fullmatch(pattern, image):
            return filter_name
    return None


def _suggestion(name: str) -> str:
    """Give a question that offers the name with the likeliest class and feature, or "" if none is close."""
    endings = {}
    for feature_class, features in FEATURES_WITH_MAPS.items():
        for feature in features:
            endings[f"{feature_class}_{feature}".lower()] = f"{feature_class}_{feature}"
    words = name.split("_")
    close = get_close_matches("_".join(words[-2:]).lower(), endings, n=1, cutoff=0.7)
    if not close:
        return ""
    beginning = "_".join(words[:-2]) or "original"
    return f" Did you mean {beginning}_{endings[close[0]]}?"
