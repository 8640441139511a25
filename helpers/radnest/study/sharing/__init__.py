"""What leaves a study: bundles, result files and external validation."""
