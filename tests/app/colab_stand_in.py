"""A stand-in for google.colab that acts as Colab's source and issue tracker say that Colab does.

Whatever would fail there is dropped or refused here too, and is named in `violations`.

In a test's own process, use the fixture `colab`: ``with colab.cell():`` runs code as a cell, and anything
outside it counts as a click. In a real kernel, an IPython start-up file calls `install`.
Importing this module needs only the standard library, so it also runs where nothing is installed.
"""

import json
import os
import shutil
import sys
import threading
import weakref
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType, SimpleNamespace

LARGEST_MESSAGE = 1_000_000
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class MessageError(Exception):
    """What Colab raises when the browser answers with an error, such as a refusal."""


class Colab:
    """One machine, with Drive mounted at `mount_point`. Machines with one `cloud` folder share a Drive."""

    def __init__(self, mount_point, cloud, allow_drive=True, log=None):
        self.mount_point, self.cloud = Path(mount_point), Path(cloud)
        self.allow_drive = allow_drive
        self.chosen = {}
        """The files that the user will choose, by name; or the error that the dialogue will raise."""
        self.mounts = 0
        self.flushes = 0
        self.downloads = []
        self.outputs = []
        """What was displayed in a test's own process. An update takes the place of what it updates."""
        self.violations = []
        self.widgets = SimpleNamespace(_installed_url=None)
        self._log = log
        self._is_mounted = False
        self._running_cell = None
        self._panels = {}
        """The widget that each cell displays."""
        self._cell_of_display = {}
        self._widgets_by_id = weakref.WeakValueDictionary()

    def modules(self):
        """Entries for sys.modules. Colab's kernel has imported them before the first cell runs."""
        contents = {
            "google": {},
            "google.colab": {},
            "google.colab.drive": {"mount": self.mount, "flush_and_unmount": self.flush_and_unmount},
            "google.colab.files": {"upload": self.upload, "download": self.download},
            "google.colab.output": {
                "enable_custom_widget_manager": self.enable_custom_widget_manager,
                "no_vertical_scroll": lambda: None,
                "_widgets": self.widgets,
            },
        }
        modules = {name: ModuleType(name) for name in contents}
        for name, content in contents.items():
            vars(modules[name]).update(content)
            parent, _, child = name.rpartition(".")
            if parent:
                setattr(modules[parent], child, modules[name])
        return modules

    def _violate(self, what):
        if what in self.violations:
            return
        self.violations.append(what)
        if self._log:
            with Path(self._log).open("a", encoding="utf-8") as log:
                print(what, file=log)

    # Cells

    @contextmanager
    def cell(self, name="the app"):
        """Run code as a cell. Running the same cell again clears what it displayed."""
        self.begin_cell(name)
        try:
            yield
        finally:
            self.end_cell()

    def begin_cell(self, name):
        self._running_cell = name
        self._panels.pop(name, None)

    def end_cell(self):
        self._running_cell = None
        self.check_mount_point()

    def _needs_a_cell(self, function):
        if self._running_cell is None or not _on_main_thread():
            self._violate(f"{function} was called outside a running cell")
            raise RuntimeError(f"On Colab, {function} could block the kernel for good here.")

    # Drive

    def mount(self, mountpoint, force_remount=False):
        self._needs_a_cell("drive.mount")
        assert Path(mountpoint) == self.mount_point
        self.mounts += 1
        if self._is_mounted and not force_remount:
            print("Already mounted")
            return
        self.flush_and_unmount()
        if not self.allow_drive:
            raise MessageError("the user did not grant access")
        if self.check_mount_point():
            raise ValueError("files in the mount point")
        self.cloud.mkdir(parents=True, exist_ok=True)
        self._is_mounted = True
        shutil.copytree(self.cloud, self.mount_point / "MyDrive")
        print("Mounted at", mountpoint)

    def flush_and_unmount(self, timeout_ms=None):
        """Nothing that was written to Drive reaches the cloud before this."""
        if not self._is_mounted:
            return
        shutil.rmtree(self.cloud)
        shutil.copytree(self.mount_point / "MyDrive", self.cloud)
        shutil.rmtree(self.mount_point)
        self._is_mounted = False
        self.flushes += 1

    def check_mount_point(self):
        """Tell whether anything was written to Drive's path while Drive was away."""
        is_stray = not self._is_mounted and any(self.mount_point.glob("*"))
        if is_stray:
            self._violate("Drive's folder was written to while Drive was not mounted")
        return is_stray

    def lose_machine(self):
        """Begin again on a new machine, which sees only what was flushed."""
        shutil.rmtree(self.mount_point, ignore_errors=True)
        self._is_mounted = False
        self._panels.clear()
        self.widgets._installed_url = None

    def refuse_links(self, patch):
        def refusing(make_link):
            def link(source, destination, *more, **options):
                if Path(destination).absolute().is_relative_to(self.mount_point):
                    raise OSError(95, "Operation not supported", str(destination))
                return make_link(source, destination, *more, **options)

            return link

        patch(os, "link", refusing(os.link))
        patch(os, "symlink", refusing(os.symlink))

    # Files

    def upload(self, target_dir=""):
        """Saves into the working folder. A second ``scan.nii.gz`` becomes ``scan.nii (1).gz``."""
        self._needs_a_cell("files.upload")
        if isinstance(self.chosen, Exception):
            raise self.chosen
        Path(target_dir).mkdir(parents=True, exist_ok=True)
        saved = {}
        for name, content in self.chosen.items():
            path, copy = Path(target_dir, name), 0
            while path.exists():
                copy += 1
                path = Path(target_dir, f"{Path(name).stem} ({copy}){Path(name).suffix}")
            path.write_bytes(content)
            saved[str(path)] = content
        return saved

    def download(self, filename):
        if not Path(filename).exists():
            raise FileNotFoundError(filename)
        self.downloads.append(filename)

    # Displays

    def enable_custom_widget_manager(self):
        self.widgets._installed_url = "manager.min.js"

    def _may_display(self, widget, display_id, is_update):
        """Tell whether an output would be drawn. `widget` is None for any other kind of output."""
        if not _on_main_thread():
            self._violate("An output was sent from a background thread")
            return False
        if is_update and self._running_cell not in (None, self._cell_of_display.get(display_id)):
            self._violate("An output was updated from a later cell")
            return False
        if not is_update:
            self._cell_of_display[display_id] = self._running_cell
        if widget is None:
            return True
        if not self.widgets._installed_url:
            self._violate("A widget was displayed before enable_custom_widget_manager")
            return False
        if self._panels:
            self._violate("A second panel was displayed")
        self._panels[self._running_cell] = widget
        return True

    def watch_displays_in_process(self, patch):
        """Take the place of IPython's `display`, which has no notebook to send to."""
        import IPython.display
        import ipywidgets

        places = {}

        def display(*things, display_id=None, update=False, **_options):
            if display_id is True:
                display_id = f"display-{len(places)}"
            for thing in things:
                widget = thing if isinstance(thing, ipywidgets.Widget) else None
                if not self._may_display(widget, display_id, update):
                    continue
                if update:
                    self.outputs[places[display_id]] = thing
                else:
                    places[display_id] = len(self.outputs)
                    self.outputs.append(thing)
            return IPython.display.DisplayHandle(display_id) if display_id else None

        # A DisplayHandle and `update_display` look for `display` in the module that defines it.
        patch(sys.modules[IPython.display.DisplayHandle.__module__], "display", display)
        patch(IPython.display, "display", display)

    def watch_displays_in_kernel(self, shell):
        def watching(send):
            def watched(data, *more, **options):
                widget = self._widgets_by_id.get(data.get(WIDGET_VIEW, {}).get("model_id"))
                display_id = (options.get("transient") or {}).get("display_id")
                if self._may_display(widget, display_id, options.get("update", False)):
                    send(data, *more, **options)

            return watched

        shell.display_pub.publish = watching(shell.display_pub.publish)
        shell.displayhook.write_format_data = watching(shell.displayhook.write_format_data)

    # Widgets

    def watch_widgets(self, patch):
        import ipywidgets

        Widget = ipywidgets.Widget
        broken = (ipywidgets.Tab, ipywidgets.Accordion, ipywidgets.Output, ipywidgets.FileUpload)
        create, notify, send, receive = Widget.open, Widget.notify_change, Widget._send, Widget._handle_msg

        def watched_open(widget):
            for kind in broken:
                if isinstance(widget, kind):
                    self._violate(f"{kind.__name__} does not work under Colab's widget manager")
            self._check_slider(widget)
            self._may_send(widget)
            create(widget)
            self._widgets_by_id[widget.model_id] = widget

        def watched_notify(widget, change):  # Without a kernel, ipywidgets 7 does not go as far as sending.
            if widget.comm is not None and change["name"] in widget.keys:
                self._check_slider(widget)
                self._may_send(widget)
            notify(widget, change)

        def watched_send(widget, *message, **options):
            if self._may_send(widget):
                send(widget, *message, **options)

        def watched_receive(widget, message):
            size = len(json.dumps(message["content"]["data"]))
            size += sum(memoryview(buffer).nbytes for buffer in message.get("buffers") or [])
            if size >= LARGEST_MESSAGE:
                self._violate("The browser sent a message of 1 MB or more")
                return
            receive(widget, message)
            self.check_mount_point()

        patch(Widget, "open", watched_open)
        patch(Widget, "notify_change", watched_notify)
        patch(Widget, "_send", watched_send)
        patch(Widget, "_handle_msg", watched_receive)

    def send_from_browser(self, widget, content, buffers=()):
        """Deliver what a widget's JavaScript sends with ``model.send``."""
        data = {"method": "custom", "content": content}
        widget._handle_msg({"content": {"data": data}, "buffers": list(buffers)})

    def _check_slider(self, widget):
        is_slider = "Slider" in str(getattr(widget, "_view_name", ""))
        if is_slider and not getattr(widget, "continuous_update", True):
            self._violate("A slider has continuous_update off")

    def _may_send(self, widget):
        if not _on_main_thread():
            self._violate(f"A message of {type(widget).__name__} was sent from a background thread")
            return False
        for cell, panel in self._panels.items():
            if self._running_cell not in (None, cell) and _holds(panel, widget):
                self._violate("A panel was updated from a later cell")
                return False
        return True


def _on_main_thread():
    return threading.current_thread() is threading.main_thread()


def _holds(panel, widget):
    if widget in (panel, getattr(panel, "layout", None), getattr(panel, "style", None)):
        return True
    return any(_holds(child, widget) for child in getattr(panel, "children", ()))


def install(cloud, log, chosen=()):
    """Make the running kernel a new Colab machine, with Drive at ``drive`` in its working folder.

    Violations are added to the file `log`. `chosen` are the paths of the files that files.upload will give.
    """
    from IPython import get_ipython

    from radnest.app.hosts import colab as glue

    colab = Colab(Path.cwd() / "drive", cloud, log=log)
    colab.lose_machine()
    colab.chosen = {Path(path).name: Path(path).read_bytes() for path in chosen}
    sys.modules.update(colab.modules())
    on_colab, glue.MOUNT_POINT = glue.MOUNT_POINT.as_posix(), colab.mount_point

    shell = get_ipython()
    shell.input_transformers_post.append(  # The set-up cell names the mount point too.
        lambda lines: [line.replace(f'"{on_colab}', f'"{colab.mount_point}') for line in lines]
    )
    shell.events.register("pre_run_cell", lambda info: colab.begin_cell(info.raw_cell))
    shell.events.register("post_run_cell", lambda result: colab.end_cell())
    colab.watch_displays_in_kernel(shell)
    colab.watch_widgets(setattr)
    colab.refuse_links(setattr)
    Path(log).touch()
