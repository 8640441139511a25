"""The clinical sheet: reading it, its predictors and its endpoint."""
