import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from radnest.stats.decision_curve import THRESHOLDS, net_benefit, net_benefit_of_all


def test_net_benefit_follows_from_the_confusion_matrix(binary):
    y, probability = binary["y"], binary["prob"]
    for threshold, found in list(zip(THRESHOLDS, net_benefit(y, probability), strict=True))[::9]:
        (_, false), (_, true) = confusion_matrix(y, probability >= threshold)
        assert found == pytest.approx((true - false * threshold / (1 - threshold)) / len(y))


def test_acting_for_everyone_stops_paying_at_the_prevalence():
    y = np.array([1, 0, 0, 0])
    assert net_benefit_of_all(y, np.array([0.0, 0.25, 0.5])) == pytest.approx([0.25, 0, -0.5])


def test_repeats_are_averaged(binary):
    y, one = binary["y"], binary["prob"]
    both = net_benefit(y, np.array([one, one**2]))
    assert both == pytest.approx((net_benefit(y, one) + net_benefit(y, one**2)) / 2)
