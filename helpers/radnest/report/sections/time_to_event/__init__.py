"""The parts of a report that are about a time to an event."""
