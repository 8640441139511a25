"""This package finds, reads and prepares scans and their outlines.

A patient goes through it in this order:

1. `files` finds the patient's scan and outline in a folder or ZIP.
2. `inventory` lists the series and structures in those files, and picks the ones that the settings name.
3. `volumes` reads a NIfTI, NRRD or MHA file, and `dicom` reads a DICOM series or outline.
4. `outlines` turns the outline into a mask on the scan's grid, and checks it.
5. `preparation` corrects, rescales and resamples the scan, and cuts out the regions to be measured.

`loading` runs steps 2 to 4, and is the place to start reading. It gives a `case`. `threads` keeps ITK to one
thread, since N4's result depends on their number.
"""
