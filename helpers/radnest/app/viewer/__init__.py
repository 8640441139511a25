"""This package is the Python half of the viewer, whose other half is built from `browser/viewer`.

A job in `jobs.viewing` reads a patient's scans into a `scene`. The `session` then answers the browser, which
asks for the slices that it is about to show, and sends back what the user draws. `packed` turns slices and
masks into bytes for that journey.
"""
