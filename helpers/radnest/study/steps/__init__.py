"""The steps of a study: prepare, extract, train, explain and report."""
