"""Fitting each classifier. All but those in `UNWEIGHTED` weigh the two classes equally."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier

from radnest.classifiers import tabpfn as foundation
from radnest.classifiers import tree_models
from radnest.classifiers.pruning import pruned
from radnest.classifiers.sample import Sample
from radnest.classifiers.tree_growing import forest_mean, grow_extra_trees
from radnest.fitted.scorers import Forest, KernelSum, Linear, NaiveBayes, Neighbours, Scorer
from radnest.protocol.classifiers import Candidate, Classifier
from radnest.stats.logistic import fit_logistic

UNWEIGHTED = ("gaussian_process", "knn", "tabpfn")
_WIDEST_FOR_NEWTON = 100


def fit(classifier: Classifier, candidate: Candidate, sample: Sample) -> Scorer:
    if not sample.x.shape[1]:
        return Linear(np.zeros(0), 0.0)
    return _FITTERS[classifier](sample, **candidate)


def quick_score(scorer: Scorer, x: np.ndarray) -> np.ndarray:
    """Exactly ``scorer.score(x)``, compiled where that pays."""
    return scorer.from_mean(forest_mean(scorer.trees, x)) if isinstance(scorer, Forest) else scorer.score(x)


def _naive_bayes(sample: Sample, smoothing: float) -> Scorer:
    classes = [sample.x[sample.y == label] for label in (0, 1)]
    floor = smoothing * (sample.x.var(axis=0).max() or 1)
    return NaiveBayes(
        np.array([rows.mean(axis=0) for rows in classes]),
        np.array([rows.var(axis=0) + floor for rows in classes]),
    )


def _gaussian_process(sample: Sample, length: float, variance: float) -> Scorer:
    """Laplace's approximation (Rasmussen and Williams, algorithm 3.1). `length` is per √column."""
    length *= sample.x.shape[1] ** 0.5
    kernel = variance * np.exp(sample.squared_distances / (-2 * length**2))
    latent = np.zeros(len(kernel))
    for _ in range(50):
        p = expit(latent)
        noise = 1 / np.maximum(p * (1 - p), 1e-10)
        noisy = kernel.copy()
        noisy.flat[:: len(kernel) + 1] += noise
        factor = cho_factor(noisy.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve(factor, latent + noise * (sample.y - p), check_finite=False)
        latent, before = kernel @ weights, latent
        if np.abs(latent - before).max() < 1e-4:  # Newton's next step would be about its square.
            break
    return KernelSum(sample.x, variance * weights, length)


def _extra_trees(
    sample: Sample, trees: float, min_leaf: float, max_depth: float, feature_power: float
) -> Scorer:
    tried = max(round(sample.x.shape[1] ** feature_power), 1)
    shape = int(trees), int(min_leaf), int(max_depth), tried
    grown = grow_extra_trees(sample.x, sample.y, sample.weights, *shape, sample.seed, sample.patients)
    return Forest(
        pruned(grown, sample.x[sample.real], sample.patients[sample.real]) if sample.synthetic else grown
    )


def _logistic(sample: Sample, c: float) -> Scorer:
    width = sample.x.shape[1]
    if width > _WIDEST_FOR_NEWTON:
        # Weights times c give the same fit as C=c, which scikit-learn 1.10 deprecates.
        return _linear(LogisticRegression(tol=1e-6, max_iter=1000), sample, c)
    design = np.column_stack([sample.x, np.ones(len(sample.y))])
    beta, _ = fit_logistic(design, sample.y, sample.weights, np.append(np.full(width, 1 / c), 0))
    return Linear(beta[:-1], float(beta[-1]))


def _ridge(sample: Sample, variance: float) -> Scorer:
    """Logistic regression whose log-odds have this variance a priori, however many columns there are."""
    return _logistic(sample, variance / sample.x.shape[1])


def _ridge_classifier(sample: Sample, alpha: float) -> Scorer:
    """Penalised least squares on outcomes of −1 and 1."""
    return _linear(RidgeClassifier(alpha), sample)


def _svm(sample: Sample, c: float) -> Scorer:
    from sklearn.svm import SVC

    gamma = 1 / (sample.x.shape[1] * (sample.x.var() or 1))
    model = SVC(C=c, gamma=gamma).fit(sample.x, sample.y, sample_weight=sample.weights)
    return KernelSum(
        model.support_vectors_, model.dual_coef_[0], (2 * gamma) ** -0.5, float(model.intercept_[0])
    )


def _knn(sample: Sample, neighbours: float) -> Scorer:
    return Neighbours(sample.x, sample.y.astype(float), int(neighbours))


def _sgd(sample: Sample, alpha: float, l1_ratio: float) -> Scorer:
    model = SGDClassifier(
        "log_loss", penalty="elasticnet", alpha=alpha, l1_ratio=l1_ratio, tol=1e-4, random_state=sample.seed
    )
    return _linear(model, sample)


def _linear(
    model: LogisticRegression | RidgeClassifier | SGDClassifier, sample: Sample, c: float = 1
) -> Scorer:
    with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The folds judge the fit as it is.
        warnings.simplefilter("ignore", DeprecationWarning)  # scikit-learn 1.6's call to SciPy 1.16.
        model.fit(sample.x, sample.y, sample_weight=c * sample.weights)
    return Linear(model.coef_.ravel(), model.intercept_.item())


_FITTERS: dict[Classifier, Callable[..., Scorer]] = {
    "naive_bayes": _naive_bayes,
    "gaussian_process": _gaussian_process,
    "extra_trees": _extra_trees,
    "logistic": _logistic,
    "sgd": _sgd,
    "ridge": _ridge,
    "ridge_classifier": _ridge_classifier,
    "decision_tree": tree_models.decision_tree,
    "random_forest": tree_models.random_forest,
    "svm": _svm,
    "knn": _knn,
    "xgboost": tree_models.xgboost,
    "lightgbm": tree_models.lightgbm,
    "catboost": tree_models.catboost,
    "tabpfn": foundation.tabpfn,
}
