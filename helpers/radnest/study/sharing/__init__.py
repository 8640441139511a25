"""This package makes what leaves a study. Each module can be read on its own.

- `documents` turns a report into its files.
- `results_zip` packs all results for their owner to take home. They hold study IDs, and no free text.
- `study_ids` replaces IDs that identify, and `private_names` takes such names out of a protocol.
- `bundle` packs the protocol, the model and the summary tables for a colleague. It names nobody.
- `external` validates a frozen model, such as a colleague's, on a new cohort.
- `own_cohort` keeps the model's own patients out of that, and `same_patients` recognises them by value.
"""
