"""Outcomes of whichever kind a classifier fits."""

import numpy as np

from radnest.classifiers.registry import CLASSIFIERS


def outcomes_for(name, had_event):
    """Give the yes/no outcomes, or else times that are shorter for those who had the event."""
    if CLASSIFIERS[name].outcomes != ("time_to_event",):
        return had_event
    months = np.where(had_event, 1, 20) + np.arange(len(had_event)) % 12
    return np.column_stack([months, had_event]).astype(float)
