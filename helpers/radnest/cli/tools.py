"""The commands that need neither a study nor a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radnest.cli.shared import Brain, Preset, Rim, Sequence, Settings, Structure, say
from radnest.errors import InputError, listing


def measure(
    scan: Annotated[Path, Argument(help="A NIfTI, NRRD or MHA file, or a DICOM folder or ZIP.")],
    mask: Annotated[
        Path | None, Argument(help="A mask, RTSTRUCT, DICOM SEG or Slicer segmentation, if not in SCAN.")
    ] = None,
    structure: Structure = None,
    sequence: Sequence = None,
    brain: Brain = None,
    rim: Rim = None,
    preset: Preset = None,
    params: Annotated[Path | None, Option(metavar="YAML", help="A PyRadiomics parameter file.")] = None,
    settings: Settings = None,
) -> None:
    """Print one scan's features as CSV."""
    from radnest.imaging.files.sources import Source
    from radnest.measuring.sequences import extract_sequences, prepare_sequences
    from radnest.protocol import load_preset
    from radnest.protocol.pyradiomics import from_parameter_file
    from radnest.protocol.typed import reading_changes, typed_changes

    if preset and params:
        raise InputError("Give either --preset or --params: each says how to measure.")
    protocol = from_parameter_file(params) if params else load_preset(preset or "recommended")
    reading = reading_changes(structure=structure, sequence=sequence, brain=brain, rim=rim)
    protocol = protocol.changed(reading | typed_changes(settings or ()))
    found = extract_sequences(prepare_sequences(Source.at(scan), Source.at(mask or scan), protocol), protocol)
    say(*found.notes, *found.flags, f"Volume {found.volume_cm3:.3f} cm³; {found.grey_levels} grey levels.")
    print("feature,value", *(f"{name},{float(value)!r}" for name, value in found.features.items()), sep="\n")


def notebooks(folder: Annotated[Path, Argument(help="Where to put them. It is made if need be.")]) -> None:
    """Copy the notebooks and the sheet templates out of the installed package."""
    from radnest.notebook.building import copy_out

    if present := copy_out(folder):
        say(f"Already there, and left as they are: {listing(path.name for path in present)}.")
    say(f"The notebooks and templates are in {folder}. Start with 00_whole_study.ipynb.")
