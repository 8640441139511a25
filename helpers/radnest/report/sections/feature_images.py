"""What the leading features look at: their filtered images over the region, in two example patients."""

import re

from radnest.columns import readable_name
from radnest.report.document.parts import Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.outlines import feature_images_figure

_SHOWN = 4
_CLASS_ONWARD = re.compile(r"_(firstorder|gl[a-z]{2,3}|ngtdm)_.*")


def feature_images(evidence: Evidence) -> Section | None:
    if evidence.images is None or evidence.protocol.extraction.filters == ("original",):
        return None
    if not (columns := _leading(evidence)):
        return None
    labels = evidence.model.card.outcome_kind.labels
    rows = {
        labels[outcome]: [evidence.images(_clearest(evidence, outcome), name) for name in columns]
        for outcome in (1, 0)
    }
    figure = feature_images_figure(rows, list(map(readable_name, columns)))
    caption = (
        "Each column is the image that one of the delivered model's leading features is computed from, in "
        "colour within the feature's region, on the slice where that region is largest. The rows are the "
        f"development {evidence.unit} of each outcome whom cross-validation placed most clearly, so they "
        "look more different than most. A column shares one colour scale."
    )
    title = "The images behind the leading features"
    return Section(title, [Picture.of("feature_images", title, caption, figure, evidence.synthetic)])


def _leading(evidence: Evidence) -> list[str]:
    """The most important feature of each image and region."""
    importance = evidence.table("delivered_importance")
    measured = set(evidence.model.card.image_columns)
    by_image: dict[str, str] = {}
    for name in importance.loc[importance["mean_abs_shap"] > 0, "feature"]:
        if name in measured and evidence.data.records[name].family in ("Intensity", "Texture"):
            by_image.setdefault(_CLASS_ONWARD.sub("", name), name)
    return list(by_image.values())[:_SHOWN]


def _clearest(evidence: Evidence, outcome: int) -> str:
    ids = evidence.side("development")
    ids = ids[evidence.rows.loc[ids, "outcome"] == outcome]
    probability = evidence.scored(ids).prediction.mean(axis=0)
    return str(ids[probability.argmax() if outcome else probability.argmin()])
