"""The formulas that turn a prepared region into image features.

`extraction.py` is the way in. It makes each filtered image (`filters.py`), divides its intensities into grey
levels (`levels.py`), and calls the module of each feature class. Arrays and spacings are in z, y, x order.
"""
