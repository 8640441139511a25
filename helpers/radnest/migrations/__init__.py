"""The one place in which files of earlier formats are brought up to date, as they are read.

A format change raises the version here, adds one function that upgrades from the version before, and adds a
fixture under tests/formats. The rest of the package knows the present formats alone.
"""
