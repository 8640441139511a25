"""This module gives the controls that say which structure and which series to measure, and what they are."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from radnest.app.jobs.standing import Outlines
from radnest.app.screens.name_ticks import WHICH_STRUCTURE, name_ticks, structure_ticks
from radnest.app.widgets.parts import Part, choice, column, row, said, tick
from radnest.measuring.sequences import labelled_remark
from radnest.protocol import Protocol

Change = Callable[[Mapping[str, Any]], None]
"""A function that saves changes of settings, by their dotted names."""

MODALITIES = {
    "mr": "MRI",
    "ct": "CT, in Hounsfield units",
    "pet": "PET, in SUV",
    "map": "A quantitative map, such as ADC",
    "stored": "Another kind: take the values as stored",
}
_LESIONS = {"together": "Measure them together", "largest": "Measure the largest", "each": "A row for each"}
_BIN_WIDTHS = (0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100)
_KIND_IS_A_GUESS = (
    "These files do not say what kind of scans they are, so they are taken for MRI. If they are PET, CT or "
    "maps, choose that here, or they will be measured wrongly."
)


def scan_choices(
    protocol: Protocol, outlines: Outlines, memory: dict[str, Any], change: Change
) -> list[Part]:
    """Give the choices that every study of scans has to make."""
    settings = protocol.scans
    title = f"{WHICH_STRUCTURE} Tick every spelling"
    choose = partial(_set, change, "scans.structure")
    structures = structure_ticks(title, outlines.structures, settings.structure, choose, settings.lesions)
    lesions = choice(
        "Separate lesions in one outline",
        _LESIONS,
        settings.lesions,
        lambda new: change({"scans.lesions": new}),
    )
    guesses = [labelled_remark(label, _KIND_IS_A_GUESS) for label in outlines.guessed]
    return [
        structures,
        _sequences(protocol, outlines, memory, change),
        row(*_modalities(protocol, outlines, change), lesions, classes="rn-fields"),
        said(guesses, "quiet"),
    ]


def further_choices(protocol: Protocol, outlines: Outlines, change: Change) -> list[Part]:
    """Give the choices that few studies need."""
    parts = []
    if len(outlines.bin_widths) == 1:
        (width,) = outlines.bin_widths
        widths = {option: f"{option:g}" for option in sorted({*_BIN_WIDTHS, width})}
        parts.append(
            choice("Width of a grey level", widths, width, lambda new: change({"extraction.bin_width": new}))
        )
        parts.append(
            said("Texture is measured best where a tumour spans about 30 to 130 grey levels.", "quiet")
        )
    if {"rim", "edge"} & set(protocol.preparation.regions):
        titles = {"brain": "The brain's outline, to keep the rim within it", "rim": "A rim that you edited"}
        for setting, title in titles.items():
            choose = partial(_set, change, f"scans.{setting}")
            parts.append(name_ticks(title, outlines.structures, getattr(protocol.scans, setting), choose))
    return parts


def what_is_not_chosen(protocol: Protocol, outlines: Outlines) -> str:
    """Give "structure" or "series" if every patient's files hold several of them and none is ticked."""
    needs = {
        "structure": (protocol.scans.structure, outlines.structures),
        "series": (protocol.scans.sequence, outlines.sequences),
    }
    for what, (chosen, held) in needs.items():
        is_refused_for_all = all(card.problem for card in outlines.cards) or outlines.unprepared
        if not chosen and held and is_refused_for_all and all(len(names) > 1 for names in held):
            return what
    return ""


def _set(change: Change, name: str, value: object) -> None:
    change({name: value})


def _sequences(protocol: Protocol, outlines: Outlines, memory: dict[str, Any], change: Change) -> Part:
    """Give ticks that are spellings of one sequence, or else several sequences."""
    settings = outlines.settings if protocol.scans.wants_all else protocol.scans
    are_several = (
        memory.get("several sequences", False) or protocol.scans.wants_all or len(settings.sequence) > 1
    )
    chosen = [] if settings.wants_all else list(settings.sequence)
    if not are_several:
        chosen = [name for entry in chosen for name in entry.split("|")]

    def choose(names: list[str], are_apart: bool) -> None:
        for_all = [entry for entry in protocol.scans.modality if "=" not in entry]  # Labels may change.
        change({"scans.sequence": names if are_apart else "|".join(names), "scans.modality": for_all})
        memory["several sequences"] = are_apart

    title = "Which series is to be measured? Tick every spelling"
    if are_several:
        title = "Which series are to be measured? Tick each one"
    ticks = name_ticks(title, outlines.sequences, chosen, lambda names: choose(names, are_several))
    if not ticks.children:
        return ticks
    label = "These are different sequences, and each patient has them all"
    switch = tick(label, are_several, lambda is_on: choose(chosen if is_on else chosen[:1], is_on))
    return column(ticks, switch, key="sequences")


def _modalities(protocol: Protocol, outlines: Outlines, change: Change) -> list[Part]:
    """Ask what each sequence is, starting from what it is taken for."""
    settings = protocol.scans
    if settings.wants_all:
        return []

    def choose(label: str, modality: str) -> None:
        stated = {
            other: settings.modality_of(other) for other in outlines.modalities if settings.modality_of(other)
        }
        change({"scans.modality": list(settings.with_modalities(stated | {label: modality}).modality)})

    choices = []
    for label, modality in outlines.modalities.items():
        words = f"Kind of scan: {label}" if label else "Kind of scan"
        choices.append(choice(words, MODALITIES, modality, partial(choose, label)))
    return choices
