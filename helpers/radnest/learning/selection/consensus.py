"""The main workflow's feature selection: three filters, then five selectors vote."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from radnest.learning.selection.boruta import boruta
from radnest.learning.selection.elastic_net import elastic_net
from radnest.learning.selection.filters import apply_filters, auc_distance, drop_correlated
from radnest.learning.selection.mrmr import information_mrmr, mrmr
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import SelectionSettings

SELECTORS = ("mrmr", "nmi_mrmr", "boruta", "l1", "elastic_net")


@dataclass(frozen=True, eq=False)
class Votes:
    kept: np.ndarray
    """Column indices, by votes and then by AUC. Never empty."""
    votes: np.ndarray
    """How many selectors chose each column."""
    by_selector: dict[str, np.ndarray]
    """For each of `SELECTORS`, whether it chose each column."""
    fell_back: bool
    """Too few columns had enough votes, so the next best were taken."""


def vote(
    x: np.ndarray, y: np.ndarray, settings: SelectionSettings, seed: int, groups: np.ndarray | None = None
) -> Votes:
    """Select among imputed, z-scored columns. `groups` keeps a patient's rows in one tuning fold."""
    table = SelectionTable.checked(x, y, seed, groups)
    x = table.x
    strength = auc_distance(x, table.y)
    passed = apply_filters(x, strength, settings)
    by_selector = {name: np.zeros(x.shape[1], dtype=bool) for name in SELECTORS}
    if len(passed):
        for name, chosen in zip(SELECTORS, _ballots(table.only(passed), settings), strict=True):
            by_selector[name][passed[chosen]] = True
    votes = np.sum(list(by_selector.values()), axis=0)
    ranking = np.lexsort((-strength, -votes))
    kept = ranking[votes[ranking] >= settings.votes_needed]
    fell_back = len(kept) < settings.min_features
    return Votes(_next_best(x, ranking, settings) if fell_back else kept, votes, by_selector, fell_back)


def _ballots(table: SelectionTable, settings: SelectionSettings) -> list[np.ndarray]:
    x, y, folds = table.x, table.y, table.held_out(settings.penalty_folds)
    return [
        mrmr(x, y, settings.mrmr_features),
        information_mrmr(x, y, settings.mrmr_features, settings.information_bins),
        boruta(x, y, settings.boruta_depth, settings.boruta_rounds, settings.boruta_alpha, table.seed),
        elastic_net(x, y, 1.0, folds),
        elastic_net(x, y, settings.l1_ratio, folds),
    ]


def _next_best(x: np.ndarray, ranking: np.ndarray, settings: SelectionSettings) -> np.ndarray:
    """The top of the ranking, passing over constant columns and near copies; the first, if none varies."""
    varying = ranking[x.var(axis=0)[ranking] >= settings.min_variance]
    if not len(varying):
        return ranking[:1]
    return drop_correlated(x, varying, settings.max_correlation)[: settings.min_features]


class ConsensusSelector(SelectorMixin, BaseEstimator):
    """`vote` as a scikit-learn transformer, for an outcome of two classes.

    It imputes medians and z-scores for its own use; `transform` returns the chosen columns as they came.
    After fitting, ``votes_`` holds the `Votes`.
    """

    def __init__(self, settings: SelectionSettings | None = None, random_state: int = 0) -> None:
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        x, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2)
        check_classification_targets(y)
        imputed = SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(x)
        self.votes_ = vote(
            StandardScaler().fit_transform(imputed),
            np.unique(y, return_inverse=True)[1],
            self.settings or SelectionSettings(),
            self.random_state,
            groups,
        )
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.votes_.kept)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags
