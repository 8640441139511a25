"""The checks of the five papers, under the names of the presets that follow them."""

from collections.abc import Callable

from radnest.lessons.published.checks import cyberknife, gamma_knife, grade, invasion, velocity
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.verdicts import CheckSection

CHECKS: dict[str, Callable[[Paper], list[CheckSection]]] = {
    "gamma-knife-consensus": gamma_knife.check,
    "cyberknife-sfs": cyberknife.check,
    "invasion-nomogram": invasion.check,
    "metastasis-velocity": velocity.check,
    "grade-grid": grade.check,
}
