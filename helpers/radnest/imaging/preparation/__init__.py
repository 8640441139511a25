"""From a scan and its outline to small, normalised, resampled regions."""
