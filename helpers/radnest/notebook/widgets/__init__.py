"""The parts that the notebooks' panels are built from. They work on ipywidgets 7.7 and 8."""
