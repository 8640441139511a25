"""The sections and figures that make sense only for a yes/no outcome. `parts` offers them to the report."""
