"""The Methods section and the reporting checklists, written from the protocol and the record of what ran.

`section` puts the Methods together from `outcome` and `learning`, which draws on `selection` and `models`.
Their sentences are in `templates/`, where they can be read as prose.
"""
