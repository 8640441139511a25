"""Refusing, before any work is done, a study that nested validation cannot handle."""

import math

from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError, listing
from radnest.extras import install_command, is_installed
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import Dataset
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol import Protocol
from radnest.protocol.learning import ModelSettings
from radnest.protocol.workflows import WORKFLOWS

_FEWEST_IN_ALL = 20


def refuse_unworkable(development: Dataset, protocol: Protocol) -> None:
    """Raise InputError if a package is missing, or there is no column, or too many or too few patients."""
    _refuse_methods_for_two_classes(development, protocol)
    _refuse_missing_packages(protocol)
    if development.features.shape[1] == 0:
        raise InputError("There is no column to predict from. Give scans, or name the sheet's predictors.")
    _refuse_unsuited_classifiers(development, protocol)
    _refuse_too_few_patients(development, protocol)


def for_outcome(protocol: Protocol, kind: OutcomeKind) -> Protocol:
    """Give the protocol with the kind's usual models in place of the settings that are at their defaults."""
    changes = {}
    for name, usual in kind.usual_models.items():
        if getattr(protocol.model, name) == ModelSettings.model_fields[name].default:
            changes[f"model.{name}"] = usual
    if not changes:
        return protocol
    return protocol.changed(changes)


def _refuse_methods_for_two_classes(development: Dataset, protocol: Protocol) -> None:
    """Raise InputError if the protocol needs two classes of patients, and the outcome has none."""
    kind = development.outcome_kind
    if kind.has_two_classes:
        return
    if protocol.preset in WORKFLOWS and WORKFLOWS[protocol.preset].paper:
        counts = kind.describe_counts(kind.patients_by_stratum(development.y, development.patients))
        raise InputError(
            f"The workflow “{WORKFLOWS[protocol.preset].title}” follows a paper that predicts a yes or a no, "
            f"and this study has {kind.in_words} ({counts}). Choose the recommended workflow "
            f"(--preset recommended). Or {kind.how_to_make_two_classes}."
        )
    model = protocol.model
    is_asked_for = {
        "model.selection": bool(model.classifiers) and model.selection != "none",
        "model.balance": model.balance != "weights",
        "model.blend": any(
            one.selection != "none" or one.clinical_selection or one.balance != "weights"
            for one in model.blend
        ),
        "model.named": bool(model.named),
        "model.min_sensitivity": model.min_sensitivity > 0,
        "model.min_specificity": model.min_specificity > 0,
        "report.analyses": not set(protocol.report.analyses) <= {"correlations", "feature_factors"},
    }
    settings = [name for name, is_set in is_asked_for.items() if is_set]
    if settings:
        raise InputError(
            f"Some settings ask for methods that need a yes/no outcome, and this study has {kind.in_words}. "
            f"Put {listing(settings)} back to the default."
        )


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
            raise InputError(
                f"A {classifier.title} cannot be fitted to {development.outcome_kind.in_words}. {advice}"
            )
        if classifier.most_rows is not None and len(development) > classifier.most_rows:
            raise InputError(
                f"A {classifier.title} needs too much memory and time for over {classifier.most_rows:,} "
                f"rows, and training would have {len(development):,}. {advice}"
            )


def _refuse_too_few_patients(development: Dataset, protocol: Protocol) -> None:
    """Every outer fold needs one of the scarcest patients, and its training rows one for every inner fold."""
    kind = development.outcome_kind
    y = development.y
    patients = development.patients
    obstacle = kind.why_unworkable(y, patients)
    if obstacle:
        raise InputError(obstacle)
    outer = protocol.validation.outer_folds
    inner = protocol.validation.inner_folds
    needed_in_training = max(inner, FEWEST_PATIENTS)
    needed = max(outer, math.ceil(needed_in_training * outer / (outer - 1)))
    if kind.scarcest(y, patients) < needed or patients.max() + 1 < _FEWEST_IN_ALL:
        raise InputError(
            f"Training would have {kind.describe_counts(kind.patients_by_stratum(y, patients))}. That is too "
            f"few: {outer} outer and {inner} inner folds need at least {needed} {kind.scarce_words}, and "
            f"{_FEWEST_IN_ALL} in all. Add patients, or hold out no test set (a test share of 0)."
        )
