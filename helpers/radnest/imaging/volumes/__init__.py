"""Reading NIfTI, NRRD and MHA files."""
