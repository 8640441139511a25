"""Refusing, before any work is done, a study that nested validation cannot handle."""

import math

from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError, listing
from radnest.extras import install_command, is_installed
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import Dataset
from radnest.protocol import Protocol

_FEWEST_IN_ALL = 20


def refuse_unworkable(development: Dataset, protocol: Protocol) -> None:
    """Raise InputError if a package is missing, or there is no column, or too many or too few patients."""
    _refuse_missing_packages(protocol)
    if development.features.shape[1] == 0:
        raise InputError("There is no column to predict from. Give scans, or name the sheet's predictors.")
    _refuse_unsuited_classifiers(development, protocol)
    _refuse_too_few_patients(development, protocol)


def _refuse_missing_packages(protocol: Protocol) -> None:
    missing = {}
    for name in sorted(protocol.model.all_classifiers):
        classifier = CLASSIFIERS[name]
        if classifier.can_be_final and classifier.package and not is_installed(classifier.package):
            missing[name] = classifier.package
    if missing:
        verb = "are" if len(missing) > 1 else "is"
        raise InputError(
            f"This protocol needs {listing(missing)}, which {verb} not installed. "
            f"Run: {install_command(*missing.values())}"
        )


def _refuse_unsuited_classifiers(development: Dataset, protocol: Protocol) -> None:
    for name in sorted(protocol.model.all_classifiers):
        classifier = CLASSIFIERS[name]
        advice = f"Take {name} out of model.classifiers."
        if development.outcome_kind.name not in classifier.outcomes:
            raise InputError(f"A {classifier.title} cannot be fitted to this kind of outcome. {advice}")
        if classifier.most_rows is not None and len(development) > classifier.most_rows:
            raise InputError(
                f"A {classifier.title} needs too much memory and time for over {classifier.most_rows:,} "
                f"rows, and training would have {len(development):,}. {advice}"
            )


def _refuse_too_few_patients(development: Dataset, protocol: Protocol) -> None:
    """Every outer fold needs a patient of each stratum, and its training rows one for every inner fold."""
    kind = development.outcome_kind
    counts = kind.patients_by_stratum(development.y, development.patients)
    found = f"Training would have {kind.describe_counts(counts)}."
    if min(counts) == 0:
        raise InputError(
            f"{found} A model needs both outcomes to learn from. Check how the outcome is defined."
        )
    outer = protocol.validation.outer_folds
    inner = protocol.validation.inner_folds
    needed_in_training = max(inner, FEWEST_PATIENTS)
    needed = max(outer, math.ceil(needed_in_training * outer / (outer - 1)))
    if min(counts) < needed or development.patients.max() + 1 < _FEWEST_IN_ALL:
        raise InputError(
            f"{found} That is too few: {outer} outer and {inner} inner folds need at least {needed} of "
            f"each, and {_FEWEST_IN_ALL} in all. Add patients, or hold out no test set (a test share of 0)."
        )
