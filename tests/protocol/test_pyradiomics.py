import json
import re

import pytest

from radnest.errors import InputError
from radnest.measuring.scan import measure
from radnest.protocol.files import from_yaml, to_yaml
from radnest.protocol.pyradiomics import from_parameter_file, from_parameters
from tests.features.cases import case_of, head

TEXT = """\
# Réglages
setting:
  label: 2
  binWidth: 5
  force2D: true
imageType:
  Original:
  LoG: {sigma: [1, 2.5], binWidth: 2, force2D: false}
featureClass:
  glcm: [Contrast]
  firstorder:
"""


def read(tmp_path, content):
    path = tmp_path / "params.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return from_parameter_file(path)


def test_a_filters_own_settings_apply_to_it_alone(tmp_path):
    protocol = read(tmp_path, TEXT)
    original, log = (protocol.extraction.for_filter(name) for name in protocol.extraction.filters)
    assert (original.bin_width, original.slice_axis) == (5, 0)
    assert (log.bin_width, log.slice_axis, log.log_sigmas_mm) == (2, None, (1, 2.5))
    assert protocol.scans.structure == ("2",)
    assert from_yaml(to_yaml(protocol).encode(), "protocol.yaml") == protocol


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_notepad_saves_it(tmp_path, encoding):
    assert read(tmp_path, TEXT.replace("\n", "\r\n").encode(encoding)) == read(tmp_path, TEXT)


def test_json(tmp_path):
    assert read(tmp_path, json.dumps({"setting": {"binCount": 8}})).extraction.bin_count == 8


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("setting: {binwidth: 5}", "binwidth is not supported under setting"),
        ("voxelSetting: {radius: 2}", "radius is not supported under voxelSetting"),
        ("voxelSetting: {kernelRadius: 0}", "kernelRadius cannot be 0"),
        ("voxelSetting: {kernelRadius: 1.5}", "kernelRadius cannot be 1.5"),
        ("voxelSetting: {maskedKernel: 'no'}", "maskedKernel cannot be 'no'"),
        ("voxelSetting: {initValue: blank}", "initValue cannot be 'blank'"),
        ("setting: {label_channel: 1}", "label_channel is not supported"),
        ("setting: {interpolator: sitkCubic}", "sitkCubic is not supported"),
        ("setting: {binWidth: -1}", "binWidth cannot be -1"),
        ("setting: {resampledPixelSpacing: [1, x, 1]}", "resampledPixelSpacing cannot be 'x'"),
        ("setting: {normalize: 'no'}", "normalize cannot be 'no'"),
        ("setting: {minimumROISize: many}", "minimumROISize cannot be 'many'"),
        ("setting: [binWidth]", "name: value"),
        ("imageType: {Gabor: {}}", "Gabor is not supported under imageType"),
        ("imageType: {Wavelet: {normalize: true}}", "normalize is not supported under Wavelet"),
        ("imageType: {Wavelet: {wavelet: mexh}}", "wavelet cannot be 'mexh' for the filter wavelet"),
        ("imageType: {LoG: {}}", "LoG has no sigma"),
        ("featureClass: {gldzm: []}", "gldzm is not supported under featureClass"),
        ("featureClass: {shape2D: []}", "force2D"),
        ("setting: {a", "not valid YAML"),
        ("", "no settings"),
    ],
)
def test_what_cannot_be_followed_is_named(tmp_path, text, named):
    with pytest.raises(InputError, match=rf"params\.yaml.*{re.escape(named)}"):
        read(tmp_path, text)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        from_parameter_file(tmp_path / "absent.yaml")


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"featureClass": {"glcm": ["Homogeneity1"]}}, "no feature called Homogeneity1"),
        ({"setting": {"force2D": True}, "featureClass": {"shape2D": []}}, "outline on one slice"),
        ({"imageType": {"LoG": {"sigma": [80]}}}, "too few for a Laplacian of Gaussian of 80 mm"),
    ],
)
def test_columns_are_never_dropped_silently(parameters, cause):
    with pytest.raises(InputError, match=cause):
        measure(case_of(*head()), from_parameters(parameters))
