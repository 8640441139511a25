"""The few kinds of control that panels are made of. Whatever words they are given stay text."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

import ipywidgets as widgets

from radnest.report.pages.rendering import render

Tone = Literal["", "good", "doubt", "problem", "note", "quiet"]
_OPTION = re.compile(r" \(--[a-z][^()<>]*\)")
_LABEL = {"description_width": "230px"}


def part(macro: str, *arguments: Any) -> widgets.HTML:
    """One of the pieces in the report's ``parts.html``, without the messages' hints for the command line."""
    return widgets.HTML(_OPTION.sub("", render("part.html", macro=macro, arguments=arguments)))


def said(sentences: str | Iterable[str], tone: Tone = "") -> widgets.HTML:
    return part("sentences", [sentences] if isinstance(sentences, str) else list(sentences), tone)


def heading(words: str) -> widgets.HTML:
    return part("heading", words)


def row(*parts: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(parts, layout={"flex_flow": "row wrap", "align_items": "center"})


def button(words: str, press: Callable[[], None], main: bool = False) -> widgets.Button:
    layout = {"width": "max-content", "min_width": "110px"}
    made = widgets.Button(description=words, button_style="primary" if main else "", layout=layout)
    made.on_click(lambda _: press())
    return made


def choice(label: str, options: dict[Any, str], value: Any, choose: Callable[[Any], None]) -> widgets.Widget:
    """`options` maps each value to its words. A value that is not among them is added."""
    listed = list(options.items()) if value in options else [*options.items(), (value, str(value))]
    made = widgets.Dropdown(
        options=[(words, place) for place, (_, words) in enumerate(listed)],
        value=[key for key, _ in listed].index(value),
        description=label,
        style=_LABEL if label else {},
        layout={"width": "560px" if label else "120px"},
    )
    made.observe(lambda change: choose(listed[change["new"]][0]), "value")
    return made


def named_choice(
    label: str, options: dict[Any, str], value: Any, choose: Callable[[Any], None]
) -> widgets.HBox:
    """Give a `choice` whose label holds the user's own words, which ipywidgets 7 would read as HTML."""
    made = choice("", options, value, choose)
    made.layout.width = "322px"
    words = widgets.Label(label, layout={"width": "234px", "justify_content": "flex-end", "display": "flex"})
    box = row(words, made)
    box.add_class("radnest-named")
    return box


def card(*parts: widgets.Widget, tone: Literal["details", "question"] = "details") -> widgets.VBox:
    """Give a box that sets some controls off from the rest."""
    box = widgets.VBox(parts)
    box.add_class(f"radnest-{tone}")
    return box


def tick(label: str, value: bool, choose: Callable[[bool], None]) -> widgets.Widget:
    """ipywidgets 7 reads a checkbox's own description as HTML, so the words stand beside it."""
    made = widgets.Checkbox(value, indent=False, layout={"width": "26px", "overflow": "hidden"})
    made.observe(lambda change: choose(change["new"]), "value")
    box = widgets.HBox([made, widgets.Label(label)], layout={"margin": "0 18px 0 0"})
    box.add_class("radnest-tick")
    return box


def slider(label: str, value: float, low: int, high: int, choose: Callable[[int], None]) -> widgets.Widget:
    made = widgets.IntSlider(
        round(value),
        min(low, round(value)),
        max(high, round(value)),
        description=label,
        continuous_update=False,
        style=_LABEL,
        layout={"width": "620px"},
    )
    made.observe(lambda change: choose(change["new"]), "value")
    return made


def text(placeholder: str, value: str = "", width: str = "260px") -> widgets.Text:
    return widgets.Text(value, placeholder=placeholder, layout={"width": width})


def labelled(label: str, control: widgets.Widget, help_words: str = "") -> widgets.Widget:
    """For labels that hold the user's own words."""
    words = widgets.Label(label, layout={"width": "280px"})
    return row(words, control, *([said(help_words, "quiet")] if help_words else []))
