"""Nested cross-validation and the test set, in the order in which they happen.

1. `split` sets the test set aside; `limits` and `cost` say whether and how fast the rest can be trained on.
2. `nested` cuts the work into tasks, one for each outer fold and feature set, with `folds` drawn by patient.
3. A task tunes its models in `inner_folds`. Each fit sees one `training_set`, and no other row.
4. `results` picks each outer fold's model, and fits its link and threshold to inner-fold scores.
5. `evaluation` scores the held-out rows and the test set. `further_tables` and `reruns` add to that.
"""
