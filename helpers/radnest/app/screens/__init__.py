"""This package has a file for each screen. Its `draw` gives the screen as the study now stands.

A study goes through start, files, columns, outcome, outlines, train, results and share. `outlines` is made of
`scan_choices`, `lesions`, `gallery`, `viewer` and `viewer_maps`. The notebook that only measures shows
`features`, and `finish` ends each notebook. `predict` has the screens for new patients.
"""
