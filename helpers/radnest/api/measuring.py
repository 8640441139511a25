"""Measuring one scan outside a study, for `radnest.measure` and the command `measure`."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.modality import modality_misfit, modality_taken_for, taken_for_mri_advice
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import Measurement
from radnest.measuring.sequences import (
    extract_sequences,
    labelled_remark,
    prepare_sequences,
    with_modalities_assigned,
)
from radnest.protocol import Protocol, load_preset
from radnest.protocol.modalities import SETTINGS_BY_MODALITY, with_choices_kept
from radnest.protocol.pyradiomics import from_parameter_file
from radnest.protocol.scans import AS_STORED, MODALITY_WORDS
from radnest.protocol.typed import option_changes

if TYPE_CHECKING:
    import pandas as pd


def measure(
    scan: str | Path,
    mask: str | Path | None = None,
    *,
    structure: str | int | Iterable[str] | None = None,
    sequence: str | Iterable[str] | None = None,
    brain: str | None = None,
    rim: str | None = None,
    modality: str | Iterable[str] | None = None,
    preset: str | None = None,
    params: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> "pd.Series":
    """Measure one tumour, and give its features as a Series.

    A doubt about the scan or its outline is raised as a warning. The result's `attrs` hold these `flags`
    too, with harmless `notes`, the outline's `volume_cm3` and the number of `grey_levels`.

    Args:
        scan: A NIfTI, NRRD or MHA file, or a DICOM folder or ZIP.
        mask: A mask, RTSTRUCT, DICOM SEG or Slicer segmentation, if it is not in `scan`.
        structure: The outline's name or label, if the files hold several.
        sequence: The series to measure, a list of them, or "all".
        brain: The name of a brain mask among the outlines, to keep a rim within it.
        rim: The name of an edited rim among the outlines.
        modality: "mr", "ct", "pet" or "map", if the files do not say. Without it, such a scan is taken for
            MRI, unless it has air near -1,000.
        preset: The workflow whose preparation and features are wanted; "recommended" if not given.
        params: A PyRadiomics parameter file, instead of a preset.
        settings: Any other settings of the protocol, named as for `Study.set`.
    """
    import pandas as pd  # The command does without pandas, and starts sooner.

    names = {"structure": structure, "sequence": sequence, "brain": brain, "rim": rim, "modality": modality}
    changes = option_changes(names)
    changes.update(settings or {})
    measurement = measure_files(scan, mask, preset, params, changes)
    for flag in measurement.flags:
        warnings.warn(flag, stacklevel=2)

    features = pd.Series(measurement.features, dtype=float, name="value").rename_axis("feature")
    features.attrs = {
        "flags": measurement.flags,
        "notes": measurement.notes,
        "volume_cm3": measurement.volume_cm3,
        "grey_levels": measurement.grey_levels,
    }
    return features


def measure_files(
    scan: str | Path,
    mask: str | Path | None,
    preset: str | None,
    params: str | Path | None,
    changes: Mapping[str, Any],
) -> Measurement:
    """Measure a scan as a preset or a PyRadiomics parameter file says, with `changes` to those settings."""
    prepared, protocol = prepare_given_files(scan, mask, chosen_protocol(preset, params, changes))
    return extract_sequences(prepared, protocol)


def chosen_protocol(preset: str | None, params: str | Path | None, changes: Mapping[str, Any]) -> Protocol:
    """Give the protocol of a preset or of a PyRadiomics parameter file, with `changes` to its settings."""
    if preset and params:
        raise InputError("Give either --preset or --params: each says how to measure.")
    if params:
        protocol = from_parameter_file(Path(params).expanduser())
        # The file says all, so nothing follows from the modality but SUV, and that only if it is asked for.
        protocol = protocol.changed(
            {"scans.modality": AS_STORED, "scans.keep_settings": SETTINGS_BY_MODALITY}
        )
    else:
        protocol = load_preset(preset or "recommended")
    return with_choices_kept(protocol.changed(changes), changes)


def prepare_given_files(
    scan: str | Path, mask: str | Path | None, protocol: Protocol
) -> tuple[dict[str, Prepared], Protocol]:
    """Give each prepared sequence by its label, and the protocol in which each has its stated modality."""
    scan_source = Source.at(scan)
    mask_source = Source.at(mask or scan)
    protocol = with_modalities_assigned(protocol, scan_source, mask_source)
    prepared = prepare_sequences(scan_source, mask_source, protocol)
    for label, one in prepared.items():
        stated = protocol.scans.modality_of(label)
        if not stated:
            one.notes.extend(_notes_on_modality(one.found_modality, label))
            continue
        misfit = modality_misfit(one.found_modality, stated, True, "it was said to be")
        if misfit:
            raise InputError(labelled_remark(label, misfit))
    return prepared, protocol


def _notes_on_modality(found: str, label: str) -> list[str]:
    """Say what a scan was taken for, unless its headers say that it is MRI."""
    if found == "mr":
        return []
    if not found:
        return [f"The file does not say what kind of scan it is, so it is {taken_for_mri_advice(label)}"]
    return [f"The scan is measured as {MODALITY_WORDS[modality_taken_for(found)]}."]
