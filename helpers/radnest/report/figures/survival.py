"""Kaplan-Meier curves with their bands, numbers at risk and the log-rank test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.report.figures.style import SMALL_TYPE, canvas, curve_look, panel_grid, styled, wrap_label
from radnest.report.words import p_statement
from radnest.stats.censoring import COMPETING, EVENT
from radnest.stats.survival import SurvivalComparison, SurvivalCurve, kaplan_meier

_TICK_STEPS = [1, 1.2, 2.4, 3, 6, 10]
"""With these, ticks fall every 3, 6, 12 or 24 months."""


@styled()
def survival_figure(
    panels: Mapping[str, SurvivalComparison],
    outcome: str = "Overall survival",
    rising: bool = False,
    into: SubFigure | None = None,
) -> Figure:
    """Draw a titled panel for each comparison, above its numbers at risk. Times are in months.

    The panels share one time scale, and a group has the same colour in all of them. `rising` curves show the
    fraction who have had the event, and not those who have not.
    """
    looks: dict[str, dict[str, Any]] = {}
    longest = 0.0
    for comparison in panels.values():
        for group, curve in comparison.curves.items():
            looks.setdefault(group, curve_look(len(looks)))
            longest = max(longest, curve.times.max())
    end = longest or 1
    ticks = np.asarray(MaxNLocator(7, steps=_TICK_STEPS).tick_values(0, end))
    limits = (-0.04 * ticks[-1], 1.03 * end)

    rows, columns = panel_grid(len(panels), most_across=2)
    at_risk_height = 0.1 + 0.18 * len(looks)
    figure = canvas(into, 5 * columns, (3.7 + at_risk_height) * rows)
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[2.7, at_risk_height] * rows)
    for number, (title, comparison) in enumerate(panels.items()):
        row, column = divmod(number, columns)
        axes = figure.add_subplot(grid[2 * row, column])
        for group, curve in comparison.curves.items():
            _draw_curve(axes, curve, group, looks[group], rising)
        test = None
        if not np.isnan(comparison.p):
            test = f"Log-rank {p_statement(comparison.p)}"
        axes.legend(title=test, title_fontsize=SMALL_TYPE, alignment="left")
        axes.set(title=wrap_label(title, 50), xlabel="Months of follow-up", ylabel=outcome)
        axes.set(xticks=ticks, xlim=limits, ylim=(-0.02 if rising else 0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))

        below = figure.add_subplot(grid[2 * row + 1, column])
        _write_numbers_at_risk(below, comparison, ticks[ticks <= longest], looks)
        below.set_xlim(limits)
    return figure


def event_free_curves(y: np.ndarray, groups: ArrayLike | None = None) -> SurvivalComparison:
    """Estimate each group's curve from the outcomes of a time to an event."""
    months, status = y.T
    return kaplan_meier(months, status == EVENT, groups, competing=status == COMPETING)


def event_free_figure(
    panels: Mapping[str, SurvivalComparison], kind: TimeToEvent, into: SubFigure | None = None
) -> Figure:
    """Draw those curves. With a competing event they rise, as cumulative incidences usually do."""
    outcome = f"Without “{kind.target}”"
    if kind.competing:
        outcome = f"Cumulative incidence of “{kind.target}”"
    return survival_figure(panels, wrap_label(outcome, 32), rising=bool(kind.competing), into=into)


def _draw_curve(axes: Axes, curve: SurvivalCurve, group: str, look: dict[str, Any], rising: bool) -> None:
    """Draw one group's steps up to its last follow-up, its 95% band, and a tick for each censored patient."""

    def height(survival: ArrayLike) -> np.ndarray:
        return 1 - np.asarray(survival) if rising else np.asarray(survival)

    steps = curve.at(np.append(curve.steps.index, curve.times.max()))
    # The curve starts with nobody having had the event, even if there are events at time 0.
    times = np.append(0, steps.index)
    axes.step(times, height(np.append(1, steps["survival"])), where="post", label=group, **look)

    colour = look["color"]
    band = height(steps["low"]), height(steps["high"])
    axes.fill_between(steps.index, *band, step="post", color=colour, alpha=0.13, lw=0)
    censored = curve.at(curve.times[curve.censored])
    ticks = height(censored["survival"])
    axes.plot(censored.index, ticks, "|", color=colour, markersize=5, markeredgewidth=0.8)


def _write_numbers_at_risk(
    axes: Axes, comparison: SurvivalComparison, times: np.ndarray, looks: Mapping[str, dict[str, Any]]
) -> None:
    for line, (group, curve) in enumerate(comparison.curves.items()):
        colour = looks[group]["color"]
        for time, at_risk in zip(times, curve.at(times)["at_risk"], strict=True):
            axes.text(time, line, str(at_risk), ha="center", va="center", color=colour, fontsize=SMALL_TYPE)
    labels = [wrap_label(group, 22) for group in comparison.curves]
    axes.set_yticks(range(len(labels)), labels, fontsize=SMALL_TYPE)
    axes.set_title("Number at risk", loc="left", fontsize=SMALL_TYPE)
    axes.set(ylim=(len(looks) - 0.5, -0.5), xticks=[], frame_on=False)
    axes.tick_params(length=0)
