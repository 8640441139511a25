import re

import numpy as np
import pytest
import SimpleITK as sitk

from radnest.app.jobs.lesion_pictures import LesionFiles, draw_lesions
from radnest.imaging.files.sources import Source
from radnest.protocol.scans import ScanSettings
from radnest.study.parallel import Workers


@pytest.mark.parametrize("stored_as", ["LPS", "RAS", "PIR"])
def test_the_side_and_the_ring_are_the_patients_however_the_file_is_stored(tmp_path, stored_as):
    mask = np.zeros((20, 50, 50), np.uint8)
    mask[8:13, 8:13, 38:43] = 1  # The largest lies to the left and the front.
    mask[8:12, 30:34, 8:12] = 1
    mask[8:11, 20:23, 24:27] = 1
    scan = np.random.default_rng(0).integers(0, 100, mask.shape, np.int16)
    sources = []
    for name, voxels in {"T1": scan, "mask": mask}.items():
        image = sitk.GetImageFromArray(voxels)
        image.SetSpacing((2, 2, 2))
        image.SetOrigin((300, 0, 0))
        sitk.WriteImage(sitk.DICOMOrient(image, stored_as), tmp_path / f"{name}.nii.gz")
        sources.append(Source.at(tmp_path / f"{name}.nii.gz"))

    pictures = draw_lesions(Workers(1), {"P1": LesionFiles(*sources, ScanSettings())})["P1"]
    sides = [pictures[number].place for number in (1, 2, 3)]
    assert sides == ["on the left", "on the right", "near the middle"]
    axial_ring = re.search(r'<circle cx="([\d.]+)" cy="([\d.]+)"', pictures[1].planes)
    assert axial_ring.groups() == ("81.0", "21.0")
