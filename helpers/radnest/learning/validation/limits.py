"""Studies that nested validation cannot handle are refused before any work is done."""

import math

from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError, counted, listing
from radnest.extras import install_command, is_installed
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import Dataset
from radnest.learning.validation.folds import class_counts
from radnest.protocol import Protocol

_FEWEST_IN_ALL = 20


def refuse_unworkable(development: Dataset, protocol: Protocol) -> None:
    _refuse_unequipped(protocol)
    if not development.features.shape[1]:
        raise InputError("There is no column to predict from. Give scans, or name the sheet's predictors.")
    for name in sorted(protocol.model.all_classifiers):
        classifier = CLASSIFIERS[name]
        if classifier.most_rows is not None and len(development) > classifier.most_rows:
            raise InputError(
                f"A {classifier.title} needs too much memory and time for over {classifier.most_rows:,} "
                f"rows, and training would have {len(development):,}. Take {name} out of model.classifiers."
            )
    without, events = class_counts(development.y, development.patients)
    found = f"Training would have {counted(events, 'patient')} with the event and {without} without."
    if not min(without, events):
        raise InputError(
            f"{found} A model needs both outcomes to learn from. Check how the outcome is defined."
        )
    outer, inner = protocol.validation.outer_folds, protocol.validation.inner_folds
    needed = max(outer, math.ceil(max(inner, FEWEST_PATIENTS) * outer / (outer - 1)))
    if min(without, events) < needed or development.patients.max() + 1 < _FEWEST_IN_ALL:
        raise InputError(
            f"{found} That is too few: {outer} outer and {inner} inner folds need at least {needed} of "
            f"each, and {_FEWEST_IN_ALL} in all. Add patients, or hold out no test set (a test share of 0)."
        )


def _refuse_unequipped(protocol: Protocol) -> None:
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
