"""What each cell shows: a function a stage."""
