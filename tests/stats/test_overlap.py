import numpy as np
import pytest
import SimpleITK as sitk

from radnest.stats.overlap import dice


def test_dice_matches_itk_whatever_the_label():
    first, second = (np.random.default_rng(0).random((2, 6, 7, 8)) > 0.6).astype(np.uint8)
    measures = sitk.LabelOverlapMeasuresImageFilter()
    measures.Execute(sitk.GetImageFromArray(first), sitk.GetImageFromArray(second))
    assert dice(255 * first, 2 * second) == pytest.approx(measures.GetDiceCoefficient())
    assert np.isnan(dice(0 * first, 0 * second))
    with pytest.raises(ValueError, match="one grid"):
        dice(first, second[:1])
