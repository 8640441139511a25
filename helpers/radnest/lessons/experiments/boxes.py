"""Lesson 2: box counting, one size of box after another."""

import math
from functools import cache, cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radnest.errors import counted, listing
from radnest.features.fractal import FEWEST_SIZES, box_counts, outline_dimensions
from radnest.lessons.experiments.experiment import Experiment, slider
from radnest.lessons.experiments.tumours import make_outline
from radnest.region import bounding_box
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled

_MM3_IN_CM3 = 1000
_FEWEST_PANELS = 4
_SIZES_ON_AXIS = [1, 2, 4, 8, 16, 32]
_SMALLEST_MM = 5
_LARGEST_MM = 60
_SMALLEST_JUMP_EXPLAINED = 0.05
_DIMENSION = "binROI3D_Db_D"
ONE_GRID = "Smooth ball"
ALL_GRIDS = "Smooth ball, all grids averaged"


class BoxesExperiment(Experiment, frozen=True):
    """A tumour's fractal dimension rests on very few sizes of box, and moves with size and with the grid."""

    diameter: int = slider("Diameter of the tumour (mm)", start=24, low=_SMALLEST_MM, high=_LARGEST_MM)
    lobulation: int = slider("Lobulation (%)", start=0, low=0, high=100)

    @cached_property
    def mask(self) -> np.ndarray:
        """The tumour, cropped to its bounding box."""
        room_for_lobes = self.diameter // 5 + 1
        mask = make_outline(self.diameter, self.lobulation / 100, side=self.diameter + 2 * room_for_lobes)
        return mask[bounding_box(mask)]

    @cached_property
    def counts(self) -> dict[int, float]:
        """For each side of a box in mm, the number of boxes that touch the tumour."""
        return box_counts(self.mask, averaged=False)

    @cached_property
    def fractal_features(self) -> dict[str, float]:
        """The features of the line through the logarithms of the sizes and the counts."""
        return outline_dimensions(self.mask, averaged=False)

    @property
    def dimension(self) -> float:
        """The box-counting dimension. It is NaN if there are too few sizes."""
        return self.fractal_features[_DIMENSION]

    def sentences(self) -> list[str]:
        """Say which sizes of box fit, and which dimension they give."""
        sizes = (
            f"This tumour of {self.mask.sum() / _MM3_IN_CM3:.1f} cm³ is {max(self.mask.shape)} mm across at "
            "its widest. Boxes start at one voxel and double up to half of that, which gives "
            f"{counted(len(self.counts), 'size')}: {listing(self.counts)} mm."
        )
        if len(self.counts) < FEWEST_SIZES:
            return [sizes, "A line through two points proves nothing, so radnest leaves this feature empty."]

        slope = f"The slope of the line is the fractal dimension: {self.dimension:.2f}."
        ball = BoxesExperiment(diameter=self.diameter)
        if self.lobulation > 0 and not math.isnan(ball.dimension):
            slope += f" Without the lobes it is {ball.dimension:.2f}."
        return [sizes, slope, *self._explain_jump()]

    def _explain_jump(self) -> list[str]:
        """Say why the same shape has quite another dimension when it is 1 mm smaller, if it has."""
        smaller = BoxesExperiment(diameter=self.diameter - 1, lobulation=self.lobulation)
        if math.isnan(smaller.dimension):
            return []
        if abs(self.dimension - smaller.dimension) < _SMALLEST_JUMP_EXPLAINED:
            return []

        before = f"At {smaller.diameter} mm the same shape has {smaller.dimension:.2f}."
        if len(self.counts) > len(smaller.counts):
            return [f"{before} Boxes of {max(self.counts)} mm did not fit then, so the line has a new point."]

        # The ends of a line tilt it most: the count of voxels, and that of the largest boxes.
        largest = max(self.counts)
        voxel_growth = self.counts[1] / smaller.counts[1] - 1
        tilt = "flattens"
        if self.dimension > smaller.dimension:
            tilt = "steepens"
        boxes = f"went from {smaller.counts[largest]:.0f} to {self.counts[largest]:.0f}"
        if self.counts[largest] == smaller.counts[largest]:
            boxes = f"stayed at {self.counts[largest]:.0f}"
        return [
            f"{before} The jump comes from how the tumour lies in the grid. Its volume grew by "
            f"{voxel_growth:.0%}, while the count of {largest} mm boxes {boxes}, which {tilt} the line."
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the boxes of each size, the largest first, above their counts and the dimension."""
        figure = Figure(figsize=(7.6, 5.2))
        upper, lower = figure.subfigures(2, squeeze=False)[:, 0]
        panels = upper.subplots(1, max(len(self.counts), _FEWEST_PANELS))
        for axes in panels:
            axes.set(anchor="S", frame_on=False, xticks=[], yticks=[])
        for axes, size in zip(panels, reversed(self.counts), strict=False):
            self._draw_boxes(axes, size)
        left, right = lower.subplots(1, 2)
        self._draw_counts(left)
        self._draw_dimensions(right)
        return {"Boxes of each size on one slice, their counts, and the dimension at each diameter": figure}

    def _draw_boxes(self, axes: Axes, size: int) -> None:
        """Draw the middle slice, with the layer of boxes in which that slice lies."""
        middle = len(self.mask) // 2
        first_slice = middle // size * size
        tumour_in_layer = self.mask[first_slice : first_slice + size].any(axis=0)
        touched_boxes = np.unique(np.argwhere(tumour_in_layer) // size, axis=0)
        corners = touched_boxes * size - 0.5  # A pixel's edge lies half a step before its centre.
        squares = [Rectangle((x, y), size, size) for y, x in corners]

        axes.imshow(self.mask[middle], cmap=ListedColormap(["white", ORANGE]), vmin=0, vmax=1, alpha=0.7)
        line_width = min(0.2 * size + 0.1, 1)
        axes.add_collection(PatchCollection(squares, facecolor="none", edgecolor=BLUE, linewidth=line_width))

        # Every panel has room for the largest boxes, so that all are drawn to one scale.
        largest = max(self.counts)
        extent = math.ceil(max(self.mask.shape) / largest) * largest
        axes.set(xlim=(-1, extent + 1), ylim=(extent + 1, -1))
        axes.set_title(f"{size} mm boxes\n{self.counts[size]:,.0f} in 3D")

    def _draw_counts(self, axes: Axes) -> None:
        """Draw the counts against the sizes on logarithmic axes, with the fitted line if there is one."""
        sizes = np.array(list(self.counts), float)
        axes.loglog(sizes, list(self.counts.values()), "o", color=BLUE, label="Counted", zorder=3)
        if len(sizes) >= FEWEST_SIZES:
            intercept = self.fractal_features["binROI3D_Db_yint"]
            fitted_counts = np.exp(intercept) * sizes**-self.dimension
            axes.plot(sizes, fitted_counts, color=GREY, label=f"Best line: slope {self.dimension:.2f}")
        axes.set_xticks(_SIZES_ON_AXIS, [str(size) for size in _SIZES_ON_AXIS])
        axes.set(xlim=(40, 0.8), xlabel="Side of a box (mm)", ylabel="Boxes that touch\nthe tumour")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set_ylim(3, 300_000)
        axes.minorticks_off()
        axes.legend(loc="upper left")

    def _draw_dimensions(self, axes: Axes) -> None:
        """Draw the dimension of a smooth ball at every diameter, and mark that of this tumour."""
        balls = ball_dimensions()
        axes.plot(balls[ONE_GRID], color=BLUE, label=ONE_GRID)
        axes.plot(balls[ALL_GRIDS], color=GREY, linestyle="--", label=ALL_GRIDS)
        if not math.isnan(self.dimension):
            axes.plot(self.diameter, self.dimension, "o", color=ORANGE, label="This tumour")
        axes.set(xlabel="Diameter (mm)", ylabel="Fractal dimension", ylim=(1.5, 3))
        axes.legend(loc="lower right")


@cache
def ball_dimensions() -> pd.DataFrame:
    """Give a smooth ball's dimension at each diameter: on one grid, and as the default workflow counts."""
    rows = {}
    for diameter in range(_SMALLEST_MM, _LARGEST_MM + 1):
        ball = BoxesExperiment(diameter=diameter)
        averaged = outline_dimensions(ball.mask, averaged=True)
        rows[diameter] = {ONE_GRID: ball.dimension, ALL_GRIDS: averaged[_DIMENSION]}
    return pd.DataFrame.from_dict(rows, orient="index")
