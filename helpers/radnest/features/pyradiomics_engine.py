"""Running PyRadiomics itself on a prepared region, in place of this package's formulas."""

import logging
import warnings

import numpy as np

from radnest.errors import InputError
from radnest.features.filters import as_itk
from radnest.features.formulas import Features
from radnest.protocol.measuring import ExtractionSettings, FeatureClass
from radnest.protocol.pyradiomics import IMAGE_TYPES, PYRADIOMICS_CLASSES, pyradiomics_options
from radnest.region import Region

_SHAPE_CLASSES = ("shape", "shape2D")


def run_pyradiomics(region: Region, settings: ExtractionSettings) -> Features:
    """Give the features of those classes that PyRadiomics has: shape first, and then filter by filter."""
    classes = [name for name in settings.classes if name in PYRADIOMICS_CLASSES]
    shape_classes = [name for name in classes if name in _SHAPE_CLASSES]
    intensity_classes = [name for name in classes if name not in _SHAPE_CLASSES]
    image_type_of_filter = {name: image_type for image_type, name in IMAGE_TYPES.items()}

    features = _run_extractor(region, region.outline, "Original", shape_classes, settings)
    for name in settings.filters:
        image_type = image_type_of_filter[name]
        filter_settings = settings.for_filter(name)
        features |= _run_extractor(region, region.mask, image_type, intensity_classes, filter_settings)
    return features


def _run_extractor(
    region: Region,
    mask: np.ndarray,
    image_type: str,
    classes: list[FeatureClass],
    settings: ExtractionSettings,
) -> Features:
    """Run PyRadiomics for one of its image types, and put its failures into words for the user."""
    if not classes:
        return {}
    try:
        from radiomics.featureextractor import RadiomicsFeatureExtractor
    except ImportError:
        raise InputError(
            "extraction.engine is pyradiomics, which is not installed. Install it with "
            "`pip install pyradiomics-bhklab`, or set extraction.engine to radnest."
        ) from None

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    # The region's size was already checked when it was prepared.
    extractor = RadiomicsFeatureExtractor(
        additionalInfo=False, minimumROIDimensions=1, **pyradiomics_options(settings)
    )
    extractor.enabledImagetypes = {image_type: {}}
    extractor.enabledFeatures = {name: list(settings.only.get(name, ())) for name in classes}
    itk_image = as_itk(region.image, region.spacing)
    itk_mask = as_itk(mask.astype(np.uint8), region.spacing)
    try:
        with warnings.catch_warnings(action="ignore"):
            found = extractor.execute(itk_image, itk_mask)
    except (ValueError, LookupError) as error:
        raise InputError(f"PyRadiomics could not measure this region: {error}") from None
    if not found:
        raise InputError(
            f"The installed PyRadiomics gave no features for the filter {image_type}. "
            "Set extraction.engine to radnest, or drop that filter."
        )
    return {name: float(np.real(value)) for name, value in found.items()}
