"""Choosing the structure, sequence and preset, and confirming who is paired with which files."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

import ipywidgets as widgets
import pandas as pd

from radnest.app.controls import choice, heading, part, row, said, tick
from radnest.app.panels.columns import needs_readable_sheet
from radnest.app.session import Session
from radnest.app.stages import Stage, Waiting
from radnest.errors import InputError, counted
from radnest.imaging.inventory.choosing import normalise_name
from radnest.measuring.sequences import labelled_remark
from radnest.protocol import preset_names
from radnest.study.records.joining import JoinedCohort

_MOST_NAMES = 60
_LESIONS = {"together": "Measure them together", "largest": "Measure the largest", "each": "A row for each"}
_WHERE_TO_NAME_LESIONS = (
    "To say which column names the lesions, go up to your sheet's columns, tick “Show every column that "
    "radnest understands”, and choose it as “Lesion's name or number”."
)
_KIND_IS_A_GUESS = (
    "Are these scans MRI? Their files do not say. If they are PET, CT or maps, choose that under “Kind of "
    "scan”, or they will be measured wrongly."
)
_MODALITIES = {
    "mr": "MRI",
    "ct": "CT, in Hounsfield units",
    "pet": "PET, in SUV",
    "map": "A quantitative map, such as ADC",
    "stored": "Another kind: take the values as stored",
}


def pairs_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    needs_readable_sheet(session)
    protocol, joined = session.study.protocol, session.patients().joined
    presets = {name: name for name in sorted(preset_names(), key=lambda name: name != "recommended")}
    parts = [
        choice(
            "Workflow (preset)",
            presets,
            protocol.preset,
            lambda name: session.choose(stage.stages["columns"], {}, name),
        )
    ]
    if not joined.with_scans:
        return [*parts, said(joined.describe())]
    settings = protocol.scans
    # The rows of a patient's lesions have the same files, which count once.
    files = {own.digest or name: own for name, own in joined.files.items()}.values()
    parts.append(
        choice(
            "Separate lesions in one outline",
            _LESIONS,
            settings.lesions,
            lambda rule: session.choose(stage, {"scans.lesions": rule}),
        )
    )
    parts += _names(
        "Structure: tick every spelling of the tumour's outline",
        [found.structures for found in files],
        settings.structure,
        lambda names: session.choose(stage, {"scans.structure": names}),
    )
    parts += _sequences(session, stage, [found.sequences for found in files])
    parts += _modalities(session, stage)
    if {"rim", "edge"} & set(protocol.preparation.regions):
        parts += _beside_the_tumour(session, stage, [found.structures for found in files])
    is_tidy = not (joined.only_in_sheet or joined.only_in_scans or joined.lesion_question)
    if joined.lesion_question:
        parts.append(said(_WHERE_TO_NAME_LESIONS, "doubt"))
    return [
        *parts,
        heading("Pairs"),
        said(joined.describe(), "good" if is_tidy else "doubt"),
        part("long_table", _pairs(joined)),
    ]


def needs_confirmation(session: Session, action: str) -> None:
    """Long work starts by itself only where the form named files that pair off cleanly, or none is left."""
    needs_readable_sheet(session)
    if session.stages.may_work:
        return
    patients, settings = session.patients(), session.study.protocol.scans
    joined = patients.joined
    if not joined.with_scans and not any(kind != "clinical" for kind in joined.cohort.kinds.values()):
        raise Waiting("Waiting for your scans. Add them above.", "Go on without scans")
    usable = [found for found in joined.files.values() if not found.problem]
    for what, chosen, held in (
        ("structure", settings.structure, [found.structures for found in usable]),
        ("sequence", settings.sequence, [found.sequences for found in usable]),
    ):
        if not chosen and held and all(len(names) > 1 for names in held):
            raise Waiting(f"Waiting for the {what} to be ticked above.")
    raise Waiting(
        "Look through the choices and pairs above. Nothing long starts until you press the button.", action
    )


def _sequences(session: Session, stage: Stage, held: list[list[str]]) -> list[widgets.Widget]:
    """The ticks are spellings of one sequence, or else several sequences."""
    settings = session.study.protocol.scans
    several = stage.memory.get("several", False) or settings.wants_all or len(settings.sequence) > 1
    if settings.wants_all:
        with suppress(InputError):
            settings = session.patients().protocol.scans
    chosen = [] if settings.wants_all else list(settings.sequence)
    if not several:
        chosen = [name for entry in chosen for name in entry.split("|")]

    def choose(names: list[str], apart: bool) -> None:
        stage.memory["several"] = apart
        # What was said of one sequence cannot outlast it.
        for_all = [entry for entry in session.study.protocol.scans.modality if "=" not in entry]
        session.choose(
            stage, {"scans.sequence": names if apart else "|".join(names), "scans.modality": for_all}
        )

    title = "Sequences: tick each one" if several else "Sequence: tick every spelling of the series"
    ticks = _names(f"{title} to measure", held, chosen, lambda names: choose(names, several))
    switch = tick("Measure several sequences a patient", several, lambda on: choose(chosen[:1], on))
    return [*ticks, switch] if ticks else []


def _modalities(session: Session, stage: Stage) -> list[widgets.Widget]:
    """Ask what each sequence is, starting from what it is taken for."""
    settings = session.study.protocol.scans
    if settings.wants_all:
        return []
    modalities = session.patients().modalities

    def chooser(label: str) -> Callable[[str], None]:
        def choose(modality: str) -> None:
            stated = {
                other: settings.modality_of(other)
                for other in modalities.by_label
                if settings.modality_of(other)
            }
            entries = settings.with_modalities(stated | {label: modality}).modality
            session.choose(stage, {"scans.modality": list(entries)})

        return choose

    parts = []
    for label, modality in modalities.by_label.items():
        parts.append(choice(f"Kind of scan {label}".strip(), _MODALITIES, modality, chooser(label)))
        if label in modalities.guessed:
            parts.append(said(labelled_remark(label, _KIND_IS_A_GUESS), "doubt"))
    return parts


def _beside_the_tumour(session: Session, stage: Stage, held: list[list[str]]) -> list[widgets.Widget]:
    def ticks(setting: str, title: str) -> list[widgets.Widget]:
        chosen = getattr(session.study.protocol.scans, setting)
        return _names(title, held, chosen, lambda names: session.choose(stage, {f"scans.{setting}": names}))

    return [
        *ticks("brain", "Optional: tick the brain's outline, to keep the rim within it"),
        *ticks("rim", "Optional: tick a rim that you edited, to measure it as drawn"),
    ]


def _names(
    title: str, held: Sequence[Sequence[str]], chosen: Sequence[str], choose: Callable[[list[str]], None]
) -> list[widgets.Widget]:
    """Nothing to choose where nobody has more than one."""
    if not chosen and all(len(names) <= 1 for names in held):
        return []
    spelling = {normalise_name(name): name for names in [*held, chosen] for name in names}
    counts = Counter(key for names in held for key in set(map(normalise_name, names)))
    shown = dict.fromkeys(
        [*(key for key, _ in counts.most_common(_MOST_NAMES)), *map(normalise_name, chosen)]
    )

    def ticked(key: str) -> Callable[[bool], None]:
        return lambda on: choose(
            [name for name in chosen if normalise_name(name) != key] + [spelling[key]] * on
        )

    ticks = [
        tick(
            spelling[key] + (f" ({counted(counts[key], 'patient')})" if counts[key] else ""),
            key in map(normalise_name, chosen),
            ticked(key),
        )
        for key in shown
    ]
    keys = set(map(normalise_name, chosen))
    lacking = sum(keys.isdisjoint(map(normalise_name, names)) for names in held if names)
    are_ticks = keys and keys <= counts.keys()  # A typed pattern may match names that are not ticked.
    warning = [said(f"Nothing is ticked yet for {counted(lacking, 'patient')}.", "doubt")]
    return [heading(title), row(*ticks), *(warning if lacking and are_ticks else [])]


def _pairs(joined: JoinedCohort) -> pd.DataFrame:
    rows: list[tuple[str, ...]] = [(name, "", "", "No scan") for name in joined.only_in_sheet]
    rows += [(name, *files.labels, "Not in the sheet") for name, files in joined.only_in_scans.items()]
    rows += [(name, *files.labels, files.problem) for name, files in joined.files.items()]
    return pd.DataFrame(
        sorted(rows, key=lambda line: not line[3]), columns=["ID", "Scan", "Outline", "Problem"]
    )
