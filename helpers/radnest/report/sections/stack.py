"""A delivered stack's terms: the patients' values of them, and the nomogram that the frozen model is."""

import numpy as np
import pandas as pd

from radnest.fitted.pipeline import Pipeline
from radnest.fitted.predictor import Predictor
from radnest.report.evidence import Evidence
from radnest.report.words import capital
from radnest.stats.nomogram import Nomogram, round_marks


def scores_of(evidence: Evidence, ids: pd.Index | None = None) -> pd.DataFrame:
    """A delivered stack's scores, in its members' order. By default the development set's, out of fold."""
    ids, table = evidence.side("development") if ids is None else ids, evidence.read("scores")
    if table is None:
        return pd.DataFrame(index=ids)
    return table.set_index("id").drop(columns="split").loc[ids].rename(columns=capital)


def clinical_of(evidence: Evidence, columns: list[str]) -> pd.DataFrame:
    """The development patients' values, with 0 and 1 as no and yes."""
    frame = evidence.development.features[[name for name in evidence.clinical if name in columns]]
    return frame.assign(
        **{name: frame[name].map({0: "no", 1: "yes"}) for name in frame if _is_yes_no(frame[name])}
    )


def nomogram_of(predictor: Predictor, scores: pd.DataFrame, features: pd.DataFrame) -> Nomogram:
    """It gives exactly the frozen model's probability. The tables only say which values to mark."""
    clinical, slope = predictor.members[-1], predictor.link.slope
    effects = {}
    for (name, values), weight in zip(scores.items(), predictor.weights, strict=False):
        marks = round_marks(values.to_numpy())
        effects[str(name)] = pd.Series(slope * weight * marks, marks)
    for name in clinical.encoder.columns:
        effects[name] = slope * predictor.weights[-1] * _effect(clinical, features[name])
    at_zero = predictor.weights[-1] * clinical.scorer.score(np.zeros((1, len(clinical.encoder.terms))))
    return Nomogram.of(predictor.link.linear_predictor(at_zero).item(), effects)


def _effect(clinical: Pipeline, values: pd.Series) -> pd.Series:
    """What each of the column's marks adds to the score."""
    encoder, name = clinical.encoder, str(values.name)
    marks = encoder.categories.get(name) or list(round_marks(values[np.isfinite(values)].to_numpy(float)))
    frame = pd.DataFrame({name: marks}).reindex(columns=encoder.columns)
    shares = clinical.shap_values(frame, background=np.zeros((1, len(encoder.terms))))[name]
    effect = pd.Series(shares.to_numpy(), marks)
    return effect.loc[[0, 1]].set_axis(["no", "yes"]) if _is_yes_no(values) else effect


def _is_yes_no(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and set(values.dropna()) == {0, 1}
