"""This package lists what one patient's files hold, and picks what is to be measured.

1. `inspection` looks through the files, whatever their format, and lists their series and structures. These
   are the `candidates`: each has a name, and knows how to read or paint itself.
2. `choosing` picks the series and the structures that the settings name.
3. `catalogue` keeps the list as plain data, so that a study can choose again after the files are gone.
"""
