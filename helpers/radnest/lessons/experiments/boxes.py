"""Box counting, one size of box after another."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radnest.errors import counted, listing
from radnest.features.fractal import FEWEST_SIZES, box_counts, outline_dimensions
from radnest.lessons.experiments import tumours
from radnest.lessons.experiments.experiment import Experiment, dial
from radnest.region import bounding_box
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled


class Boxes(Experiment, frozen=True):
    diameter: int = dial("Diameter of the tumour (mm)", 24, 5, 60)
    lobulation: int = dial("Lobulation (%)", 0, 0, 100)

    @cached_property
    def mask(self) -> np.ndarray:
        margin = self.diameter // 5 + 1
        mask = tumours.outline(self.diameter, self.lobulation / 100, self.diameter + 2 * margin)
        return mask[bounding_box(mask)]

    @cached_property
    def counts(self) -> dict[int, float]:
        return box_counts(self.mask, averaged=False)

    @cached_property
    def fit(self) -> dict[str, float]:
        return outline_dimensions(self.mask, averaged=False)

    @property
    def dimension(self) -> float:
        return self.fit["binROI3D_Db_D"]

    def sentences(self) -> list[str]:
        sizes = (
            f"This tumour of {self.mask.sum() / 1000:.1f} cm³ is {max(self.mask.shape)} mm across. Boxes "
            f"start at one voxel and double up to half of that, which gives "
            f"{counted(len(self.counts), 'size')}: {listing(self.counts)} mm."
        )
        if len(self.counts) < FEWEST_SIZES:
            return [sizes, "A line through two points proves nothing, so radnest leaves this feature empty."]
        return [sizes, f"The slope of the line is the fractal dimension: {self.dimension:.2f}."]

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7.6, 4.6))
        steps, line = figure.subfigures(2, squeeze=False)[:, 0]
        row = steps.subplots(1, max(len(self.counts), 4))
        for axes in row:
            axes.set(anchor="S", frame_on=False, xticks=[], yticks=[])
        for axes, size in zip(row, reversed(self.counts), strict=False):
            self._draw_boxes(axes, size)
        self._draw_line(line.subplots())
        return {"Boxes of each size on one slice, and their counts against their size": figure}

    def _draw_boxes(self, axes: Axes, size: int) -> None:
        """The layer of boxes in which the middle slice lies."""
        middle = len(self.mask) // 2
        layer = self.mask[middle // size * size :][:size].any(axis=0)
        corners = np.unique(np.argwhere(layer) // size, axis=0) * size - 0.5
        squares = [Rectangle((x, y), size, size) for y, x in corners]
        axes.imshow(self.mask[middle], cmap=ListedColormap(["white", ORANGE]), vmin=0, vmax=1, alpha=0.7)
        axes.add_collection(
            PatchCollection(squares, facecolor="none", edgecolor=BLUE, linewidth=min(0.2 * size + 0.1, 1))
        )
        largest = max(self.counts)
        reach = -(-max(self.mask.shape) // largest) * largest
        axes.set(xlim=(-1, reach), ylim=(reach, -1), title=f"{size} mm boxes\n{self.counts[size]:,.0f} in 3D")

    def _draw_line(self, axes: Axes) -> None:
        sizes = np.array(list(self.counts), float)
        axes.loglog(sizes, list(self.counts.values()), "o", color=BLUE, label="Counted", zorder=3)
        if len(sizes) >= FEWEST_SIZES:
            fitted = np.exp(self.fit["binROI3D_Db_yint"]) * sizes**-self.dimension
            axes.plot(sizes, fitted, color=GREY, label=f"Best line: slope {self.dimension:.2f}")
        marks = [1, 2, 4, 8, 16, 32]
        axes.set_xticks(marks, [str(mark) for mark in marks])
        axes.set(xlim=(40, 0.8), xlabel="Side of a box (mm)", ylabel="Boxes that touch\nthe tumour")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set_ylim(3, 300_000)
        axes.minorticks_off()
        axes.legend(loc="upper left")
