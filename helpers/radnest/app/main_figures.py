"""This module names the two figures that stand first among a model's results, and says how to read them."""

from typing import NamedTuple

from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.outcomes.yes_no.kind import YesNo


class MainFigures(NamedTuple):
    """These are the figures for one kind of outcome."""

    heading: str
    titles: dict[str, str]
    """By the name of the figure's file."""
    how_to_read: str
    wide: str = ""
    """The figure that needs the page's whole width, if one does. The two then stand one above the other."""

    def width_of(self, name: str) -> int:
        """Give the most pixels across at which a figure is shown."""
        return 820 if name == self.wide else 440

    @property
    def classes(self) -> str:
        """The style of the box that holds the two."""
        return "" if self.wide else "rn-pair"


MAIN_FIGURES = {
    YesNo.name: MainFigures(
        "How well it tells patients apart, and whether its probabilities hold",
        {"roc": "ROC curve", "calibration": "Calibration"},
        "Left: the further a curve bends to the top left, the better the model tells patients apart. Right: "
        "the closer the points lie to the diagonal, the more a probability can be taken at its word.",
    ),
    TimeToEvent.name: MainFigures(
        "How well it tells patients apart, and whether its risks hold",
        {"risk_groups": "Time to the event by risk group", "calibration": "Calibration"},
        "First: the further the two groups' curves lie apart, the better the model tells patients apart. "
        "Second: the closer the points lie to the diagonal, the more a risk can be taken at its word.",
        wide="risk_groups",
    ),
    MeasuredOutcome.name: MainFigures(
        "How close its predictions come, and whether their intervals hold",
        {"calibration": "Observed against predicted values", "intervals": "Prediction intervals"},
        "First: the closer the dots lie to the diagonal, the better the predictions. Second: about 1 in 20 "
        "observed values should lie outside the band.",
        wide="intervals",
    ),
}
"""By the kind's name."""
