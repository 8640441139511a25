"""This package finds each patient's files in folders and ZIPs. It reads no voxels.

A cohort goes through these modules in order:

1. `walking` lists the files, treating ZIPs as folders. It gives `entries`, and `archives` reads the ZIPs.
2. `survey` decides whether each file is a scan, an outline or a registration.
3. `layouts` sorts those files into patients.
4. `patient_ids` gives each patient an ID.
5. `pairing` runs the steps above, and gives each patient's scan and outline as two `sources`.

`second_outlines` takes the place of steps 3 to 5 for a folder that holds outlines alone. All steps ask
`filenames` what a name says, `volume_files` which files make up a volume,
and `limits` whether the input is too large to read.
"""
