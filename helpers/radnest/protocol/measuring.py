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

_SAME_FOR_ALL_FILTERS = {"engine", "filters", "per_filter", "classes", "only", "box_counting", "uptake"}


class PreparationSettings(Settings):
    """These settings say how a scan is corrected and resampled, and which regions of it are measured."""

    orientation: Literal["lps", "stored"] = "lps"
    """`lps` first turns every scan's axes the same way. `stored` leaves them, as PyRadiomics does."""
    bias_correction: bool = False
    """Remove slow changes of brightness across the scan with N4."""
    bias_grid_mm: float = Field(default=6, ge=1, le=20)
    """The voxel size at which N4 estimates the field. Half the size takes about eight times as long."""
    normalisation: Literal["body", "scan", "none"] = "body"
    """The z-score takes its mean and SD from the `body`, or from the whole `scan` with its air. With `none`,
    intensities are not z-scored."""
    scale: PositiveFloat = 600
    """The z-score is multiplied by this."""
    clip_sd: PositiveFloat | None = None
    """Clip z-scores at this many SD from the mean."""
    rescale_to: PositiveFloat | None = None
    """After any z-score, stretch intensities linearly to run from 0 to this."""
    rescale_within_mm: NonNegativeFloat | None = None
    """Take the lowest and highest intensity for `rescale_to` from within this distance of the tumour. When
    empty, they come from the whole scan."""
    spacing_mm: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] | None = (1, 1, 1)
    """The voxel size after resampling (x, y, z), in which 0 keeps an axis as it is. When empty, nothing is
    resampled."""
    interpolator: Interpolator = "bspline"
    """How the image is resampled. Outlines always take the nearest voxel."""
    grid_anchor: Literal["tumour", "scan"] = "tumour"
    """With `tumour`, the new grid starts at the tumour's bounding box, so that a scan's blank borders do not
    matter. With `scan`, it starts at the scan's corner."""
    padding: int | None = Field(default=5, ge=0)
    """How many voxels are kept around a region for the filters to see. When empty, the whole scan is kept."""
    regions: tuple[RegionName, ...] = Field(default=("tumour",), min_length=1)
    """What to measure: the `tumour`, a `rim` around it, an `edge` across its border, or its largest slice
    (`2d`)."""
    rim_mm: float = Field(default=5, gt=0, le=50)
    """How far the rim reaches out from the tumour."""
    edge_inside_mm: float = Field(default=2, ge=0, le=50)
    """How far the edge reaches into the tumour."""
    edge_outside_mm: float = Field(default=3, ge=0, le=50)
    """How far the edge reaches out from the tumour."""
    keep_range: tuple[float, ...] = Field(default=(), max_length=2)
    """Measure only the voxels within this range of intensities. A single number is the lowest intensity."""
    keep_range_unit: Literal["absolute", "relative", "sigma"] = "absolute"
    """`keep_range` is given in intensities (`absolute`), as fractions of the region's maximum (`relative`),
    or in SD from its mean (`sigma`)."""
    keep_range_for_shape: bool = False
    """Whether `keep_range` also changes the outline that the shape features describe."""
    min_dimensions: int = Field(default=3, ge=1, le=3)
    """Refuse a region that extends along fewer axes than this. With 3, an outline on one slice is refused."""
    min_voxels: int = Field(default=10, ge=2)
    """Refuse a region that has fewer voxels than this after resampling."""

    @property
    def allows_one_slice(self) -> bool:
        """Tell whether an outline that lies on a single slice can be measured."""
        return self.min_dimensions < 3 or self.regions == ("2d",)


class ExtractionSettings(Settings):
    """These settings say which features are computed from a prepared image, and how."""

    engine: Literal["radnest", "pyradiomics"] = "radnest"
    """Which program computes PyRadiomics' features from the prepared image."""
    classes: tuple[FeatureClass, ...] = Field(
        default=("shape", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm", "fractal", "shape3D"),
        min_length=1,
    )
    """The groups of features to compute."""
    only: dict[FeatureClass, tuple[str, ...]] = Field(default_factory=dict)
    """For a class that is named here, compute just these features, as in `{firstorder: [Mean, Skewness]}`."""
    filters: tuple[Filter, ...] = Field(default=("original",), min_length=1)
    """The images that intensity and texture features are taken from."""
    per_filter: dict[Filter, dict[str, Any]] = Field(default_factory=dict)
    """The settings of this section that differ for one filter, as in `{lbp3d: {bin_width: 1}}`."""
    bin_width: PositiveFloat = 25
    """The range of intensities that makes one grey level."""
    bin_count: PositiveInt | None = None
    """A fixed number of grey levels. When it is set, it is used instead of `bin_width`."""
    uptake: bool = False
    """Add the tumour's SUV max, mean, median and peak, and total lesion glycolysis. PET switches this on."""
    box_counting: Literal["averaged", "dyadic"] = "averaged"
    """The outline's fractal dimensions count boxes of 1 to 4 voxels, `averaged` over all offsets of the grid,
    or boxes of 1, 2, 4, ... voxels on one grid (`dyadic`)."""
    energy_shift: float = 0
    """This is added to the intensities for the features Energy, TotalEnergy and RootMeanSquared."""
    distances: tuple[PositiveInt, ...] = Field(default=(1,), min_length=1)
    """The distances in voxels between neighbours, for the texture classes GLCM, GLDM and NGTDM."""
    symmetric_glcm: bool = True
    """Count each pair of neighbours in both directions in the co-occurrence matrix (GLCM)."""
    direction_weights: Literal["equal", "manhattan", "euclidean", "infinity"] | None = None
    """Merge the directions of GLCM and GLRLM with these weights. When empty, the features are computed for
    each direction and then averaged."""
    dependence_tolerance: int = Field(default=0, ge=0)
    """By how many grey levels a neighbour may differ and still count as dependent in GLDM."""
    slice_axis: int | None = Field(default=None, ge=0, le=2)
    """Compute textures and wavelets within the slices across this axis (0 is z, 1 is y, 2 is x). When empty,
    they are computed in 3D."""
    log_sigmas_mm: tuple[PositiveInt | PositiveFloat, ...] = Field(
        default=(1.0, 2.0, 3.0, 4.0, 5.0), min_length=1
    )
    """The widths of the Laplacian of Gaussian. Column names spell them as given: `1-0` for 1.0, `1` for 1."""
    wavelet: str = "coif1"
    """The wavelet, by its name in PyWavelets."""
    wavelet_levels: int = Field(default=1, ge=1, le=8)
    """How many levels of the wavelet decomposition are measured."""
    wavelet_skipped_levels: int = Field(default=0, ge=0, le=8)
    """How many levels of the decomposition are passed over before the measured ones."""
    gradient_per_mm: bool = True
    """Whether the gradient is taken per millimetre, and not per voxel."""
    lbp2d_radius: PositiveFloat = 1
    """The radius in voxels of the 2D local binary pattern."""
    lbp2d_samples: PositiveInt = 8
    """How many points lie on the circle of the 2D local binary pattern."""
    lbp2d_method: Literal["default", "ror", "uniform", "var"] = "uniform"
    """How scikit-image codes the 2D local binary pattern."""
    lbp3d_radius: PositiveFloat = 1
    """The radius in voxels of the 3D local binary pattern."""
    lbp3d_subdivisions: int = Field(default=1, ge=0, le=3)
    """How many times the 3D pattern's icosahedron is subdivided. 0 to 3 give 12, 42, 162 or 642 points."""
    lbp3d_levels: PositiveInt = 2
    """How many degrees of spherical harmonics the 3D pattern uses. Each degree gives an image."""

    def for_filter(self, name: Filter) -> "ExtractionSettings":
        """Give the settings that hold for one filter: these, with its entries of `per_filter` in place."""
        changes = self.per_filter.get(name)
        if not changes:
            return self
        # A copy does not check or convert its changes, so they are first validated on their own.
        validated = self.model_validate(changes)
        return self.model_copy(update={setting: getattr(validated, setting) for setting in changes})

    @field_validator("wavelet")
    @classmethod
    def _check_the_wavelet(cls, name: str) -> str:
        if name == cls.model_fields["wavelet"].default:
            return name  # This spares most protocols the time that importing PyWavelets takes.
        import pywt

        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError("it should be a discrete wavelet of PyWavelets, such as coif1, db2 or haar")
        return name

    @model_validator(mode="after")
    def _check_the_settings_of_each_filter(self) -> Self:
        for name, changes in self.per_filter.items():
            for setting in changes:
                if setting in _SAME_FOR_ALL_FILTERS or setting not in type(self).model_fields:
                    raise ValueError(f"{setting} cannot be set for the filter {name} alone")
            try:
                self.for_filter(name)
            except ValidationError as error:
                problem = error.errors()[0]
                refused = problem["loc"][0]
                reason = problem["msg"].removeprefix("Value error, ")
                raise ValueError(
                    f"extraction.{refused} cannot be {problem['input']!r} for the filter {name}: {reason}"
                ) from None
        return self

    @model_validator(mode="after")
    def _check_that_2d_shape_has_slices(self) -> Self:
        if "shape2D" in self.classes and self.slice_axis is None:
            raise ValueError("the class shape2D needs slice_axis (force2D in a PyRadiomics file)")
        return self
