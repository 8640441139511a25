import pytest

from radnest.protocol.files import load_preset
from radnest.report.methods.images import image_methods


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"preparation.bias_correction": True}, "N4 on a grid of about 6 mm"),
        ({"preparation.normalisation": "scan", "preparation.scale": 100}, "its voxels and multiplied by 100"),
        ({"preparation.normalisation": "none"}, "not normalised"),
        ({"preparation.rescale_to": 1024, "preparation.rescale_within_mm": 5}, "within 5 mm of the tumour"),
        ({"preparation.spacing_mm": None}, "not resampled"),
        ({"preparation.interpolator": "linear"}, "linear interpolation"),
        ({"preparation.regions": ["tumour", "edge"]}, "from 2 mm inside to 3 mm outside"),
        ({"preparation.keep_range": [-3, 3], "preparation.keep_range_unit": "sigma"}, "between -3 and 3 SD"),
        ({"extraction.filters": ["log"], "extraction.log_sigmas_mm": [1, 1.5]}, "σ = 1 and 1.5 mm"),
        (
            {"extraction.filters": ["lbp3d"], "extraction.per_filter.lbp3d": {"bin_width": 1}},
            "width of 1 for 3D local binary patterns",
        ),
        ({"extraction.bin_count": 32}, "32 bins"),
        ({"extraction.engine": "pyradiomics"}, "with PyRadiomics"),
        ({"extraction.box_counting": "dyadic"}, "on one grid"),
    ],
)
def test_the_paragraph_follows_the_settings(changes, words):
    protocol = load_preset("recommended")
    assert words not in image_methods(protocol)
    assert words in image_methods(protocol.changed(changes))


def test_what_is_not_measured_is_not_described():
    text = image_methods(load_preset("recommended").changed({"extraction.classes": ["shape"]}))
    assert not any(word in text for word in ("Fractal", "Texture", "Grey levels", "run-length"))
