"""PyRadiomics itself, run on a prepared region in place of our formulas."""

import logging
import warnings

import numpy as np

from radnest.errors import InputError
from radnest.features.filters import as_itk
from radnest.features.levels import Features
from radnest.protocol.measuring import ExtractionSettings
from radnest.protocol.pyradiomics import CLASSES, IMAGE_TYPES, to_setting
from radnest.region import Region

_SHAPES = ("shape", "shape2D")


def run_pyradiomics(region: Region, settings: ExtractionSettings) -> Features:
    classes = [name for name in settings.classes if name in CLASSES]
    features = _execute(region, region.outline, "Original", [c for c in classes if c in _SHAPES], settings)
    image_types = {ours: theirs for theirs, ours in IMAGE_TYPES.items()}
    for name in settings.filters:
        of_intensities = [group for group in classes if group not in _SHAPES]
        features |= _execute(
            region, region.mask, image_types[name], of_intensities, settings.for_filter(name)
        )
    return features


def _execute(
    region: Region, mask: np.ndarray, image_type: str, classes: list, settings: ExtractionSettings
) -> Features:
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
    extractor = RadiomicsFeatureExtractor(
        additionalInfo=False, minimumROIDimensions=1, **to_setting(settings)
    )
    extractor.enabledImagetypes = {image_type: {}}
    extractor.enabledFeatures = {name: list(settings.only.get(name, ())) for name in classes}
    try:
        with warnings.catch_warnings(action="ignore"):
            found = extractor.execute(
                as_itk(region.image, region.spacing), as_itk(mask.astype(np.uint8), region.spacing)
            )
    except (ValueError, LookupError) as error:
        raise InputError(f"PyRadiomics could not measure this region: {error}") from None
    if not found:
        raise InputError(
            f"The installed PyRadiomics gave no features for the filter {image_type}. "
            "Set extraction.engine to radnest, or drop that filter."
        )
    return {name: float(np.real(value)) for name, value in found.items()}
