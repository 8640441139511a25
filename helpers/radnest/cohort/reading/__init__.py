"""These modules turn a file into a table, and its cells into numbers and dates. They know no meanings."""
