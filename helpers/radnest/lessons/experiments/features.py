"""What a feature sees: one tumour, changed in one way at a time."""

from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.columns import readable_name
from radnest.features.extraction import region_features
from radnest.features.levels import discretise
from radnest.lessons.experiments import tumours
from radnest.lessons.experiments.experiment import Experiment, dial
from radnest.protocol.measuring import ExtractionSettings
from radnest.region import Region
from radnest.report.figures.style import BLUE, ORANGE, styled
from radnest.report.words import quantity

SEES = {
    "original_shape_Sphericity": "How close the outline is to a ball; steps of voxels keep it under 1",
    "original_shape_SurfaceArea": "The outline's surface, in mm²",
    "original_firstorder_Variance": "How much the intensities differ, wherever they lie",
    "original_firstorder_Entropy": "How many grey levels are in use",
    "original_glcm_Contrast": "How many grey levels lie between neighbouring voxels",
    "original_glrlm_LongRunEmphasis": "Long stretches of one grey level",
    "gray3D_lac_nonoverlap_mean": "How unevenly brightness is spread, at several scales",
}
_DIAMETER, _SIDE = 30, 45
_WINDOW = 400, 1600


class Features(Experiment, frozen=True):
    patch_mm: int = dial("Size of the patches (mm)", 3, 1, 12)
    spread: int = dial("Contrast of the patches", 150, 20, 250)
    lobulation: int = dial("Lobulation (%)", 0, 0, 100)
    bin_width: int = dial("Bin width", 25, 5, 200)

    @cached_property
    def region(self) -> Region:
        mask = tumours.outline(_DIAMETER, self.lobulation / 100, _SIDE)
        return Region(tumours.image(mask, self.patch_mm, self.spread), mask, mask, (1.0, 1.0, 1.0))

    @property
    def settings(self) -> ExtractionSettings:
        classes = ("shape", "firstorder", "glcm", "glrlm", "fractal")
        return ExtractionSettings.model_validate({"classes": classes, "bin_width": self.bin_width})

    @cached_property
    def levels(self) -> np.ndarray:
        return discretise(self.region.image[self.region.mask], self.settings)

    @cached_property
    def values(self) -> pd.Series:
        return pd.Series(region_features(self.region, self.settings))[list(SEES)]

    def sentences(self) -> list[str]:
        return [
            f"A bin width of {self.bin_width} sorts this tumour's {len(self.levels):,} voxels into "
            f"{self.levels.max()} grey levels. Between 30 and 130 are usually advised."
        ]

    def table(self) -> pd.DataFrame:
        rows = [
            (readable_name(name), SEES[name], *_before_and_after(first, self.values[name]))
            for name, first in Features().values.items()
        ]
        return pd.DataFrame(rows, columns=["Feature", "What it sees", "At the start", "Now", "Change"])

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7.6, 2.8))
        scan, binned, counts = figure.subplots(1, 3, width_ratios=[1, 1, 1.3])
        image, mask, middle = self.region.image, self.region.mask, _SIDE // 2
        scan.imshow(image[middle], cmap="gray", vmin=_WINDOW[0], vmax=_WINDOW[1])
        scan.contour(mask[middle], [0.5], colors=ORANGE, linewidths=1.2)
        scan.set(title="The scan and the outline")
        levels = np.full(mask.shape, np.nan)
        levels[mask] = self.levels
        binned.imshow(levels[middle], cmap="viridis", vmin=1, vmax=self.levels.max())
        binned.set(title=f"Its {self.levels.max()} grey levels")
        for axes in (scan, binned):
            axes.set_axis_off()
        edges = np.arange(0, 2200, self.bin_width).tolist()
        counts.hist(image[mask], edges, color=BLUE, edgecolor="white", linewidth=0.3 * (self.bin_width > 15))
        counts.set(title="One bar is one grey level", xlabel="Intensity", ylabel="Voxels", xlim=(200, 1800))
        return {"A slice of the tumour, its grey levels and its histogram": figure}


def _before_and_after(first: float, now: float) -> tuple[str, str, str]:
    change = "none" if np.isclose(first, now, rtol=1e-9) else f"{now / first - 1:+.1%}".replace("-", "−")
    return quantity(first, first), quantity(now, now), change
