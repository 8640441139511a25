"""Each paper's checks."""

from collections.abc import Callable

from radnest.lessons.published import cyberknife, gamma_knife, grade, invasion, velocity
from radnest.lessons.published.checks import CheckSection
from radnest.lessons.published.papers import Paper

CHECKS: dict[str, Callable[[Paper], list[CheckSection]]] = {
    "gamma-knife-consensus": gamma_knife.check,
    "cyberknife-sfs": cyberknife.check,
    "invasion-nomogram": invasion.check,
    "metastasis-velocity": velocity.check,
    "grade-grid": grade.check,
}
