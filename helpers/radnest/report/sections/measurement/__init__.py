"""The parts of a report that are about a measured outcome."""
