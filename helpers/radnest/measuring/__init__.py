"""The one path from a patient's files to a row of features, for training and prediction alike.

`scan.py` measures one sequence, `sequences.py` joins several into one row, and `perturbed_outlines.py`
measures them again under slightly different outlines. `maps.py` gives a feature a value at each voxel, once
`local_features.py` has read its name.
"""
