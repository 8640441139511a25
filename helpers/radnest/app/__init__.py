"""This package is the app that the notebooks show, and that `radnest app` serves.

A notebook's one call is `cell.show`. From there:

1. `form` reads the notebook's form. Under papermill, `unattended` then does the work and prints the results.
2. Otherwise `frame` puts the header, the row of steps and the buttons around one of the `screens`.
3. A screen is a function from the study on disk to a list of parts, such as sentences and buttons. It is
   called again after every click. `workspace` is its way to the study, and `sheets` has the controls for one.
4. `panel` takes the clicks, and has `widgets` bring the page in line with the parts. It shows
   `notices` under the controls, and leaves uploads and downloads to `transfers`.
5. Whatever takes time is one of the `jobs`, and is done in the `background`, by another process.

`viewer` answers the browser's viewer of scans.
`teaching` has the screens for the lessons and the published tables, and `hosts` what differs between Colab,
Jupyter and a tab of the app's own. `itinerary` says which steps each notebook shows, and `progression` which
of them are done.
"""
