"""The functions that `import radnest` offers for measuring and predicting.

They take paths as text and tables as data frames, and give pandas objects. The commands `measure` and
`predict` are built from the same parts.
"""
