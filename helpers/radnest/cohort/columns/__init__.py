"""These modules say what each column means, and read its values by that meaning.

`dictionary` defines a meaning, `proposing` finds one for each column, and `values` reads a column by it.
"""
