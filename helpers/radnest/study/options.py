"""The choices that the command line and the notebooks' forms share, under the same words."""

from collections.abc import Iterable
from pathlib import Path

from radnest.errors import InputError
from radnest.protocol.typed import typed_changes, typed_value
from radnest.study.study import Study

SETTINGS = {
    "id": "table.id",
    "outcome": "table.outcome",
    "positive": "table.positive",
    "date": "table.date",
    "group": "table.group",
    "site": "table.site",
    "predictors": "table.predictors",
    "structure": "scans.structure",
    "sequence": "scans.sequence",
    "brain": "scans.brain",
    "rim": "scans.rim",
    "test_share": "split.test_share",
    "repeats": "validation.repeats",
    "seed": "seed",
}


def apply_options(
    study: Study,
    preset: str | None = None,
    table: Path | None = None,
    volumes: Path | None = None,
    scans: Iterable[Path] = (),
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
    assignments: Iterable[str] = (),
    protocol: Path | None = None,
    second_masks: Path | None = None,
    **options: object,
) -> None:
    """An option that is None or empty leaves the study's own setting as it is."""
    if protocol and preset:
        raise InputError("Give either --preset or --protocol: each says how the study is run.")
    if protocol:
        from radnest.study.sharing.bundle import shared_protocol

        study.protocol = shared_protocol(protocol)
    given = {SETTINGS[name]: str(value) for name, value in options.items() if value not in (None, "")}
    study.set(
        {key: typed_value(key, text) for key, text in given.items()} | typed_changes(assignments), preset
    )
    if table:
        study.use_table(table)
    if volumes:
        study.use_volumes(volumes)
    for batch in scans:
        study.add_scans(batch)
    if second_masks:
        study.use_second_masks(second_masks)
    for patient in include:
        study.include(patient)
    for patient, _, reason in (entry.partition(":") for entry in exclude):
        if patient.strip() not in study.cohort().rows.index:
            raise InputError(f"{patient} cannot be left out: the sheet has no row with that ID.")
        study.exclude(patient.strip(), reason.strip())
