"""Fitting the named models: grids, extensions and stacks, all on one set of inner folds."""

from dataclasses import dataclass, replace

import numpy as np

from radnest.fitted.pipeline import Pipeline
from radnest.fitted.scorers import Linear
from radnest.learning.validation.inner_folds import Fitted, InnerFolds, Member, Tuned, mean_of
from radnest.protocol.learning import ModelSettings
from radnest.protocol.models import Design, Extension, Grid, Learner, Stack
from radnest.stats.logistic import fit_logistic

_STACK_PENALTY = 1.0
"""On standardised terms, as scikit-learn's logistic regression has it. It keeps a separated fit finite."""


@dataclass(frozen=True, eq=False)
class NamedModel:
    """A named model, as far as the study has columns for it."""

    name: str
    design: Design
    features: str
    """The kinds of column that it uses."""
    learners: tuple[Learner, ...] = ()
    """A single model's own, a grid's cells, or the one that prepares a stack's clinical predictors."""
    sources: tuple["NamedModel", ...] = ()


class NamedModels:
    """Fits each at most once, however many others are built on it."""

    def __init__(self, inner: InnerFolds, settings: ModelSettings, whole_grid: bool) -> None:
        """`whole_grid` also tries the cells that could not be delivered, so that they can be shown."""
        self._inner, self._settings, self._whole_grid = inner, settings, whole_grid
        self._fitted: dict[str, Fitted] = {}

    def fitted(self, model: NamedModel) -> Fitted:
        if model.name not in self._fitted:
            self._fitted[model.name] = self._fit(model)
        return self._fitted[model.name]

    def _fit(self, model: NamedModel) -> Fitted:
        inner, design = self._inner, model.design
        if isinstance(design, Grid):
            return self._best_stable(model.learners, design.max_rsd)
        if isinstance(design, Stack):
            return _stacked(inner, [self.fitted(source) for source in model.sources], model.learners[0])
        if isinstance(design, Extension):
            base = self.fitted(model.sources[0])
            if model.features == model.sources[0].features:
                return replace(base, details={})
            changes = {"features": model.features, "clinical_selection": design.clinical_selection}
            return inner.refitted(inner.tuned(base.members[0].learner.model_copy(update=changes)))
        return inner.refitted(inner.tuned(model.learners[0]))

    def _best_stable(self, cells: tuple[Learner, ...], max_rsd: float) -> Fitted:
        """The best mean AUC among the stable cells; among all, if none is stable."""
        inner, may_deliver = self._inner, self._settings.may_deliver
        tried = [inner.tuned(cell) for cell in cells if self._whole_grid or may_deliver(cell.classifier)]
        rows = [self._row(one, max_rsd) for one in tried]
        merits = [(row["eligible"], row["learnt"], row["stable"], row["auc"]) for row in rows]
        best = merits.index(max(merits))
        grid = [row | {"chosen": int(at == best)} for at, row in enumerate(rows)]
        return replace(inner.refitted(tried[best]), details={"grid": grid})

    def _row(self, tuned: Tuned, max_rsd: float) -> dict:
        cell, aucs = tuned.learner, self._inner.aucs(tuned.scores)
        mean, sd = mean_of(aucs), float(np.nanstd(aucs, ddof=1))
        rsd = sd / max(mean, 1e-12)
        # Trees that find no split give everyone one score, and so an AUC of exactly ½ in every fold.
        learnt = all(np.ptp(tuned.scores[fold.repeat, fold.held]) > 0 for fold in self._inner.folds)
        return {
            **{name: getattr(cell, name) or "" for name in ("sequence", "region", "selection", "classifier")},
            "learnt": int(learnt),
            "auc": mean,
            "sd": sd,
            "rsd": rsd,
            "stable": int(learnt and mean > 0.5 and rsd < max_rsd),
            "eligible": int(self._settings.may_deliver(cell.classifier)),
        }


def _stacked(inner: InnerFolds, sources: list[Fitted], clinical: Learner) -> Fitted:
    """The regression sees each source's out-of-fold scores only: its own training rows would flatter it.

    The last member holds the clinical terms, if there are any, and the intercept.
    """
    y = inner.y
    scores = np.reshape([source.scores.mean(axis=0) for source in sources], (-1, len(y))).T
    out_of_fold = np.empty(inner.numbers.shape)
    for fold in inner.folds:
        encoder, sample = fold.training.prepared(clinical)
        regression = _regression(np.hstack([scores[~fold.held], sample.x]), y[~fold.held])
        unseen = np.hstack([scores[fold.held], encoder.transform(fold.unseen)])
        out_of_fold[fold.repeat, fold.held] = regression.score(unseen)
    encoder, sample = inner.whole.prepared(clinical)
    regression = _regression(np.hstack([scores, sample.x]), y)
    weights, coefficients = np.split(regression.coefficients, [len(sources)])
    members = [
        source.members[0]._replace(weight=float(weight))
        for source, weight in zip(sources, weights, strict=True)
    ]
    last = Member(clinical, Pipeline(encoder, Linear(coefficients, regression.intercept)))
    return Fitted([*members, last], out_of_fold, bounded=True)


def _regression(x: np.ndarray, y: np.ndarray) -> Linear:
    centre, scale = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 1e-9, x.std(axis=0), np.inf)
    design = np.column_stack([(x - centre) / scale, np.ones(len(y))])
    beta, _ = fit_logistic(design, y, penalty=np.append(np.full(x.shape[1], _STACK_PENALTY), 0))
    return Linear(beta[:-1] / scale, float(beta[-1] - (beta[:-1] / scale) @ centre))
