"""This package holds the steps of a study. `running` takes them in this order:

1. `prepare` reads each patient's files once and keeps a small image. `cohort_table` makes cohort.csv.
2. `extract` measures the prepared images, and writes features.csv.
3. `train` validates the models and scores the test set. `freezing` makes the final model's file, and
   `robustness` tries that model on other outlines.
4. `explain` works out which features matter, and draws the figures.
5. `report` writes the report.

From `extract` on, each step has a `key` for all that its results depend on, and a function `publish` that
makes and saves them. `retiring` first moves those with another key out of the way. After a successful run,
`tidying` removes the stored work that nothing refers to.
"""
