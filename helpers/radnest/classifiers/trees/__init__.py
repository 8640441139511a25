"""What the tree classifiers share: growing trees, reading a library's trees, and pruning small leaves."""
