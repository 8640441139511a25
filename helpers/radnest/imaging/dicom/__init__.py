"""DICOM series, outlines and registrations. Imported only when a DICOM file is met."""
