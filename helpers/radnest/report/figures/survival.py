"""Kaplan-Meier curves with their bands, numbers at risk and the log-rank test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.report.figures.style import SMALL_TYPE, curve_look, panel_grid, styled, wrap_label
from radnest.report.words import p_statement
from radnest.stats.censoring import COMPETING, EVENT
from radnest.stats.survival import SurvivalComparison, SurvivalCurve, kaplan_meier

_TICK_STEPS = [1, 1.2, 2, 2.4, 3, 5, 6, 10]
"""With these, ticks can fall every 6, 12 or 24 months."""


@styled()
def survival_figure(panels: Mapping[str, SurvivalComparison], outcome: str = "Overall survival") -> Figure:
    """Draw a titled panel for each comparison, above its numbers at risk. Times are in months.

    The panels share one time scale, and a group has the same colour in all of them.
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
    figure = Figure(figsize=(5 * columns, (3.7 + at_risk_height) * rows))
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[2.7, at_risk_height] * rows)
    for number, (title, comparison) in enumerate(panels.items()):
        row, column = divmod(number, columns)
        axes = figure.add_subplot(grid[2 * row, column])
        for group, curve in comparison.curves.items():
            _draw_curve(axes, curve, group, looks[group])
        test = None
        if not np.isnan(comparison.p):
            test = f"Log-rank {p_statement(comparison.p)}"
        axes.legend(title=test, title_fontsize=SMALL_TYPE, alignment="left")
        axes.set(title=title, xlabel="Months since treatment", ylabel=outcome)
        axes.set(xticks=ticks, xlim=limits, ylim=(0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))

        below = figure.add_subplot(grid[2 * row + 1, column])
        _write_numbers_at_risk(below, comparison, ticks[ticks <= longest], looks)
        below.set_xlim(limits)
    return figure


def event_free_curves(y: np.ndarray, groups: ArrayLike | None = None) -> SurvivalComparison:
    """Estimate each group's curve from the outcomes of a time to an event."""
    months, status = y.T
    return kaplan_meier(months, status == EVENT, groups, competing=status == COMPETING)


def event_free_figure(panels: Mapping[str, SurvivalComparison], kind: TimeToEvent) -> Figure:
    """Draw those curves. With a competing event, they are one minus the cumulative incidence."""
    label = wrap_label(f"Without “{kind.target}”", 36)
    if kind.competing:
        label += "\n(1 − cumulative incidence)"
    return survival_figure(panels, label)


def _draw_curve(axes: Axes, curve: SurvivalCurve, group: str, look: dict[str, Any]) -> None:
    """Draw one group's steps up to its last follow-up, its 95% band, and a tick for each censored patient."""
    steps = curve.at(np.append(curve.steps.index, curve.times.max()))
    # The curve starts at 100% even if there are events at time 0.
    times = np.append(0, steps.index)
    survival = np.append(1, steps["survival"])
    axes.step(times, survival, where="post", label=group, **look)

    colour = look["color"]
    axes.fill_between(steps.index, steps["low"], steps["high"], step="post", color=colour, alpha=0.13, lw=0)
    censored = curve.at(curve.times[~curve.events])
    axes.plot(censored.index, censored["survival"], "|", color=colour, markersize=5, markeredgewidth=0.8)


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
