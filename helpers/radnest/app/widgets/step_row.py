"""This module gives the row of steps, in which a sign as well as a colour shows each one's state."""

from collections.abc import Callable, Mapping
from functools import partial

from radnest.app.widgets.parts import Part, button, row

_HINTS = {"done": "Done", "open": "Not done yet", "attention": "Needs your attention, or is out of date"}


def step_row(
    labels: Mapping[str, str], states: Mapping[str, str], present: str, go: Callable[[str], None]
) -> Part:
    """Give a button for each step. A state is "done", "open" or "attention"."""
    buttons = []
    for step, label in labels.items():
        state = states.get(step, "open")
        step_button = button(label, partial(go, step), key="step")
        step_button.classes = ("rn-step", f"rn-{state}")
        step_button.hint = _HINTS[state]
        if step == present:
            step_button.classes += ("rn-present",)
        buttons.append(step_button)
    return row(*buttons, classes="rn-steps", key="steps")
