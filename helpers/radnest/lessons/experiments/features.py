"""Lesson 1: what a feature sees, shown on one tumour that is changed in one way at a time."""

from functools import cache, cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.columns import readable_name
from radnest.errors import listing
from radnest.features.extraction import region_features
from radnest.features.levels import discretise
from radnest.lessons.experiments.experiment import Experiment, slider
from radnest.lessons.experiments.tumours import make_outline, make_scan
from radnest.protocol.measuring import ExtractionSettings
from radnest.region import Region
from radnest.report.figures.style import BLUE, ORANGE, styled
from radnest.report.words import quantity

_WHAT_IT_SEES = {
    "original_shape_Sphericity": "How close the outline is to a ball; steps of voxels keep it under 1",
    "original_shape_SurfaceArea": "The outline's surface, in mm²",
    "original_firstorder_Variance": "How much the intensities differ, wherever they lie",
    "original_firstorder_Entropy": "How widely the voxels are spread over the grey levels, in bits",
    "original_glcm_Contrast": "The mean squared step in grey level between neighbouring voxels",
    "original_glrlm_LongRunEmphasis": "Long stretches of one grey level",
    "gray3D_lac_nonoverlap_mean": "How far bright and dark voxels gather in patches, whatever their contrast",
}
_DIAMETER_MM = 30
_VOXELS_A_SIDE = 45
_MIDDLE_SLICE = _VOXELS_A_SIDE // 2
_HIGHEST_INTENSITY = 2100
"""No grey level of any tumour reaches beyond this."""
_FEWEST_LEVELS_ADVISED = 30
_MOST_LEVELS_ADVISED = 130
_SMALLEST_CHANGE_NAMED = 0.02
_WIDEST_BIN_WITHOUT_GAPS = 15
"""White lines between the histogram's bars would hide bars as narrow as this."""


class FeaturesExperiment(Experiment, frozen=True):
    """Each family of features notices its own kind of change, and texture also depends on the bin width."""

    patch_mm: int = slider("Size of the patches (mm)", start=3, low=1, high=12)
    intensity_sd: int = slider("Contrast of the patches", start=150, low=20, high=250)
    lobulation: int = slider("Lobulation (%)", start=0, low=0, high=100)
    bin_width: int = slider("Bin width", start=25, low=5, high=200)

    @cached_property
    def region(self) -> Region:
        """The scan and the outline, on a 1 mm grid."""
        mask = make_outline(_DIAMETER_MM, self.lobulation / 100, _VOXELS_A_SIDE)
        scan = make_scan(mask, self.patch_mm, self.intensity_sd)
        return Region(scan, mask, mask, (1.0, 1.0, 1.0))

    @property
    def settings(self) -> ExtractionSettings:
        """The settings with which the features are measured."""
        classes = ("shape", "firstorder", "glcm", "glrlm", "fractal")
        return ExtractionSettings.model_validate({"classes": classes, "bin_width": self.bin_width})

    @cached_property
    def levels(self) -> np.ndarray:
        """The grey level, from 1, of each voxel of the tumour."""
        return discretise(self.region.image[self.region.mask], self.settings)

    @cached_property
    def values(self) -> pd.Series:
        """The values of the features that the lesson shows."""
        all_features = pd.Series(region_features(self.region, self.settings))
        return all_features[list(_WHAT_IT_SEES)]

    def sentences(self) -> list[str]:
        """Say how many grey levels the bin width gives, and which features have changed since the start."""
        return [self._describe_levels(), *self._describe_changes()]

    def _describe_levels(self) -> str:
        count = self.levels.max()
        against_advice = "within"
        if count < _FEWEST_LEVELS_ADVISED:
            against_advice = "fewer than"
        if count > _MOST_LEVELS_ADVISED:
            against_advice = "more than"
        return (
            f"A bin width of {self.bin_width} sorts this tumour's {len(self.levels):,} voxels into {count} "
            f"grey levels. That is {against_advice} the {_FEWEST_LEVELS_ADVISED} to {_MOST_LEVELS_ADVISED} "
            "that are usually advised."
        )

    def _describe_changes(self) -> list[str]:
        start = FeaturesExperiment()
        if self.model_dump() == start.model_dump():
            return []
        changes = (self.values / _values_at_start() - 1).abs()
        names = [readable_name(name) for name in changes.index[changes > _SMALLEST_CHANGE_NAMED]]
        sentences = [f"No feature has changed by more than {_SMALLEST_CHANGE_NAMED:.0%}."]
        if names:
            sentences = [f"Changed by more than {_SMALLEST_CHANGE_NAMED:.0%}: {listing(names)}."]
        if self.lobulation != start.lobulation:
            sentences.append("Another outline holds other voxels, which by itself moves texture a little.")
        return sentences

    def table(self) -> pd.DataFrame:
        """Give each feature's value with the sliders at their start, and as they now stand."""
        rows = []
        for name, start in _values_at_start().items():
            now = self.values[name]
            row = {
                "Feature": readable_name(name),
                "What it sees": _WHAT_IT_SEES[name],
                "At the start": quantity(start, start),
                "Now": quantity(now, now),
                "Change": _describe_change(start, now),
            }
            rows.append(row)
        return pd.DataFrame(rows)

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the middle slice as it was scanned and in grey levels, beside the tumour's histogram."""
        figure = Figure(figsize=(7.6, 2.8))
        left, middle, right = figure.subplots(1, 3, width_ratios=[1, 1, 1.3])
        self._draw_scan(left)
        self._draw_grey_levels(middle)
        self._draw_histogram(right)
        return {"A slice of the tumour, its grey levels and its histogram": figure}

    def _draw_scan(self, axes: Axes) -> None:
        axes.imshow(self.region.image[_MIDDLE_SLICE], cmap="gray", vmin=400, vmax=1600)
        axes.contour(self.region.mask[_MIDDLE_SLICE], levels=[0.5], colors=ORANGE, linewidths=1.2)
        axes.set_title("The scan and the outline")
        axes.set_axis_off()

    def _draw_grey_levels(self, axes: Axes) -> None:
        levels_in_place = np.full(self.region.mask.shape, np.nan)
        levels_in_place[self.region.mask] = self.levels
        axes.imshow(levels_in_place[_MIDDLE_SLICE], cmap="viridis", vmin=1, vmax=self.levels.max())
        axes.set_title(f"Its {self.levels.max()} grey levels")
        axes.set_axis_off()

    def _draw_histogram(self, axes: Axes) -> None:
        gap = 0.0
        if self.bin_width > _WIDEST_BIN_WITHOUT_GAPS:
            gap = 0.3
        edges = list(range(0, _HIGHEST_INTENSITY + self.bin_width, self.bin_width))
        axes.hist(self.region.image[self.region.mask], edges, color=BLUE, edgecolor="white", linewidth=gap)
        axes.set(title="One bar is one grey level", xlabel="Intensity", ylabel="Voxels")
        axes.set_xlim(0, _HIGHEST_INTENSITY)


@cache
def _values_at_start() -> pd.Series:
    return FeaturesExperiment().values


def _describe_change(start: float, now: float) -> str:
    """Give the relative change, such as "−12.5%", or "none" if it is only rounding."""
    if np.isclose(start, now, rtol=1e-9):
        return "none"
    change = now / start - 1
    if f"{abs(change):.1%}" == "0.0%":
        return "under 0.1%"
    return f"{change:+.1%}".replace("-", "−")
