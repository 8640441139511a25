"""Settings for preparing an image and for the features taken from it."""

from typing import Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from radnest.protocol.section import Settings

RegionName = Literal["tumour", "rim", "edge", "2d"]
Interpolator = Literal[
    "bspline", "linear", "nearest", "gaussian", "label_gaussian",
    "hamming_sinc", "cosine_sinc", "welch_sinc", "lanczos_sinc", "blackman_sinc",
]  # fmt: skip
Filter = Literal[
    "original", "log", "wavelet", "square", "squareroot", "logarithm", "exponential", "gradient",
    "lbp2d", "lbp3d",
]  # fmt: skip
FeatureClass = Literal[
    "shape", "shape2D", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm", "fractal", "shape3D"
]

_SAME_FOR_ALL_FILTERS = {"engine", "filters", "per_filter", "classes", "only", "box_counting"}


class PreparationSettings(Settings):
    orientation: Literal["lps", "stored"] = "lps"
    """`lps` turns every scan's axes the same way first; `stored` leaves them, as PyRadiomics does."""
    bias_correction: bool = False
    """Remove slow changes of brightness across the scan with N4."""
    bias_grid_mm: float = Field(default=6, ge=1, le=20)
    """The voxel size at which N4 estimates the field. Half the size takes about eight times as long."""
    normalisation: Literal["body", "scan", "none"] = "body"
    """Where the z-score's mean and SD come from: the body, or the whole scan with its air."""
    scale: PositiveFloat = 600
    """The z-score is multiplied by this."""
    clip_sd: PositiveFloat | None = None
    """Clip z-scores at this many SD from the mean."""
    rescale_to: PositiveFloat | None = None
    """After any z-score, stretch intensities linearly to run from 0 to this."""
    rescale_within_mm: NonNegativeFloat | None = None
    """Take that stretch's ends from within this distance of the tumour. Empty: from the whole scan."""
    spacing_mm: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] | None = (1, 1, 1)
    """Voxel size after resampling (x, y, z); 0 keeps an axis as it is. Empty: no resampling."""
    interpolator: Interpolator = "bspline"
    """How the image is resampled. Outlines always take the nearest voxel."""
    grid_anchor: Literal["tumour", "scan"] = "tumour"
    """The new grid starts at the tumour's box and ignores blank borders, or at the scan's corner."""
    padding: int | None = Field(default=5, ge=0)
    """Voxels kept around a region for the filters to see. Empty: the whole scan."""
    regions: tuple[RegionName, ...] = Field(default=("tumour",), min_length=1)
    """What to measure: `tumour`, its outer `rim`, an `edge` across its border, its largest slice (`2d`)."""
    rim_mm: float = Field(default=5, gt=0, le=50)
    """How far the rim reaches out from the tumour."""
    edge_inside_mm: float = Field(default=2, ge=0, le=50)
    """How far the edge reaches into the tumour."""
    edge_outside_mm: float = Field(default=3, ge=0, le=50)
    """How far the edge reaches out from the tumour."""
    keep_range: tuple[float, ...] = Field(default=(), max_length=2)
    """Measure only voxels from this lowest (and up to this highest) intensity."""
    keep_range_unit: Literal["absolute", "relative", "sigma"] = "absolute"
    """That range is in intensities, in shares of the region's maximum, or in SD from its mean."""
    keep_range_for_shape: bool = False
    """Whether that range also changes the outline that shape features describe."""
    min_dimensions: int = Field(default=3, ge=1, le=3)
    """Refuse a region that extends along fewer axes: 3 refuses an outline on one slice."""
    min_voxels: int = Field(default=10, ge=2)
    """Refuse a region with fewer voxels after resampling."""

    @property
    def allows_one_slice(self) -> bool:
        return self.min_dimensions < 3 or self.regions == ("2d",)


class ExtractionSettings(Settings):
    engine: Literal["radnest", "pyradiomics"] = "radnest"
    """Which program computes PyRadiomics' features from the prepared image."""
    classes: tuple[FeatureClass, ...] = Field(
        default=("shape", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm", "fractal", "shape3D"),
        min_length=1,
    )
    """The groups of features to compute."""
    only: dict[FeatureClass, tuple[str, ...]] = Field(default_factory=dict)
    """For a class named here, just these features, such as `{firstorder: [Mean, Skewness]}`."""
    filters: tuple[Filter, ...] = Field(default=("original",), min_length=1)
    """The images that intensity and texture features are taken from."""
    per_filter: dict[Filter, dict[str, Any]] = Field(default_factory=dict)
    """Settings of this section that differ for one filter, such as `{lbp3d: {bin_width: 1}}`."""
    bin_width: PositiveFloat = 25
    """The width of a grey level."""
    bin_count: PositiveInt | None = None
    """A fixed number of grey levels, used instead of the width."""
    box_counting: Literal["averaged", "dyadic"] = "averaged"
    """Outline boxes of 1 to 4 voxels averaged over all grid offsets, or of 1, 2, 4, ... on one grid."""
    energy_shift: float = 0
    """Added to intensities for Energy, TotalEnergy and RootMeanSquared."""
    distances: tuple[PositiveInt, ...] = Field(default=(1,), min_length=1)
    """Distances in voxels between neighbours in GLCM, GLDM and NGTDM."""
    symmetric_glcm: bool = True
    """Count each pair of neighbours both ways."""
    direction_weights: Literal["equal", "manhattan", "euclidean", "infinity"] | None = None
    """Merge GLCM and GLRLM directions with these weights. Empty: average the features of each direction."""
    dependence_tolerance: int = Field(default=0, ge=0)
    """Grey levels by which a dependent neighbour may differ in GLDM."""
    slice_axis: int | None = Field(default=None, ge=0, le=2)
    """Keep textures and wavelets within slices across this axis (0 is z, 1 is y, 2 is x). Empty: 3D."""
    log_sigmas_mm: tuple[PositiveInt | PositiveFloat, ...] = Field(
        default=(1.0, 2.0, 3.0, 4.0, 5.0), min_length=1
    )
    """Widths of the Laplacian of Gaussian. Column names spell them as given: `1-0` for 1.0, `1` for 1."""
    wavelet: str = "coif1"
    """The wavelet, by its name in PyWavelets."""
    wavelet_levels: int = Field(default=1, ge=1, le=8)
    """Levels of the wavelet decomposition to measure."""
    wavelet_skipped_levels: int = Field(default=0, ge=0, le=8)
    """Levels passed over before those."""
    gradient_per_mm: bool = True
    """The gradient is per millimetre, not per voxel."""
    lbp2d_radius: PositiveFloat = 1
    """Radius in voxels of the 2D local binary pattern."""
    lbp2d_samples: PositiveInt = 8
    """Points on its circle."""
    lbp2d_method: Literal["default", "ror", "uniform", "var"] = "uniform"
    """How scikit-image codes the pattern."""
    lbp3d_radius: PositiveFloat = 1
    """Radius in voxels of the 3D local binary pattern."""
    lbp3d_subdivisions: int = Field(default=1, ge=0, le=3)
    """How often its icosahedron is subdivided: 12, 42, 162 or 642 points."""
    lbp3d_levels: PositiveInt = 2
    """Degrees of spherical harmonics, each of which gives an image."""

    def for_filter(self, name: Filter) -> "ExtractionSettings":
        changes = self.per_filter.get(name)
        if not changes:
            return self
        checked = self.model_validate(changes)
        return self.model_copy(update={key: getattr(checked, key) for key in changes})

    @field_validator("wavelet")
    @classmethod
    def _known_wavelet(cls, name: str) -> str:
        if name != cls.model_fields["wavelet"].default:
            import pywt

            if name not in pywt.wavelist(kind="discrete"):
                raise ValueError("it should be a discrete wavelet of PyWavelets, such as coif1, db2 or haar")
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, changes in self.per_filter.items():
            for key in changes:
                if key in _SAME_FOR_ALL_FILTERS or key not in type(self).model_fields:
                    raise ValueError(f"{key} cannot be set for the filter {name} alone")
            try:
                self.for_filter(name)
            except ValidationError as error:
                problem = error.errors()[0]
                raise ValueError(
                    f"extraction.{problem['loc'][0]} cannot be {problem['input']!r} "
                    f"for the filter {name}: {problem['msg'].removeprefix('Value error, ')}"
                ) from None
        if "shape2D" in self.classes and self.slice_axis is None:
            raise ValueError("the class shape2D needs slice_axis (force2D in a PyRadiomics file)")
        return self
