"""This package turns what a screen says into widgets, which work on ipywidgets 7.7 and 8.

A screen is made of `parts`, and `widget_tree` keeps the widgets in line with them. The `bridge` is the one
piece that runs in the browser: it asks for news, and carries `uploads` and downloads. A `file_box` offers
every way of giving a file, and `stripping` has the rules by which the browser strips DICOM before sending it.

There is no Tab, Accordion, Output or FileUpload, since each of them fails on Colab.
"""
