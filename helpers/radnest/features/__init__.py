"""The formulas that turn a prepared region into image features.

`extraction.py` is the way in. It makes each filtered image (`filters.py`), divides its intensities into grey
levels (`levels.py`), and calls the module of each feature class. Arrays and spacings are in z, y, x order.

A class's module counts what is in a region, and holds a table of formulas. The package `maps` counts what is
around each voxel instead, and hands that to the same formulas.
"""
