"""Kaplan-Meier curves with their bands, numbers at risk and the log-rank test."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from radnest.report.figures.style import PALETTE, styled, wrapped
from radnest.report.tables.odds_and_survival import p_value
from radnest.stats.survival import SurvivalComparison, SurvivalCurve

_DASHES = ["-", "--", "-.", ":"]


@styled()
def survival_figure(
    panels: dict[str, SurvivalComparison],
    outcome: str = "Overall survival",
    time: str = "Months since treatment",
) -> Figure:
    """One titled panel for each comparison. A group has the same colour in all of them."""
    groups = list(dict.fromkeys(group for survival in panels.values() for group in survival.curves))
    longest = max(curve.times.max() for survival in panels.values() for curve in survival.curves.values())
    ticks = np.asarray(MaxNLocator(7, steps=[1, 1.2, 2, 2.4, 3, 5, 6, 10]).tick_values(0, longest or 1))
    columns = min(len(panels), 2)
    rows, counts_height = -(-len(panels) // columns), 0.1 + 0.18 * len(groups)
    figure = Figure(figsize=(5 * columns, (3.7 + counts_height) * rows))
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[2.7, counts_height] * rows)
    for number, (title, survival) in enumerate(panels.items()):
        row, column = divmod(number, columns)
        axes, counts = (figure.add_subplot(grid[2 * row + below, column]) for below in (0, 1))
        for line, (group, curve) in enumerate(survival.curves.items()):
            colour = _draw(axes, curve, group, groups.index(group))
            for tick, at_risk in curve.at(ticks[ticks <= longest])["at_risk"].items():
                counts.text(tick, line, str(at_risk), ha="center", va="center", color=colour, fontsize=8)
        p = p_value(survival.p)
        test = f"Log-rank p {p.replace('<', '< ') if '<' in p else '= ' + p}" if p else None
        axes.legend(title=test, title_fontsize=8, alignment="left")
        limits = (-0.04 * ticks[-1], 1.03 * (longest or 1))
        axes.set(title=title, xlabel=time, ylabel=outcome, xticks=ticks, xlim=limits, ylim=(0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        counts.set_title("Number at risk", loc="left", fontsize=8)
        counts.set_yticks(range(len(survival.curves)), [wrapped(g, 22) for g in survival.curves], fontsize=8)
        counts.set(xlim=limits, ylim=(len(groups) - 0.5, -0.5), xticks=[], frame_on=False)
        counts.tick_params(length=0)
    return figure


def _draw(axes: Axes, curve: SurvivalCurve, group: str, number: int) -> str:
    colour = PALETTE[number % len(PALETTE)]
    steps = curve.at(np.r_[curve.steps.index, curve.times.max()])
    dashes = _DASHES[number % len(_DASHES)]
    axes.step(np.r_[0, steps.index], np.r_[1, steps["survival"]], dashes, where="post", c=colour, label=group)
    axes.fill_between(steps.index, steps["low"], steps["high"], step="post", color=colour, alpha=0.13, lw=0)
    censored = curve.at(curve.times[~curve.events])
    axes.plot(censored.index, censored["survival"], "|", color=colour, markersize=5, markeredgewidth=0.8)
    return colour
