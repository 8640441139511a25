"""From a scan and its outline to small, normalised, resampled regions that are ready to be measured.

`steps.py` is the way in, and gives the order of the steps. Arrays and spacings are in z, y, x order, and
spacings are in millimetres.
"""
