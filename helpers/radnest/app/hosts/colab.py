"""What differs between Google Colab and Jupyter on the user's own computer."""

import io
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from threading import Event, Thread

MOUNT_POINT = Path("/content/drive")
NO_DRIVE = (
    "Google Drive was not connected, so the study is kept on Colab's temporary disk, which is wiped when "
    "you leave. Download the results before then, or run the notebook again and allow access to Drive."
)


def on_colab() -> bool:
    """Tell whether this is Colab's kernel, which has imported its own package before any cell runs."""
    return "google.colab" in sys.modules


def my_drive() -> Path | None:
    """Give the user's Google Drive, if it is connected."""
    folder = MOUNT_POINT / "MyDrive"
    return folder if on_colab() and folder.is_dir() else None


def study_root(use_drive: bool) -> Path:
    """Give the folder that holds studies: ``MyDrive/radnest``, or else ``studies`` in the working folder."""
    if use_drive and on_colab():
        if drive := my_drive() or _mount_drive():
            return drive / "radnest"
        print(NO_DRIVE)
    return Path.cwd() / "studies"


def is_on_drive(path: Path) -> bool:
    """Tell whether a path lies on the user's Google Drive."""
    return on_colab() and path.is_relative_to(MOUNT_POINT)


def prepare_for_widgets() -> None:
    """On Colab, switch on the manager that can draw our own widget, and let the output grow with the app.

    Both hold only for what is displayed afterwards.
    """
    if on_colab():
        output = import_module("google.colab.output")
        output.enable_custom_widget_manager()
        output.no_vertical_scroll()


def ask_for_files() -> None:
    """On Colab, take files through its own dialogue. Only a cell may do that: from a click it hangs."""
    if on_colab():
        print("Choose your files. Then take them into the app with “Or pick from…”, under the box for them.")
        print("Files given in this way go to Google as they are. Nothing strips names from DICOM here.")
        try:
            import_module("google.colab.files").upload()
        except Exception:  # Colab's failures have no common type.
            print("That upload did not finish. Run all to try again, or put the files on your Google Drive.")


class DriveFlush:
    """This makes sure that Drive has stored all that was written to it. That disconnects Drive."""

    def __init__(self) -> None:
        self.finished = Event()
        self.has_failed = False
        Thread(target=self._flush, daemon=True).start()

    def _flush(self) -> None:
        try:
            import_module("google.colab.drive").flush_and_unmount()
        except Exception:  # Colab's failures have no common type.
            self.has_failed = True
        self.finished.set()


def _mount_drive() -> Path | None:
    try:
        with redirect_stdout(io.StringIO()):
            import_module("google.colab.drive").mount(str(MOUNT_POINT))
    except Exception:  # a refusal, a timeout and a local runtime each raise another type
        return None
    return my_drive()
