"""These modules find who each row is: its ID, its rows in other files, and the rows of the same patient."""
