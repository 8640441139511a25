# The main paper's workflow with safer choices. These are the defaults, so nothing is listed.
preset: recommended
