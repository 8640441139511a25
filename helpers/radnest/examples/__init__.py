"""Cohorts to try radnest on. `studies` sets a study up on one of them.

`public` downloads real cohorts. `synthetic` writes an invented one: its patients come from `patients`, their
scans from `heads`, the optional columns of its sheet from `extra_columns`, and a follow-up scan by scan from
`serial_volumes`.
"""
