"""This module makes sure that what leaves a study is complete and safe, if an earlier release made it."""

from dataclasses import replace

from radnest.errors import InputError, listing
from radnest.model.frozen import FrozenModel, load_quietly
from radnest.study.sharing.private_names import without_private_names
from radnest.study.steps.running import is_out_of_date
from radnest.study.store.folder import STEPS
from radnest.study.study import Study


def make_ready_to_share(study: Study) -> None:
    """Refuse results that hold identifiers, and make again any that were edited and have no spare copy."""
    review = study.earlier_results
    if review is None:
        return
    if review.used_identifiers:
        raise InputError(
            "These results cannot be shared, because hospital numbers, birth dates or the like were among "
            "the predictors, and stand in the model and its tables. Run the study again first."
        )

    lacking = []
    for step in STEPS:
        whole = study.folder.files_of(step)
        lacking += [name for name in study.folder.checksums(step) if name not in whole]
    if not lacking:
        return
    if review.faults or study.draft().questions or is_out_of_date(study.patients(), "train"):
        raise InputError(
            f"The study has no copy of {listing(lacking)} as radnest wrote it, and only such files are "
            "shared. Run the study again first. Any version that you edited is kept."
        )
    study.workers.say(f"Making {listing(lacking)} again. Any version that you edited is kept beside it.")
    study.run(_last_finished_step(study))


def refuse_if_model_is_out_of_date(study: Study) -> None:
    """Raise InputError if the settings or the data have changed since the model was trained.

    It stands if there is nothing to compare it with: the sheet and its copy are lost, or the sheet of an
    earlier release's study raises a question that that release did not ask.
    """
    if not all(sheet.is_at_hand(study.folder) for sheet in study.inputs.sheets):
        return
    if study.earlier_results and study.draft().questions:
        return
    if study.is_out_of_date("train"):
        raise InputError(
            "The settings or the data have changed since the model was trained. Run the study again first."
        )


def model_to_share(study: Study) -> FrozenModel:
    """Give the study's model. That of an earlier release loses the names that could identify someone."""
    model = load_quietly(study.folder.path)
    if not model.card.upgraded_from:
        return model
    patients = study.patients_of(study.draft())
    return replace(model, protocol=without_private_names(model.protocol, patients))


def _last_finished_step(study: Study) -> str:
    return [step for step in STEPS if study.folder.checksums(step)][-1]
