"""The sections of the report. Each is written from the `Evidence` alone, with prose from `templates/`.

The modules here serve every kind of outcome. What makes sense for only one kind lies in that kind's folder,
such as `yes_no/`: `kind` says what such a folder must offer, and `registry` lists the folders.
"""
