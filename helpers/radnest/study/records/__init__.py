"""This package holds what a study cannot compute again. A run reads it in this order:

1. `inputs` is study.json: where the sheet and the scans lie, and whom the user left out. `setup` holds it
   with the protocol. It applies this notebook's `changes` to what is on disk, and follows files on `moving`.
2. `scan_files` remembers the `patient_files` and what they hold, also after they are deleted.
   `drawn_outlines` keeps what the user has drawn on them.
3. `joining` pairs the sheet's rows with those files. `lesion_rows` gives each lesion its own, as the user
   confirms in `lesion_matches`, and `same_scans` makes one patient of rows that share a scan.
4. `patients` says who takes part, and what is done for each. `scan_keys` gives it the keys of that work.
5. `split` says who is in the test set, and `scorings` logs each time that the test set was scored.
"""
