"""This package reads NIfTI, NRRD and MHA files, and holds what all three-dimensional images have in common.

1. `reading` checks a file's header, and mends or refuses an odd geometry.
2. `file_integrity` reads the voxels in such a way that a damaged file is noticed.
3. The result is a `scan`, as it is from DICOM too.

`grids` holds the geometry of voxels in space. `silence` hides the complaints of the C++ readers.
"""
