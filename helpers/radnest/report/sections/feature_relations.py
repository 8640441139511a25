"""How the delivered model's image features relate to each other and to the clinical factors."""

import numpy as np
import pandas as pd

from radnest.columns import CLINICAL, Origin, readable_name
from radnest.report.document.parts import Block, Paragraph, Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.factors import factor_figure
from radnest.report.figures.heat_maps import correlation_figure
from radnest.report.sections.subgroups import levels_of
from radnest.report.tables.characteristics import as_categories

_MOST_PLACES = 3
_SAMPLED, _MOST_CORRELATED = 100, 20
_TOP, _MOST_FACTORS = 5, 3


def correlations(evidence: Evidence) -> Section | None:
    if not evidence.asks_for("correlations"):
        return None
    features, blocks = evidence.development.features, list[Block]()
    images = [name for name in features if not evidence.data.records[name].is_clinical]
    for place, used in _leading(evidence, _MOST_CORRELATED).items():
        offered = [name for name in images if evidence.data.records[name].origin == place]
        sample = [offered[at] for at in np.unique(np.linspace(0, len(offered) - 1, _SAMPLED).astype(int))]
        maps = {
            "all": (sample, f"{len(sample)} of the {len(offered):,} features ({place}), evenly spaced"),
            "selected": (used, f"the model's {len(used)} leading features ({place})"),
        }
        caption = (
            "In the development set. Strong colours off the diagonal mean that features repeat each other."
        )
        for kind, (columns, words) in maps.items():
            if len(columns) > 1:
                name, figure = f"correlations_{_slug(place)}_{kind}", correlation_figure(features[columns])
                blocks.append(
                    Picture.of(name, f"Correlations among {words}", caption, figure, evidence.synthetic)
                )
    return Section(
        "Correlations between features", blocks or [Paragraph("The model has too few image features.")]
    )


def feature_factors(evidence: Evidence) -> Section | None:
    if not evidence.asks_for("feature_factors"):
        return None
    title, factors, leading = (
        "Leading features and clinical factors",
        _factors(evidence),
        _leading(evidence, _TOP),
    )
    if factors.empty or not leading:
        return Section(title, [Paragraph("This needs a model with image features, and a clinical factor.")])
    caption = (
        "The image features with the largest mean |SHAP|, across the levels of each clinical factor, in the "
        "development set. With this many tests, take only a p under 0.01 as a sign that a feature mirrors a "
        "factor."
    )
    blocks: list[Block] = [
        Picture.of(
            f"factors_{_slug(place)}",
            f"Leading features ({place}) by {', '.join(map(readable_name, factors))}",
            caption,
            factor_figure(evidence.development.features[columns], factors),
            evidence.synthetic,
        )
        for place, columns in leading.items()
    ]
    return Section(title, blocks)


def _leading(evidence: Evidence, most: int) -> dict[Origin, list[str]]:
    """The delivered model's image features by where they were measured, the weightiest first."""
    used, by_place = set(evidence.model.predictor.columns), dict[Origin, list[str]]()
    for name in evidence.table("delivered_importance")["feature"]:
        if name in used and not evidence.data.records[name].is_clinical:
            by_place.setdefault(evidence.data.records[name].origin, []).append(name)
    return {place: names[:most] for place, names in list(by_place.items())[:_MOST_PLACES]}


def _factors(evidence: Evidence) -> pd.DataFrame:
    """The model's own clinical predictors, then other categories. A measurement is cut at its median."""
    features = evidence.development.features
    own = [name for name in evidence.table("delivered_importance")["feature"] if name in evidence.clinical]
    others = [
        name for name in evidence.clinical if as_categories(features[name], evidence.patients) is not None
    ]
    others.sort(key=CLINICAL.__contains__)  # Those that the user named come before the template's.
    levels = {name: levels_of(features[name], evidence.patients) for name in dict.fromkeys([*own, *others])}
    factors = {
        name: pd.Series(pd.Categorical.from_codes(_codes(features.index, parts), list(parts)), features.index)
        for name, parts in levels.items()
        if len(parts) > 1
    }
    return pd.DataFrame(dict(list(factors.items())[:_MOST_FACTORS]))


def _codes(ids: pd.Index, parts: dict[str, pd.Index]) -> np.ndarray:
    return np.select([ids.isin(members) for members in parts.values()], range(len(parts)), -1)


def _slug(place: Origin) -> str:
    return "_".join(filter(None, place))
