"""The frozen model: its file, and predictions for new patients. Nothing here imports scikit-learn or Numba.

`frozen` opens and writes the file, which holds the `validation` figures, the `applicability` ranges, the
`cohort_statistics` and the built-in `checks`. `predict` makes a `prediction` from a table, or from `scans`;
`spread` adds its range over slightly different outlines.
"""
