"""What differs between Google Colab and Jupyter on the user's own computer."""

import io
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from importlib import import_module, invalidate_caches, metadata
from pathlib import Path

import IPython.display

from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError, listing
from radnest.extras import EXTRAS, install_command, is_installed
from radnest.protocol import Protocol

MOUNT_POINT = Path("/content/drive")
LAST_STUDY = "last_study.txt"
"""Beside the studies: the name of the one that a notebook opens when its form names none."""
NO_DRIVE = (
    "Google Drive was not connected, so the study is kept on Colab's temporary disk, which is wiped when "
    "you leave. Download the results before then, or run the notebook again and allow access to Drive."
)


def on_colab() -> bool:
    return "google.colab" in sys.modules


def my_drive() -> Path | None:
    """The user's Google Drive, if it is connected."""
    folder = MOUNT_POINT / "MyDrive"
    return folder if on_colab() and folder.is_dir() else None


def study_root(use_drive: bool) -> Path:
    """The folder that holds studies: ``MyDrive/radnest``, or else ``studies`` in the working folder."""
    if use_drive and on_colab():
        if drive := my_drive() or _mount_drive():
            return drive / "radnest"
        print(NO_DRIVE)
    return Path.cwd() / "studies"


def show(widget: object) -> None:
    """Display a widget.

    Colab draws our own widgets, such as the upload box, only with its custom widget manager. It uses that
    manager only for what is displayed after the manager was switched on.
    """
    if on_colab():
        import_module("google.colab.output").enable_custom_widget_manager()
    IPython.display.display(widget)


def download(path: Path) -> None:
    """Hand a file to the browser: at once on Colab, through a button in Jupyter."""
    if not path.is_file():
        raise InputError(f"There is nothing to download yet: {path} has not been made.")
    if on_colab():
        import_module("google.colab.files").download(str(path))
        return
    from radnest.app.widgets.download import DownloadButton

    show(DownloadButton(path))


def ensure_extra(name: str) -> None:
    """Install a missing optional package on Colab. On the user's own computer, say how to."""
    known = EXTRAS | {one.name: one.package for one in CLASSIFIERS.values() if one.package}
    if name not in known:
        raise InputError(f"There is no optional package called {name}. There are {listing(sorted(known))}.")
    requirement = known[name].requirement
    if is_installed(known[name]):
        return
    if not on_colab():
        raise InputError(f"This needs {name}, which is not installed. Run: {install_command(known[name])}")
    print(f"Installing {name}. This can take a minute or two.")
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "in-use.txt")
        pins.write_text("\n".join(_versions_in_use()), encoding="utf-8")
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", str(pins), requirement]
        pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode:
        raise InputError(f"{name} could not be installed. The installer said: {pip.stderr.strip()[-500:]}")
    invalidate_caches()


def equip_for_training(protocol: Protocol) -> None:
    """On Colab, install the classifiers that the protocol names. Training itself names any still missing."""
    for name in sorted(protocol.model.all_classifiers) if on_colab() else ():
        if CLASSIFIERS[name].package is None:
            continue
        try:
            ensure_extra(name)
        except InputError as error:
            if CLASSIFIERS[name].can_be_final:
                raise
            print(error)


def _mount_drive() -> Path | None:
    try:
        with redirect_stdout(io.StringIO()):
            import_module("google.colab.drive").mount(str(MOUNT_POINT))
    except Exception:  # a refusal, a timeout and a local runtime each raise another type
        return None
    return my_drive()


def _versions_in_use() -> list[str]:
    """Replacing a package that is already imported would force a restart."""
    owners = metadata.packages_distributions()
    names = {name for module in owners.keys() & sys.modules.keys() for name in owners[module] if name}
    return [f"{name}=={metadata.version(name)}" for name in sorted(names)]
