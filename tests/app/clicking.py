"""Working the app without a browser: through its real widgets, its real bridge and its real processes."""

import base64
import html
import re
import secrets
import zlib
from pathlib import Path
from unittest.mock import patch

import ipywidgets as widgets

from radnest.app.cell import open_app, show
from radnest.app.form import Form
from radnest.app.hosts import page as hosts_page
from radnest.app.hosts.colab import study_root
from radnest.app.itinerary import ITINERARIES
from radnest.app.studies import StudyShelf
from radnest.app.widgets.bridge import CHUNK
from radnest.errors import InputError
from radnest.protocol import Protocol
from radnest.study.parallel import Workers
from radnest.study.study import Study

SETTING_NAMES = "|".join(re.escape(name) for name in Protocol().flat() if "." in name)
NOT_FOR_CLINICIANS = re.compile(rf"Traceback|(?<![\w-])--[a-z]{{2,}}|\b({SETTING_NAMES})\b|/tmp/")


def words_in(markup):
    text = re.sub(
        r"<(style|svg)\b.*?</\1>|</?(p|div|td|th|li|h\d|dt|dd|span|br|summary)\b[^>]*>",
        " ",
        markup,
        flags=re.DOTALL,
    )
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", text)).split())


def label_of(widget):
    if widgets.__version__.startswith("7.") and not isinstance(widget, widgets.Button):
        return html.unescape(widget.description)
    return widget.description


class Page:
    """A panel as a user works it. Each action waits until all that it started is shown."""

    def __init__(self, panel):
        self.panel = panel
        panel.draw()
        panel.bridge.is_heard = True
        self.wait()

    def wait(self):
        self.panel.wait(600)
        assert not self.panel.bridge.polling
        for part in self.parts():
            assert part.label != "Download the details", part.value
        shown = self.everything_shown()
        found = NOT_FOR_CLINICIANS.search(shown)
        assert not found, shown[max(0, found.start() - 300) : found.end() + 300]

    def wait_until(self, is_so):
        """Ask for news as the browser does, until something holds while work is still under way."""
        while not is_so():
            assert self.panel.bridge.polling, self.text()
            self.panel.wait(0.02)

    def parts(self):
        return [inner for part in self.panel.parts for inner in part.walk()]

    def all(self, kind):
        def walk(widget):
            yield widget
            for child in getattr(widget, "children", ()):
                yield from walk(child)

        return [widget for widget in walk(self.panel.widget) if isinstance(widget, kind)]

    def text(self):
        """What is written on the page, but for the labels of controls."""
        shown = [widget.value for widget in self.all(widgets.HTML) if "rn-lost rn-said" not in widget.value]
        return words_in(" ".join(shown))

    def everything_shown(self):
        """The text, with the labels and the options of the controls."""
        words = [self.text()]
        for part in self.parts():
            words += [part.label, part.hint, *part.options]
        return " ".join(filter(None, words))

    def markup(self):
        """All that the browser reads as HTML. Under ipywidgets 7, labels are among that."""
        pieces = [widget.value for widget in self.all(widgets.HTML)]
        if widgets.__version__.startswith("7."):
            labelled = (
                widgets.Dropdown,
                widgets.Checkbox,
                widgets.Text,
                widgets.Textarea,
                widgets.FloatSlider,
            )
            pieces += [widget.description for widget in self.all(labelled)]
        return " ".join(pieces)

    def tone_of(self, words):
        """The look of the message or the file's line that holds these words: good, doubt, problem or note."""
        for widget in self.all(widgets.HTML):
            if words in words_in(widget.value):
                return re.search(r'class="(?:rn-said |rn-thing rn-is-)(\w+)|$', widget.value)[1]
        raise AssertionError(f"No {words!r} in: {self.text()}")

    def labels(self, kind=widgets.Button):
        return [label_of(widget) for widget in self.all(kind)]

    def control(self, kind, label, nth=0):
        """The control with this label or, if there is none, one whose label begins so."""
        exact = [widget for widget in self.all(kind) if label_of(widget) == label]
        found = exact or [widget for widget in self.all(kind) if label_of(widget).startswith(label)]
        assert found, f"No {label!r} among {self.labels(kind)}. The page says: {self.text()}"
        return found[nth]

    def press(self, words, nth=0, wait=True):
        button = self.control(widgets.Button, words, nth)
        assert not button.disabled
        button.click()
        if wait:
            self.wait()

    def pick(self, label, words, nth=0):
        dropdown = self.control(widgets.Dropdown, label, nth)
        options = [option for option, _ in dropdown.options]
        matching = [option for option in options if option == words or option.startswith(words)]
        assert matching, options
        dropdown.index = options.index(words if words in options else matching[0])
        self.wait()

    def picked(self, label, nth=0):
        return self.control(widgets.Dropdown, label, nth).label

    def tick(self, label, nth=0):
        box = self.control(widgets.Checkbox, label, nth)
        box.value = not box.value
        self.wait()

    def is_ticked(self, label):
        return self.control(widgets.Checkbox, label).value

    def type(self, label, text):
        self.control((widgets.Text, widgets.Textarea), label).value = text
        self.wait()

    def slide(self, label, value):
        self.control(widgets.FloatSlider, label).value = value
        self.wait()

    def drop(self, box, *paths):
        """Upload files or folders into a box, with the messages that bridge.js sends."""
        assert any(f'data-box="{box}"' in widget.value for widget in self.all(widgets.HTML)), self.text()
        files = {}
        for path in map(Path, paths):
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                if file.is_file():
                    files[file.relative_to(path.parent).as_posix()] = file.read_bytes()
        try:
            send_files(self.panel.answer, box, files)
        except InputError as error:
            self.panel.answer({"ask": "failed", "box": box, "problem": str(error)})
        self.wait()

    def downloaded(self):
        """The name and the content of the last download."""
        order = self.panel.bridge.download
        return order["name"], self.fetch({"ask": "read", "ticket": order["ticket"]})

    def fetch(self, request):
        """All the chunks of what is asked for."""
        content = b""
        while True:
            answer = self.panel.answer(request | {"offset": len(content)})
            content += base64.b64decode(answer["data"])
            if len(content) >= answer["size"]:
                return content


def requests_for(box, files, batch=None):
    """The messages with which bridge.js sends files, which are given by their names."""
    requests = [{"ask": "begin", "box": box, "size": sum(map(len, files.values()))}]
    for path, content in files.items():
        crcs = []
        for index, start in enumerate(range(0, len(content) or 1, CHUNK)):
            chunk = content[start : start + CHUNK]
            crcs.append(zlib.crc32(chunk))
            data = base64.b64encode(chunk).decode()
            requests.append({"ask": "store", "path": path, "index": index, "crc": crcs[-1], "data": data})
        checksum = zlib.crc32(",".join(map(str, crcs)).encode())
        requests.append({"ask": "seal", "path": path, "size": len(content), "checksum": checksum})
    report = {"stripped": 0, "unchanged": len(files), "withoutId": 0, "notSent": {}}
    requests.append({"ask": "finish", "count": len(files), "report": report})
    batch = batch or secrets.token_hex(4)
    return [request | {"batch": batch} for request in requests]


def send_files(answer, box, files):
    for request in requests_for(box, files):
        answer(request)


def from_the_browser(bridge, request):
    """Deliver one message to a bridge, and give its answer, or None if it gives none."""
    answers = []
    bridge.send = answers.append
    bridge._handle_custom_msg({"id": 1, **request}, [])
    return answers[0] if answers else None


class AppPage(Page):
    """One of the notebooks 00 to 06, opened in the working folder with these values in its form."""

    def __init__(self, notebook="00_whole_study", **values):
        form = Form.read({"jobs": 1, **values})
        self.app = open_app(ITINERARIES[notebook], form, StudyShelf(study_root(form.use_drive)))
        super().__init__(self.app.panel)

    @property
    def study(self):
        """The study as it is on disk."""
        return Study(self.folder, Workers(1, say=lambda _: None))

    @property
    def title(self):
        return words_in(re.search("<h2>.*?</h2>", self.markup())[0])

    def go(self, step):
        """Click a step in the row of steps."""
        steps = [button for button in self.all(widgets.Button) if "rn-step" in button._dom_classes]
        next(button for button in steps if button.description == step).click()
        self.wait()

    @property
    def folder(self):
        return self.app.workspace.path

    def steps(self):
        """Each step's state, by its label."""
        buttons = [button for button in self.all(widgets.Button) if "rn-step" in button._dom_classes]
        return {button.description: button._dom_classes[1].removeprefix("rn-") for button in buttons}

    def row(self, header):
        """What the table of columns says of one."""
        for part in self.panel.parts:
            for inner in part.walk():
                if "rn-table-row" in inner.classes and inner.key == header:
                    return words_in(inner.children[1].value)
        raise LookupError(header)

    def unfold(self, header):
        next(one for one in self.all(widgets.Button) if one.tooltip == f"Change the column {header}").click()
        self.wait()


def printed_by(notebook, **values):
    """What a notebook's last cell prints under papermill, with these parameters."""
    shown = []
    with (
        patch.object(hosts_page, "is_unattended", lambda: True),
        patch("IPython.display.display", lambda bundle, **_: shown.append(bundle["text/html"])),
    ):
        show(notebook, {"jobs": 1, **values})
    return words_in(" ".join(shown))


def run_cell(colab, notebook, **values):
    """Run a notebook's last cell on the stand-in for Colab, and give the panel that it displays."""
    with colab.cell():
        show(notebook, {"jobs": 1, **values})
    return Page(hosts_page._shown_panels[-1])


def new_study(sheet=None, scans=None, notebook="00_whole_study", **values):
    """The screen of files in a study of one's own, with these files uploaded."""
    page = AppPage(notebook, data="my own files", **values)
    page.go("Files")
    if sheet:
        page.drop("sheet", sheet)
    if scans:
        page.drop("scans", scans)
    return page
