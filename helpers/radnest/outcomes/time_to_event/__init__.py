"""The time to an event: its `kind`, how its scores become risks, and how those are judged."""
