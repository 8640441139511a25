"""The commands that need neither a study nor a model: `measure`, `map`, `notebooks` and `app`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from radnest import options
from radnest.cli.shared import say, with_options
from radnest.errors import InputError, listing
from radnest.extras import VOILA, install_command, is_installed

_HIGHEST_PORT = 65535

ScanArgument = Annotated[Path, Argument(help="A NIfTI, NRRD or MHA file, or a DICOM folder or ZIP.")]
MaskArgument = Annotated[
    Path | None, Argument(help="A mask, RTSTRUCT, DICOM SEG or Slicer segmentation, if not in SCAN.")
]


@with_options(*options.SCAN_NAME_OPTIONS, options.PRESET, options.PARAMS, options.SETTINGS)
def measure(
    scan: ScanArgument,
    mask: MaskArgument = None,
    *,
    preset: str | None,
    params: Path | None,
    settings: list[str] | None,
    **names_in_files: Any,
) -> None:
    """Print one scan's features as CSV."""
    from radnest.api.measuring import measure_files
    from radnest.columns import feature_sequence
    from radnest.measuring.sequences import labelled_remark
    from radnest.protocol.typed import option_changes, typed_changes

    changes = option_changes(names_in_files) | typed_changes(settings or ())
    measurement = measure_files(scan, mask, preset, params, changes)
    for remark in [*measurement.notes, *measurement.flags]:
        say(remark)
    summary = f"Volume {measurement.volume_cm3:.3f} cm³; {measurement.grey_levels} grey levels."
    first_sequence = feature_sequence(next(iter(measurement.features), ""))
    say(labelled_remark(first_sequence, summary))
    print("feature,value")
    for name, value in measurement.features.items():
        print(f"{name},{float(value)!r}")


@with_options(
    options.FEATURE,
    options.MAP_FILE,
    options.KERNEL_RADIUS,
    *options.SCAN_NAME_OPTIONS,
    options.PRESET,
    options.PARAMS,
    options.SETTINGS,
)
def write_map(
    scan: ScanArgument,
    mask: MaskArgument = None,
    *,
    feature: str,
    out: Path,
    kernel_radius: int | None,
    preset: str | None,
    params: Path | None,
    settings: list[str] | None,
    **names_in_files: Any,
) -> None:
    """Write an image of where in the tumour a feature is high."""
    from radnest.api.mapping import map_files
    from radnest.imaging.volumes.writing import check_target, write_volume
    from radnest.protocol.typed import option_changes, typed_changes

    out = out.expanduser()
    check_target(out, inputs=[path for path in (scan, mask, params) if path])
    changes = option_changes(names_in_files) | typed_changes(settings or ())
    made = map_files(scan, mask, feature, kernel_radius, preset, params, changes)
    for remark in [*made.notes, *made.flags]:
        say(remark)
    write_volume(made.image, out)
    say(f"{made.summary} It is in {out}.")


def notebooks(folder: Annotated[Path, Argument(help="Where to put them. It is made if need be.")]) -> None:
    """Copy the notebooks and the sheet templates out of the installed package."""
    from radnest.app.notebooks import copy_out

    left_alone = copy_out(folder)
    if left_alone:
        say(f"Already there, and left as they are: {listing(path.name for path in left_alone)}.")
    say(f"The notebooks and templates are in {folder}. Start with 00_whole_study.ipynb.")


def serve_app(
    port: Annotated[
        int | None, Option(min=1, max=_HIGHEST_PORT, help="The port to listen on. Default: any free one.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the app in a browser tab. Only this computer can reach it."""
    if not is_installed(VOILA):
        raise InputError(
            "The app needs Voilà, from radnest's lab extra, which is not installed. Run: "
            f"{install_command(VOILA)}"
        )
    from radnest.app.hosts.standalone import serve

    def announce(address: str) -> None:
        say(
            f"Studies are saved in {Path.cwd() / 'studies'}. To end the app, press Ctrl-C here. Its address "
            "is:"
        )
        print(address, flush=True)

    serve(Path.cwd(), port, not no_browser, announce)
    say("The app has ended. Finished work is kept.")
