"""This module says what has changed since a study was trained, and offers the way back."""

from functools import lru_cache, partial

from radnest.app.application import App
from radnest.app.widgets.parts import Part, button, row, said
from radnest.errors import listing
from radnest.protocol import Protocol, from_yaml

_WORDS = {
    "table.outcome": "the outcome",
    "table.positive": "the outcome",
    "table.time": "the outcome",
    "table.time_unit": "the outcome",
    "table.competing": "the outcome",
    "table.outcome_names": "the outcome's name",
    "endpoint": "the outcome",
    "table": "the columns",
    "scans": "what is measured in the scans",
    "split": "the test set",
    "validation.repeats": "the number of repeats",
    "seed": "the number that fixes the random choices",
}
"""By a setting's name, or else by its section's."""


def what_has_changed(app: App) -> list[Part]:
    """Give the news that the results are out of date, with the cause as far as that is known."""
    workspace = app.workspace
    news = "The study has changed since it was trained, so its results are out of date."
    if not workspace.notes.trained_with:
        return [said(news, "doubt")]
    trained = _read_protocol(workspace.notes.trained_with)
    changes = _differences(trained, workspace.study.protocol)
    if not changes:
        causes = (
            "The settings are as they were, so the sheet, a scan, an outline or who takes part has changed."
        )
        return [said([news, causes], "doubt")]

    def go_back() -> None:
        workspace.change(lambda study: setattr(study, "protocol", trained))
        workspace.notes.chosen_for_training.clear()
        workspace.save_notes()

    ask = partial(app.panel.confirm, f"Undo your changes to {listing(changes)}?", "Undo them", go_back)
    way_back = button("Go back to the settings that it was trained with", ask)
    return [said([news, f"You have changed {listing(changes)}."], "doubt"), row(way_back)]


@lru_cache(maxsize=1)
def _read_protocol(text: str) -> Protocol:
    return from_yaml(text.encode(), "The trained model's settings")


def _differences(trained: Protocol, present: Protocol) -> list[str]:
    """Name the settings that differ, in a clinician's words. A workflow stands for all that comes with it."""
    otherwise = "the workflow" if trained.preset != present.preset else "other settings"
    earlier = trained.flat()
    names = []
    for name, value in present.flat().items():
        if value != earlier.get(name) and name != "table.proposed":
            names.append(_WORDS.get(name) or _WORDS.get(name.partition(".")[0], otherwise))
    return list(dict.fromkeys(names))
