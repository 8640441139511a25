"""The main workflow's feature selection: three filters, and then a vote of five selectors.

The filters drop columns that hardly vary, those with an AUC near ½, and the weaker of two that are nearly
the same.
"""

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
from radnest.learning.selection.elastic_net import LASSO, elastic_net
from radnest.learning.selection.filters import apply_filters, auc_distance, drop_correlated
from radnest.learning.selection.mrmr import information_mrmr, mrmr
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import SelectionSettings

SELECTORS = ("mrmr", "nmi_mrmr", "boruta", "l1", "elastic_net")


@dataclass(frozen=True, eq=False)
class Votes:
    """The result of one vote."""

    kept: np.ndarray
    """The indices of the selected columns, ordered by votes and then by |AUC − ½|. There is at least one."""
    votes: np.ndarray
    """How many selectors chose each column."""
    by_selector: dict[str, np.ndarray]
    """For each of `SELECTORS`, whether it chose each column."""
    fell_back: bool
    """Whether too few columns had enough votes, so that the next best were taken."""


def vote(
    x: np.ndarray, y: np.ndarray, settings: SelectionSettings, seed: int, groups: np.ndarray | None = None
) -> Votes:
    """Filter the columns, let the five selectors vote on the rest, and keep those with enough votes.

    `groups` names each row's patient, whose rows then stay in one fold while the penalties are tuned.
    """
    table = SelectionTable.checked(x, y, seed, groups)
    strength = auc_distance(table.x, table.y)  # |AUC − ½|
    passed = apply_filters(table.x, strength, settings)

    by_selector = {name: np.zeros(len(strength), dtype=bool) for name in SELECTORS}
    if len(passed) > 0:
        for name, chosen in _run_selectors(table.only(passed), settings).items():
            by_selector[name][passed[chosen]] = True
    votes = np.sum(list(by_selector.values()), axis=0)

    ranking = np.lexsort((-strength, -votes))  # The last key comes first: by votes, and then by strength.
    kept = ranking[votes[ranking] >= settings.votes_needed]
    fell_back = len(kept) < settings.min_features
    if fell_back:
        kept = _next_best(table.x, ranking, settings)
    return Votes(kept, votes, by_selector, fell_back)


def _run_selectors(table: SelectionTable, settings: SelectionSettings) -> dict[str, np.ndarray]:
    """Give the indices of the columns that each of `SELECTORS` chooses."""
    x = table.x
    y = table.y
    folds = table.held_out(settings.penalty_folds)
    return {
        "mrmr": mrmr(x, y, settings.mrmr_features),
        "nmi_mrmr": information_mrmr(x, y, settings.mrmr_features, settings.information_bins),
        "boruta": boruta(
            x, y, settings.boruta_depth, settings.boruta_rounds, settings.boruta_alpha, table.seed
        ),
        "l1": elastic_net(x, y, LASSO, folds),
        "elastic_net": elastic_net(x, y, settings.l1_ratio, folds),
    }


def _next_best(x: np.ndarray, ranking: np.ndarray, settings: SelectionSettings) -> np.ndarray:
    """Give the first `min_features` columns of the ranking, passing over constant ones and near copies.

    If no column varies, the first is given all the same, so that the selection is never empty.
    """
    varies = x.var(axis=0) >= settings.min_variance
    varying = ranking[varies[ranking]]
    if len(varying) == 0:
        return ranking[:1]
    distinct = drop_correlated(x, varying, settings.max_correlation)
    return distinct[: settings.min_features]


class ConsensusSelector(SelectorMixin, BaseEstimator):
    """The consensus vote as a scikit-learn transformer, for an outcome of two classes.

    It imputes medians and z-scores for its own use, and `transform` gives the chosen columns as they came.

    Args:
        settings: The filters' and selectors' settings. The defaults are those of a study.
        random_state: Fixes the folds and Boruta's forests.

    Attributes:
        votes_: After fitting, the `Votes` with each selector's choice.
    """

    def __init__(self, settings: SelectionSettings | None = None, random_state: int = 0) -> None:
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Hold the vote. If a patient has several rows, `groups` should name each row's patient."""
        x, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2)
        check_classification_targets(y)
        imputed = SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(x)
        scaled = StandardScaler().fit_transform(imputed)
        _, class_numbers = np.unique(y, return_inverse=True)
        settings = self.settings or SelectionSettings()
        self.votes_ = vote(scaled, class_numbers, settings, self.random_state, groups)
        return self

    def _get_support_mask(self) -> np.ndarray:
        """Tell for each column whether it was kept. scikit-learn builds `transform` on this."""
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.votes_.kept)

    def __sklearn_tags__(self) -> Tags:
        """Tell scikit-learn that values may be missing, and that an outcome of two classes is needed."""
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags
