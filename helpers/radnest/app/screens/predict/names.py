"""This module asks what the tumour and the model's sequences are called in new patients' files."""

from collections.abc import Sequence
from functools import partial

from radnest.app.application import App
from radnest.app.screens.name_ticks import WHICH_STRUCTURE, name_ticks, structure_ticks
from radnest.app.screens.predict.state import Given
from radnest.app.widgets.parts import Part, said
from radnest.errors import listing
from radnest.imaging.inventory.choosing import normalise_name
from radnest.imaging.loading import NamesInFiles
from radnest.model.frozen import FrozenModel


def name_controls(model: FrozenModel, given: Given, files: Sequence[NamesInFiles]) -> list[Part]:
    """Give ticks wherever the files hold several names. Those that the model's study used begin ticked."""
    settings = model.protocol.scans
    structures = [own.structures for own in files]
    parts = _ticks(WHICH_STRUCTURE, "structure", settings.structure, structures, given, settings.lesions)
    for label in settings.labels:
        title = f"Which series is {label}?" if label else "Which series is to be measured?"
        spellings = [
            name
            for entry in settings.of_sequence(label).sequence
            for name in entry.rpartition("=")[2].split("|")
        ]
        parts += _ticks(title, f"sequence {label}", spellings, [own.sequences for own in files], given)
    return parts


def _ticks(
    title: str, key: str, of_the_study: Sequence[str], held: list[list[str]], given: Given, lesions: str = ""
) -> list[Part]:
    """Give the ticks for a series or, with the model's setting `lesions`, for the structure."""
    known = set(map(normalise_name, of_the_study))
    present = list(dict.fromkeys(name for names in held for name in names))
    found = [name for name in present if normalise_name(name) in known]
    only_series = [names[0] for names in held if len(names) == 1 and key == "sequence "]
    if known and not set(only_series) <= set(found):  # If it is of another kind, the prediction will say so.
        given.names.setdefault(key, list(dict.fromkeys([*found, *only_series])))
    chosen = given.names.get(key, found)
    has_a_choice = any(len(names) > 1 for names in held)
    if not has_a_choice and (not known or len(found) == len(present)):
        return []
    # A lone structure under another name than the study's is offered too, and not simply taken.
    choose = partial(given.names.__setitem__, key)
    if lesions:
        ticks = structure_ticks(title, held, chosen, choose, lesions, always=True)
    else:
        ticks = name_ticks(title, held, chosen, choose, always=True)
    return [
        ticks,
        said(
            f"In the model's study it was mostly called {listing(of_the_study)}." if known else "",
            "quiet",
        ),
    ]


def names_chosen(app: App, model: FrozenModel, given: Given) -> dict[str, list[str]]:
    """Give the ticked names as `FrozenModel.reading` takes them. A form's count where nothing is ticked."""

    def as_patterns(key: str) -> list[str]:
        """A comma or a bar would part a name in two, and `?` fits any sign."""
        return [name.replace(",", "?").replace("|", "?") for name in given.names.get(key, [])]

    sequences = []
    for label in model.protocol.scans.labels:
        spellings = "|".join(as_patterns(f"sequence {label}"))
        if spellings:
            sequences.append(f"{label}={spellings}" if label else spellings)
    names = {}
    if not app.itinerary.steps:
        names = app.form.model_dump(include={"structure", "sequence", "brain", "rim", "modality"})
    ticked = {"structure": as_patterns("structure"), "sequence": sequences}
    return {key: value for key, value in [*names.items(), *ticked.items()] if value}
