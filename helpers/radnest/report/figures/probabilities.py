"""What predicted probabilities are worth: calibration, net benefit, and the confusion matrix.

The first two serve risks by a horizon too. Each figure takes plain arrays, for one model or several, under
the names that the figure shows.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, SubFigure

from radnest.report.figures.style import (
    GREY,
    PALETTE,
    REFERENCE_LINE,
    SKY,
    SMALL_TYPE,
    canvas,
    curve_look,
    panel_grid,
    styled,
    wrap_label,
)
from radnest.stats.decision_curve import THRESHOLDS, net_benefit, net_benefit_of_all
from radnest.stats.intervals import Estimate, exact_interval

OutcomesAndPredictions = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""For each name, the outcomes (0 or 1) and what was predicted for them."""

_PATIENTS_A_GROUP = 15
_FEWEST_GROUPS = 2
_MOST_GROUPS = 10
_PROBABILITY_BINS = np.linspace(0, 1, 21)
_MARKERS = "osD^vP<>"
_WHITE_TO_BLUE = LinearSegmentedColormap.from_list("white_to_blue", ["white", SKY])


ObservedFraction = Callable[[np.ndarray], Estimate]
"""A function that gives, from some rows' outcomes, the fraction with the event and its interval."""


def _fraction_with_the_event(y: np.ndarray) -> Estimate:
    return exact_interval(int(y.sum()), len(y))


def calibration_groups(
    y: np.ndarray,
    probability: np.ndarray,
    observe: ObservedFraction = _fraction_with_the_event,
    size_of_a_group: int = _PATIENTS_A_GROUP,
) -> pd.DataFrame:
    """Divide the patients into two to ten equally filled groups by their predicted probability.

    Each group's row gives its size `n`, its mean `predicted` probability, and the `observed` fraction with
    the event, by default with Clopper and Pearson's interval. Equal probabilities stay together, so there may
    be fewer groups.
    """
    count = int(np.clip(len(y) // size_of_a_group, _FEWEST_GROUPS, _MOST_GROUPS))
    edges = np.quantile(probability, np.arange(1, count) / count)
    group = edges.searchsorted(probability)
    rows = []
    for number in np.unique(group):
        in_group = group == number
        size = int(in_group.sum())
        predicted = float(probability[in_group].mean())
        observed = observe(y[in_group])
        rows.append((size, predicted, observed.value, observed.low, observed.high))
    return pd.DataFrame(rows, columns=["n", "predicted", "observed", "observed_low", "observed_high"])


@styled()
def calibration_figure(
    curves: OutcomesAndPredictions,
    grouped: Callable[..., pd.DataFrame] = calibration_groups,
    predicted_as: str = "Predicted probability",
    into: SubFigure | None = None,
) -> Figure:
    """Draw each model's `calibration_groups`, above a histogram of its predicted probabilities."""
    figure = canvas(into, 4.0, 4.5)
    axes, below = figure.subplots(2, sharex=True, height_ratios=[5, 1])
    axes.plot([0, 1], [0, 1], label=None if into else "Perfect calibration", **REFERENCE_LINE)
    for name, colour, marker in zip(curves, PALETTE, _MARKERS, strict=False):
        y, probability = curves[name]
        groups = grouped(y, probability)
        predicted = groups["predicted"]
        axes.vlines(predicted, groups["observed_low"], groups["observed_high"], color=colour, linewidth=0.8)
        axes.plot(predicted, groups["observed"], color=colour, marker=marker, ms=4, label=name, clip_on=False)
        below.hist(probability, _PROBABILITY_BINS, color=colour, histtype="step")
    axes.set(ylabel="Observed fraction (95% CI)", xlim=(0, 1), ylim=(0, 1))
    below.set(xlabel=predicted_as, ylabel="Count")
    below.locator_params(axis="y", integer=True, nbins=2)
    figure.legend(loc="outside upper center", ncols=1 if into else 2, fontsize=7 if into else SMALL_TYPE)
    return figure


@styled()
def decision_figure(
    panels: Mapping[str, tuple[np.ndarray, Mapping[str, np.ndarray]]],
    weights: Mapping[str, np.ndarray] | None = None,
    into: SubFigure | None = None,
) -> Figure:
    """Draw decision curves: each model's net benefit at every threshold (Vickers and Elkin, 2006).

    `panels` gives for each named set of patients their outcomes, and each model's probabilities for them.
    `weights` gives each set's weights for its rows, if follow-up is censored.
    """
    weights = weights or {title: np.ones(len(y)) for title, (y, _) in panels.items()}
    width = max(5.2, 1.2 + 2.9 * len(panels))
    figure = canvas(into, width, 3.4)
    (row,) = figure.subplots(1, len(panels), squeeze=False, sharey=True)
    for axes, title in zip(row, panels, strict=True):
        y, models = panels[title]
        for number, (name, probability) in enumerate(models.items()):
            axes.plot(
                THRESHOLDS,
                net_benefit(y, probability, weights=weights[title]),
                label=name,
                **curve_look(number + 1 if number else 0),  # The second look, orange, is the test set's.
            )
        axes.plot(
            THRESHOLDS,
            net_benefit_of_all(y, weights=weights[title]),
            color=GREY,
            linewidth=1,
            label="Act for everyone",
        )
        axes.axhline(0, color="black", linestyle=":", linewidth=1, label="Act for nobody")
        axes.set(title=title, xlabel="Threshold probability", xlim=(0, 1))

    # No net benefit can exceed the fraction of patients with the event.
    highest = max(float(np.mean(y * weights[title])) for title, (y, _) in panels.items())
    row[0].set(ylabel="Net benefit", ylim=(-0.25 * highest, 1.08 * highest))
    curves, names = row[0].get_legend_handles_labels()
    figure.legend(
        curves,
        names,
        loc="outside upper center",
        ncols=3 if len(panels) > 1 or not into else 2,
        fontsize=7 if into else SMALL_TYPE,
    )
    return figure


def net_benefit_table(
    panels: Mapping[str, tuple[np.ndarray, Mapping[str, np.ndarray]]],
    weights: Mapping[str, np.ndarray] | None = None,
) -> pd.DataFrame:
    """Give the numbers that `decision_figure` draws."""
    tables = []
    for patients, (y, probabilities) in panels.items():
        own_weights = weights[patients] if weights else 1.0
        columns = {"threshold": THRESHOLDS, "Act for everyone": net_benefit_of_all(y, weights=own_weights)}
        for model, probability in probabilities.items():
            columns[model] = net_benefit(y, probability, weights=own_weights)
        tables.append(pd.DataFrame(columns).assign(patients=patients))
    return pd.concat(tables, ignore_index=True)


def confusion_counts(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Count the patients by observed class (rows) and predicted class (columns).

    Where `predicted` has a row for each repeat of the validation, the counts are means over the repeats.
    """
    cells = 2 * y.astype(int) + predicted.astype(int)
    over_all_repeats = np.bincount(cells.ravel(), minlength=4).reshape(2, 2)
    return over_all_repeats * len(y) / cells.size


@styled()
def confusion_figure(panels: OutcomesAndPredictions, labels: Sequence[str]) -> Figure:
    """Draw a confusion matrix for each name, from outcomes and predicted classes.

    `labels` are the words for 0 and 1.
    """
    rows, columns = panel_grid(len(panels), most_across=3)
    figure = Figure(figsize=(min(7, 0.6 + 3 * columns), 0.4 + 2.9 * rows))
    outcome, classes = _split_labels(labels)
    label_width = 16
    if columns == 3:
        label_width = 14
    classes = [wrap_label(name, label_width) for name in classes]

    for number, (title, (y, predicted)) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_matrix(axes, confusion_counts(y, predicted), classes)
        axes.set_title(wrap_label(title, 32))
        axes.set(xlabel=f"Predicted {outcome}".strip(), ylabel=f"Observed {outcome}".strip())
    return figure


def _split_labels(labels: Sequence[str]) -> tuple[str, list[str]]:
    """Split "invasion: no" and "invasion: yes" into "invasion" and the two classes, which take less room.

    Labels of any other form stay whole, and the outcome's name is then empty.
    """
    outcome, _, first_class = labels[0].rpartition(": ")
    other_outcome, _, second_class = labels[1].rpartition(": ")
    if outcome and outcome == other_outcome:
        return wrap_label(outcome, 24, lines=1), [first_class, second_class]
    return "", list(labels)


def _draw_matrix(axes: Axes, counts: np.ndarray, classes: list[str]) -> None:
    """Write each count with its percentage of the observed class, and shade the cell by that percentage."""
    import seaborn as sns

    fractions = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    words = np.empty(counts.shape, object)
    for cell, count in np.ndenumerate(counts):
        words[cell] = f"{round(count, 1):g}\n({fractions[cell]:.0%})"
    sns.heatmap(
        pd.DataFrame(fractions, classes, classes),
        annot=words,
        annot_kws={"color": "black"},
        fmt="",
        cmap=_WHITE_TO_BLUE,
        vmin=0,
        vmax=1,
        cbar=False,
        square=True,
        linecolor=GREY,
        linewidths=0.5,
        clip_on=False,
        xticklabels=True,
        yticklabels=True,
        ax=axes,
    )
    axes.set_xticklabels(classes, rotation=0)
    axes.set_yticklabels(classes, rotation=90, va="center", multialignment="center")
    axes.tick_params(length=0, labelsize=SMALL_TYPE)
