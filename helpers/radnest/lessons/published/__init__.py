"""What can be recomputed from the numbers that a paper prints. Notebook 07 has four parts:

1. The five papers that radnest follows: `papers` reads their numbers, and `recompute` runs their `checks`.
2. A row of any paper: `pasted` and `reading` read it, and `any_paper` finds the `matrices` that fit.
3. A published model as a `calculator`.
4. A paper's workflow on other patients: `rerun` sets it up, and `layouts` arranges its `results`.

`printed_numbers` knows how precise a printed number is, and `verdicts` sets it beside a recomputed one.
"""
