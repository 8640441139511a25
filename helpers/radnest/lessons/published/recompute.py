"""Each paper's checks."""

from collections.abc import Callable

from radnest.lessons.published import cyberknife, gamma_knife, grade, invasion, velocity
from radnest.lessons.published.checks import Section
from radnest.lessons.published.papers import Paper

CHECKS: dict[str, Callable[[Paper], list[Section]]] = {
    "gamma-knife-consensus": gamma_knife.check,
    "cyberknife-sfs": cyberknife.check,
    "invasion-nomogram": invasion.check,
    "metastasis-velocity": velocity.check,
    "grade-grid": grade.check,
}
