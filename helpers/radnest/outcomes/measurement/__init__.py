"""The measured outcome: its `kind`, how its scores become values with intervals, and how they are judged."""
