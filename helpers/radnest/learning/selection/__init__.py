"""Choosing features for a yes/no outcome. Every function here sees training rows alone.

The selectors compare two classes, so they serve no other kind of outcome. Throughout, `x` is a table of
rows by columns, imputed and z-scored, and `y` holds 1 for each row with the event and 0 for the others.

There are two ways to select. `consensus.py` lets five selectors vote after the filters of `filters.py`.
`steps.py` runs a chain of steps, which are in `screening.py`, `ranking.py`, `forward.py` and `stepwise.py`.
"""
