"""This package reads volume files such as NIfTI, and holds what all three-dimensional images have in common.

1. `reading` checks a file's header, and mends or refuses an odd geometry.
2. `file_integrity` reads the voxels in such a way that a damaged file is noticed. `nibabel_formats` reads
   what ITK does not. `shapes` refuses colours and further axes, and `positions` finds contradictions.
3. The result is a `scan`, as it is from DICOM too.

`grids` holds the geometry of voxels in space. `silence` hides the complaints of the C++ readers.
`writing` saves an image under a name that the user gives.
"""
