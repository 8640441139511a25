"""The parts of the study's report, each made from the evidence alone."""
