"""Fitting any part in one set of inner folds: a single learner, or a named grid, extension or stack."""

from dataclasses import replace

import numpy as np

from radnest.fitted.pipeline import Pipeline
from radnest.fitted.scorers import Linear
from radnest.learning.candidate_models import NamedModel, Part
from radnest.learning.validation.inner_folds import FittedPart, InnerFolds, Member, Tuned, mean_over_folds
from radnest.protocol.learning import ModelSettings
from radnest.protocol.models import Extension, Grid, Learner, Stack
from radnest.stats.logistic import fit_logistic

_STACK_PENALTY = 1.0
"""The ridge penalty on standardised terms, as in scikit-learn. It keeps a separated fit finite."""


class PartFitter:
    """Fits parts in one set of inner folds. A named model is fitted once, however many are built on it."""

    def __init__(self, inner: InnerFolds, settings: ModelSettings, whole_grid: bool) -> None:
        """With `whole_grid`, a grid also tries the cells that could not be final, for the report."""
        self._inner = inner
        self._settings = settings
        self._whole_grid = whole_grid
        self._fitted: dict[str, FittedPart] = {}

    def fit(self, part: Part) -> FittedPart:
        """Tune the part in the inner folds, and refit it on all their rows."""
        if isinstance(part, Learner):
            return self._inner.refit(self._inner.tune(part))
        if part.name not in self._fitted:
            self._fitted[part.name] = self._fit_named(part)
        return self._fitted[part.name]

    def _fit_named(self, model: NamedModel) -> FittedPart:
        design = model.design
        if isinstance(design, Grid):
            return self._fit_grid(model.learners, design.max_rsd)
        if isinstance(design, Stack):
            sources = [self.fit(source) for source in model.sources]
            return _fit_stack(self._inner, sources, model.learners[0])
        if isinstance(design, Extension):
            return self._fit_extension(model, design)
        return self.fit(model.learners[0])

    def _fit_extension(self, model: NamedModel, design: Extension) -> FittedPart:
        """Fit the learner that the base model settled on again, with the clinical predictors added."""
        base = self.fit(model.sources[0])
        if model.is_a_copy:
            return replace(base, details={})
        changes = {"features": model.features, "clinical_selection": design.clinical_selection}
        return self.fit(base.members[0].learner.model_copy(update=changes))

    def _fit_grid(self, cells: tuple[Learner, ...], max_rsd: float) -> FittedPart:
        """Refit the stable cell that does best in the inner folds; or the best of all, if none is stable."""
        if not self._whole_grid:
            cells = tuple(cell for cell in cells if self._settings.may_be_final(cell.classifier))
        tried = [self._inner.tune(cell) for cell in cells]
        rows = [self._grid_row(tuned, max_rsd) for tuned in tried]
        measure = self._inner.outcome_kind.measure
        merits = [(row["eligible"], row["learnt"], row["stable"], row[measure]) for row in rows]
        best = merits.index(max(merits))
        for place, row in enumerate(rows):
            row["chosen"] = int(place == best)
        return replace(self._inner.refit(tried[best]), details={"grid": rows})

    def _grid_row(self, tuned: Tuned, max_rsd: float) -> dict:
        """Give a cell's row of grid.csv. The RSD is the inner folds' standard deviation over their mean."""
        kind = self._inner.outcome_kind
        cell = tuned.learner
        by_fold = self._inner.discrimination_by_fold(tuned.scores)
        mean = mean_over_folds(by_fold)
        sd = float(np.nanstd(by_fold, ddof=1))
        rsd = sd / max(mean, 1e-12)
        # Trees that find no split give everyone one score, and so do exactly as well as chance in every fold.
        scores_vary = all(np.ptp(tuned.scores[fold.repeat, fold.held_out]) > 0 for fold in self._inner.folds)
        return {
            "sequence": cell.sequence or "",
            "region": cell.region or "",
            "selection": cell.selection,
            "classifier": cell.classifier,
            "learnt": int(scores_vary),
            kind.measure: mean,
            "sd": sd,
            "rsd": rsd,
            "stable": int(scores_vary and mean > kind.chance and rsd < max_rsd),
            "eligible": int(self._settings.may_be_final(cell.classifier)),
        }


def _fit_stack(inner: InnerFolds, sources: list[FittedPart], clinical: Learner) -> FittedPart:
    """Fit a logistic regression to the sources' scores and the clinical terms.

    It sees each source's out-of-fold scores only, since a source's own training rows would flatter it. The
    last member of the result holds the clinical terms, if there are any, and the intercept.

    The stack's own inner scores reuse the folds that gave the sources' scores, so they are slightly
    optimistic. They set only the link and the threshold; an outer fold's held-out rows have no part in any
    of this, so the reported performance is not affected.
    """
    y = inner.y
    scores = np.empty((len(y), len(sources)), order="F")
    for column, source in enumerate(sources):
        scores[:, column] = source.scores.mean(axis=0)

    out_of_fold = np.empty(inner.fold_numbers.shape)
    for fold in inner.folds:
        encoder, sample = fold.training.prepare(clinical)
        in_training = ~fold.held_out
        regression = _fit_regression(np.hstack([scores[in_training], sample.x]), y[in_training])
        unseen = np.hstack([scores[fold.held_out], encoder.transform(fold.unseen)])
        out_of_fold[fold.repeat, fold.held_out] = regression.score(unseen)

    encoder, sample = inner.whole.prepare(clinical)
    regression = _fit_regression(np.hstack([scores, sample.x]), y)
    weights, clinical_coefficients = np.split(regression.coefficients, [len(sources)])
    members = []
    for source, weight in zip(sources, weights, strict=True):
        members.append(replace(source.members[0], weight=float(weight)))
    members.append(Member(clinical, Pipeline(encoder, Linear(clinical_coefficients, regression.intercept))))
    return FittedPart(members, out_of_fold, bounded=True)


def _fit_regression(x: np.ndarray, y: np.ndarray) -> Linear:
    """Fit a ridge logistic regression to standardised terms, and state it on their own scale."""
    centre = x.mean(axis=0)
    varies = np.ptp(x, axis=0) > 1e-9
    scale = np.where(varies, x.std(axis=0), np.inf)  # A constant term gets a coefficient of 0.
    design = np.column_stack([(x - centre) / scale, np.ones(len(y))])
    penalty = np.append(np.full(x.shape[1], _STACK_PENALTY), 0)
    beta, _ = fit_logistic(design, y, penalty=penalty)
    coefficients = beta[:-1] / scale
    return Linear(coefficients, float(beta[-1] - coefficients @ centre))
