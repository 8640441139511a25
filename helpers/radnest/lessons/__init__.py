"""Teaching experiments, and checks of published tables."""
