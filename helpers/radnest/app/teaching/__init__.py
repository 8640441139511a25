"""This package has the panels of the notebooks 07_published_tables and 08_lessons.

`notebooks` shows either one, or prints it under papermill, and `frame` goes around its screens.

- The lessons are drawn by `lessons`, with their words in `lessons.yaml`. `own_data` lets the lesson on
  leakage run on the user's patients.
- The four parts on published tables are `papers`, `any_paper`, `calculator` and `other_patients`. Their words
  are in the template `teaching.html`.

What takes time is in `jobs`. The calculations themselves are those of `radnest.lessons`.
"""
