"""A stand-in for google.colab, with the behaviour that its source (googlecolab/colabtools) shows.

Standard library only, so that it also runs where nothing is installed.
"""

import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace


class MessageError(Exception):
    """What Colab raises when the browser answers with an error, such as a refusal."""


class Colab:
    def __init__(self, allow_drive=True):
        self.allow_drive = allow_drive
        self.chosen = {}
        """The files that the user will choose, by name; or the error that the dialogue will raise."""
        self.mounts = 0
        self.downloads = []
        self.widgets = SimpleNamespace(_installed_url=None)
        self.managers = []
        """For each thing that was displayed, the widget manager that Colab would draw it with."""

    def modules(self):
        """Entries for sys.modules. Colab's kernel has imported them before the first cell runs."""
        contents = {
            "google": {},
            "google.colab": {},
            "google.colab.drive": {"mount": self.mount},
            "google.colab.files": {"upload": self.upload, "download": self.download},
            "google.colab.output": {
                "enable_custom_widget_manager": self.enable_custom_widget_manager,
                "_widgets": self.widgets,
            },
        }
        modules = {name: ModuleType(name) for name in contents}
        for name, content in contents.items():
            vars(modules[name]).update(content)
        return modules

    def install(self):
        sys.modules.update(self.modules())

    def enable_custom_widget_manager(self):
        self.widgets._installed_url = "manager.min.js"

    def display(self, shown):
        """The manager is settled at the moment of display, whatever is put into a box later."""
        self.managers.append("custom" if self.widgets._installed_url else "stock")

    def mount(self, mountpoint, force_remount=False):
        self.mounts += 1
        folder = Path(mountpoint)
        if " " in mountpoint:
            raise ValueError("a space in the mount point")
        if (folder / "MyDrive").is_dir() and not force_remount:
            print("Already mounted")
            return
        if not self.allow_drive:
            raise MessageError("the user did not grant access")
        if folder.is_dir() and any(folder.iterdir()):
            raise ValueError("files in the mount point")
        (folder / "MyDrive").mkdir(parents=True)
        print("Mounted at", mountpoint)

    def upload(self):
        """Saves into the working folder. A second ``scan.nii.gz`` becomes ``scan.nii (1).gz``."""
        if isinstance(self.chosen, Exception):
            raise self.chosen
        saved = {}
        for name, content in self.chosen.items():
            path, copy = Path(name), 0
            while path.exists():
                copy += 1
                path = Path(f"{Path(name).stem} ({copy}){Path(name).suffix}")
            path.write_bytes(content)
            saved[path.name] = content
        return saved

    def download(self, filename):
        if not Path(filename).exists():
            raise FileNotFoundError(filename)
        self.downloads.append(filename)
