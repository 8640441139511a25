"""Where in the tumour the leading intensity or texture feature is high, at both ends of the predictions."""

import numpy as np

from radnest.measuring.local_features import leading_local_features
from radnest.report.document.parts import Paragraph, Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.feature_map import (
    COLOUR_PERCENTILES,
    MappedTumour,
    feature_map_figure,
    mapped_tumour,
)
from radnest.report.prose import Prose
from radnest.report.sections.examples import ends_of_the_predictions
from radnest.report.words import approximately

_PROSE = Prose(__name__)
_TITLE = "Where in the tumour a leading feature is high"
_IN_A_ROW = 3


def feature_map(evidence: Evidence) -> Section | None:
    """Map the final model's most important feature that has a map, if there is one."""
    importance = evidence.table("delivered_importance")
    leading = leading_local_features(importance, evidence.model.card.image_columns)
    if not leading:
        return None
    column = leading[0]

    rows: dict[str, list[MappedTumour]] = {}
    for title, words_by_id in ends_of_the_predictions(evidence, _IN_A_ROW).items():
        rows[title] = []
        for name, words in words_by_id.items():
            scan = evidence.mappable_scan(name, column)
            if scan is None:
                return None
            value = approximately(float(evidence.data.features[column][name]))
            modality = evidence.protocol.scans.modality_of(scan.feature.label)
            rows[title].append(mapped_tumour(scan, modality, f"{words}\nFeature value: {value}"))
    if all(np.isnan(tumour.values).all() for row in rows.values() for tumour in row):
        return None

    caption = _PROSE.write(
        "caption",
        evidence=evidence,
        name=evidence.name_of(column),
        rank=list(importance["feature"]).index(column) + 1,
        in_a_row=len(rows[title]),
        scan=scan,
        percentiles=COLOUR_PERCENTILES,
    )
    figure = feature_map_figure(rows, evidence.name_of(column))
    return Section(
        _TITLE,
        [Picture.of("feature_map", _TITLE, caption, figure, evidence.synthetic)],
        main_methods=[Paragraph(_PROSE.write("methods"), lead="Feature map.")],
    )
