"""This package reads DICOM series, outlines and registrations. It is imported only when DICOM is met.

`export` takes one patient's files through these modules:

1. `headers` opens each file and tells its role, and `frames` gives the slices in it.
2. `series` sorts the slices of scans into volumes, and `stacking` makes an image of the chosen one.
   For that, `placing` lays a regular grid through the slices, and `values` gives their true values.
3. `rtstruct` and `segmentation` list the structures in the two kinds of outline, and paint the chosen ones.
4. `registration` moves an outline that was drawn in another frame of reference onto the scan.

`modality` tells what kind of scan a series is, and `suv`, with the modules named after it, converts a PET.
`privacy` keeps what identifies the patient out of every name that is shown. `kept_fields` lists all that
these modules read, which is what the browser leaves in an uploaded file.
"""
