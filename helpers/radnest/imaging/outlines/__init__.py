"""This package turns an outline of any format into a checked mask on the scan's grid.

1. `label_maps` reads the structures in mask files, and `contours` turns an RTSTRUCT's polygons into voxels.
   `plane_spacing` tells which of the polygons' planes are neighbours.
2. Both paint on a `canvas`, which is the scan's grid. `placement` decides where on it a mask file belongs.
3. `lesions` splits what was painted into its separate pieces.
4. `checks` refuses or flags a scan and outline that cannot be measured well.

`acquired_slices` serves series that are tilted or unevenly spaced, and `padding` those with padded pixels.
"""
