"""What the leading features look at: their filtered images over the region, in two example patients."""

import re

import pandas as pd

from radnest.measuring.local_features import leading_local_features
from radnest.report.document.parts import Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.feature_images import feature_images_figure
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_TITLE = "The images behind the leading features"
_IMAGES_SHOWN = 4
_FROM_THE_CLASS_ON = re.compile(r"_(firstorder|gl[a-z]{2,3}|ngtdm)_.*")
"""Without this ending, a measured feature's name is that of its sequence, region and filtered image."""


def feature_images(evidence: Evidence) -> Section | None:
    """Show the images that the leading features come from, if the study measured filtered images."""
    if evidence.images is None or evidence.protocol.extraction.filters == ("original",):
        return None
    columns = _leading_feature_of_each_image(evidence)
    if not columns:
        return None

    views = {}
    for label, example in _clearest_examples(evidence).items():
        views[label] = [evidence.images(example, column) for column in columns]
    figure = feature_images_figure(views, [evidence.name_of(column) for column in columns])
    caption = _PROSE.write("caption", unit=evidence.unit)
    return Section(_TITLE, [Picture.of("feature_images", _TITLE, caption, figure, evidence.synthetic)])


def _leading_feature_of_each_image(evidence: Evidence) -> list[str]:
    """Give the most important intensity or texture feature of each image and region, weightiest first."""
    importance = evidence.table("delivered_importance")
    by_image: dict[str, str] = {}
    for name in leading_local_features(importance, evidence.model.card.image_columns):
        by_image.setdefault(_FROM_THE_CLASS_ON.sub("", name), name)
    return list(by_image.values())[:_IMAGES_SHOWN]


def _clearest_examples(evidence: Evidence) -> dict[str, str]:
    """Give, by label, the ID predicted highest in the highest stratum, and the one lowest in the lowest."""
    strata = evidence.by_stratum(evidence.ids_in("development"))
    high_label, high_ids = strata[0]
    low_label, low_ids = strata[-1]
    return {
        high_label: str(_mean_prediction(evidence, high_ids).idxmax()),
        low_label: str(_mean_prediction(evidence, low_ids).idxmin()),
    }


def _mean_prediction(evidence: Evidence, ids: pd.Index) -> pd.Series:
    """Give each row's out-of-fold prediction, as the mean over repeats."""
    return pd.Series(evidence.held_out(ids).prediction.mean(axis=0), ids)
