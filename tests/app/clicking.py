"""Working a notebook's panels without a browser."""

import html
import re

import ipywidgets as widgets
from radnest.app.cells import begin
from radnest.app.widgets.file_input import FileInput


def _words(markup):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL)).split()
    )


class Page:
    def __init__(self, purpose="carry on", **form):
        self.cells = begin({"jobs": 1, **form}, purpose)

    @property
    def study(self):
        return self.cells.session.study

    def all(self, kind, stage=None):
        def walk(widget):
            yield widget
            for child in getattr(widget, "children", ()):
                yield from walk(child)

        stages = self.cells.session.stages._stages
        boxes = [stages[stage].box] if stage else [one.box for one in stages.values()]
        return [widget for box in boxes for widget in walk(box) if isinstance(widget, kind)]

    def text(self, stage=None):
        markup = " ".join(widget.value for widget in self.all(widgets.HTML, stage))
        words = _words(markup)
        assert "Traceback" not in words, words
        return words

    def named(self, kind, words):
        return next(widget for widget in self.all(kind) if widget.description.startswith(words))

    def press(self, words):
        self.named(widgets.Button, words).click()

    def pick(self, label, words):
        self.named(widgets.Dropdown, label).label = words

    def beside(self, words):
        """The control in the row that has these words as its label."""
        for box in self.all(widgets.HBox):
            if any(isinstance(part, widgets.Label) and part.value.startswith(words) for part in box.children):
                return next(part for part in box.children if not isinstance(part, widgets.Label))
        raise LookupError(words)

    def unfold(self, header):
        next(one for one in self.all(widgets.Button) if one.tooltip == f"Change the column {header}").click()

    def row(self, header):
        """What the table of columns says of one."""
        for box in self.all(widgets.HBox, "columns"):
            if "radnest-column" in box._dom_classes and box.children[0].children[-1].value == header:
                return _words(box.children[1].value)
        raise LookupError(header)

    def everything_shown(self, stage):
        """The text, with the words on every control."""
        words = [self.text(stage), *(label.value for label in self.all(widgets.Label, stage))]
        words += [one.description for one in self.all((widgets.Button, widgets.Dropdown), stage)]
        words += [label for one in self.all(widgets.Dropdown, stage) for label, _ in one.options]
        return " ".join(words)

    def give(self, stage, place, path):
        self.all(FileInput, stage)[place].choose(path)
