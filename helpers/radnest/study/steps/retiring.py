"""This module moves the results that no longer stand to `previous/`, where they cannot mislead."""

from contextlib import suppress
from pathlib import Path

from radnest.errors import InputError
from radnest.model.bundled import member_of
from radnest.model.frozen import MODEL_FILE, load_quietly
from radnest.study.store.disk import move, read_if_there
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum


def retire_outdated_results(folder: Folder, keys: dict[str, str]) -> None:
    """Retire each step's results unless they have its key, the last step's first.

    If the model still stands, they go to `previous/same_model/`, so an earlier model keeps its own report.
    """
    model_stands = folder.published_key("train") == keys["train"]
    _retire_bundles(folder, model_stands)
    destination = "previous"
    if model_stands:
        destination = "previous/same_model"
    for step in reversed(keys):
        folder.retire_unless(step, keys[step], destination)


def _retire_bundles(folder: Folder, model_stands: bool) -> None:
    """Let the bundles in the study's folder go with their model. A colleague's bundle stays where it is."""
    outdated_models = set()
    previous_model = read_if_there(folder.path / "previous" / MODEL_FILE)
    if previous_model:
        outdated_models.add(checksum(previous_model))
    present_model = folder.checksums("train").get(MODEL_FILE, "")
    if model_stands:
        outdated_models.discard(present_model)
    elif present_model:
        outdated_models.add(present_model)

    for path in folder.path.glob("*.zip"):
        if _model_in(path) in outdated_models:
            move(path, folder.path / "previous" / path.name)
            folder.remarks.append(
                f"{path.name} holds an earlier model, and was moved to previous/. Make a new bundle to share."
            )


def _first_checksum(path: Path) -> str:
    """Give the checksum that a bundle's model had in its study, if it was upgraded on its way out."""
    try:
        return load_quietly(path).card.upgraded_from
    except InputError:
        return ""


def _model_in(path: Path) -> str | None:
    """Give the checksum of a bundle's model, or None if the file is not a whole bundle."""
    with suppress(InputError):
        model = member_of(path, MODEL_FILE)
        if model:
            return _first_checksum(path) or checksum(model)
    return None
