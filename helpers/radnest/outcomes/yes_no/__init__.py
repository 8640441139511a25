"""The yes/no outcome: its `kind`, how its scores are calibrated and cut, and how they are judged."""
