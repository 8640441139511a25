"""How the final model's image features relate to each other, and to the clinical factors."""

import numpy as np
import pandas as pd

from radnest.columns import CLINICAL, Origin, readable_name
from radnest.report.document.parts import Block, Paragraph, Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.factors import factor_figure
from radnest.report.figures.heat_maps import correlation_figure
from radnest.report.prose import Prose
from radnest.report.sections.common import ids_by_level
from radnest.report.tables.characteristics import as_categories

_PROSE = Prose(__name__)
_MOST_ORIGINS = 3
"""Figures are drawn for no more combinations of sequence and region than this."""
_CANDIDATES_CORRELATED = 100
_LEADING_CORRELATED = 20
_LEADING_BY_FACTOR = 5
_MOST_FACTORS = 3


def correlations(evidence: Evidence) -> Section | None:
    """Draw the correlations among each origin's candidate and leading features, if the protocol asks."""
    if not evidence.asks_for("correlations"):
        return None
    blocks: list[Block] = []
    for origin, leading in _leading_by_origin(evidence, _LEADING_CORRELATED).items():
        name = f"correlations_{_in_a_file_name(origin)}"
        candidates = _candidates_from(evidence, origin)
        places = np.linspace(0, len(candidates) - 1, _CANDIDATES_CORRELATED).astype(int)
        sample = [candidates[place] for place in np.unique(places)]
        if len(sample) > 1:
            words = f"{len(sample)} of the {len(candidates):,} features ({origin}), evenly spaced"
            blocks.append(_correlation_map(evidence, sample, f"{name}_all", words))
        if len(leading) > 1:
            words = f"the model's {len(leading)} leading features ({origin})"
            blocks.append(_correlation_map(evidence, leading, f"{name}_selected", words))
    if not blocks:
        blocks.append(Paragraph("The model has too few image features."))
    return Section("Correlations between features", blocks)


def feature_factors(evidence: Evidence) -> Section | None:
    """Draw the leading image features across the levels of clinical factors, if the protocol asks."""
    if not evidence.asks_for("feature_factors"):
        return None
    title = "Leading features and clinical factors"
    factors = _clinical_factors(evidence)
    leading_by_origin = _leading_by_origin(evidence, _LEADING_BY_FACTOR)
    if factors.empty or not leading_by_origin:
        return Section(title, [Paragraph("This needs a model with image features, and a clinical factor.")])

    factor_names = ", ".join(readable_name(name) for name in factors)
    blocks: list[Block] = []
    for origin, leading in leading_by_origin.items():
        picture = Picture.of(
            f"factors_{_in_a_file_name(origin)}",
            f"Leading features ({origin}) by {factor_names}",
            _PROSE.write("factors_caption"),
            factor_figure(evidence.development.features[leading], factors),
            evidence.synthetic,
        )
        blocks.append(picture)
    return Section(title, blocks)


def _correlation_map(evidence: Evidence, columns: list[str], name: str, words: str) -> Picture:
    figure = correlation_figure(evidence.development.features[columns])
    caption = _PROSE.write("correlations_caption")
    return Picture.of(name, f"Correlations among {words}", caption, figure, evidence.synthetic)


def _candidates_from(evidence: Evidence, origin: Origin) -> list[str]:
    """Give all the image features that were measured in one sequence and region."""
    names = []
    for name in evidence.data.features:
        record = evidence.data.records[name]
        if not record.is_clinical and record.origin == origin:
            names.append(name)
    return names


def _leading_by_origin(evidence: Evidence, most: int) -> dict[Origin, list[str]]:
    """Give the final model's image features by where they were measured, the weightiest first."""
    used = set(evidence.model.predictor.columns)
    by_origin: dict[Origin, list[str]] = {}
    for name in evidence.table("delivered_importance")["feature"]:
        if name in used and not evidence.data.records[name].is_clinical:
            by_origin.setdefault(evidence.data.records[name].origin, []).append(name)
    first_origins = list(by_origin)[:_MOST_ORIGINS]
    return {origin: by_origin[origin][:most] for origin in first_origins}


def _clinical_factors(evidence: Evidence) -> pd.DataFrame:
    """Give the development set's levels of a few clinical factors. A measurement is cut at its median.

    The model's own clinical predictors come first, and then other categories. Among those, the columns that
    the user named come before the template's.
    """
    features = evidence.development.features
    names = [name for name in evidence.table("delivered_importance")["feature"] if name in evidence.clinical]
    for name in sorted(evidence.clinical, key=lambda name: name in CLINICAL):
        if name not in names and as_categories(features[name], evidence.patients) is not None:
            names.append(name)

    factors = {}
    for name in names:
        levels = ids_by_level(features[name], evidence.patients)
        if len(levels) < 2:
            continue
        factor = pd.Series(index=features.index, dtype=pd.CategoricalDtype(list(levels)))
        for level, ids in levels.items():
            factor.loc[ids] = level
        factors[name] = factor
        if len(factors) == _MOST_FACTORS:
            break
    return pd.DataFrame(factors)


def _in_a_file_name(origin: Origin) -> str:
    if origin.sequence:
        return f"{origin.sequence}_{origin.region}"
    return origin.region
