"""Tables that make sense only for a yes/no outcome."""
