"""Applying to a study the options that were given on the command line or in a notebook's form."""

from collections.abc import Iterable
from pathlib import Path

from radnest.cohort.columns.statements import rows_to_keep, split_statement
from radnest.errors import InputError
from radnest.protocol.typed import option_changes, typed_changes
from radnest.study.study import Study


def apply_options(
    study: Study,
    preset: str | None = None,
    *,
    protocol: Path | None = None,
    settings: Iterable[str] | None = None,
    table: Iterable[Path] | None = None,
    column: Iterable[str] | None = None,
    keep_rows: Iterable[str] | None = None,
    volumes: Path | None = None,
    scans: Iterable[Path] | None = None,
    second_masks: Path | None = None,
    no_second_masks: bool = False,
    include: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    confirm_ids: bool = False,
    confirm_lesions: bool = False,
    **setting_options: object,
) -> None:
    """Change a study as the options say. One that is None or empty leaves the study as it is.

    The arguments are named and explained in `radnest.options`. A preset or a protocol comes first, then the
    options that stand for one setting each, then the ``KEY=VALUE`` texts in `settings`, and last `column`.
    """
    if protocol and preset:
        raise InputError("Give either --preset or --protocol: each says how the study is run.")
    if protocol:
        from radnest.study.sharing.bundle import read_shared_protocol

        study.protocol = read_shared_protocol(protocol)
    changes = option_changes(setting_options) | typed_changes(settings or ())
    if keep_rows:
        changes["table.keep_rows"] = rows_to_keep(keep_rows)
    study.set(changes, preset)
    for header, statement in map(split_statement, column or ()):
        study.set_column(header, statement)

    if table:
        study.use_table(*table)
    if volumes:
        study.use_volumes(volumes)
    for batch in scans or ():
        study.add_scans(batch)
    if no_second_masks:
        study.use_second_masks(None)
    if second_masks:
        study.use_second_masks(second_masks)

    if confirm_ids:
        study.confirm_ids()
    if confirm_lesions:
        study.confirm_lesions()
    for patient in include or ():
        study.include(patient)
    for entry in exclude or ():
        _exclude(study, entry)


def _exclude(study: Study, entry: str) -> None:
    """Leave out the patient that a text such as ``P014: motion artefacts`` names."""
    patient, _, reason = entry.partition(":")
    if not study.exclusions().rows_called(patient.strip()):
        raise InputError(f"{patient} cannot be left out: the sheet has no row with that ID.")
    study.exclude(patient.strip(), reason.strip())
