"""The functions that `import radnest` offers for measuring, mapping and predicting.

They take paths as text and tables as data frames, and give pandas objects or, for a map, an image. The
commands `measure`, `map` and `predict` are built from the same parts.
"""
