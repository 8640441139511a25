"""The parts that the notebooks' panels are built from. They work on ipywidgets 7.7 and 8.

Panels use no Tab or Accordion, which break on Colab. Nor an Output: Notebook 6.5 with widgetsnbextension
3.6.10 cannot create one, and then shows nothing of the box that holds it.
"""
