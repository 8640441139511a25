"""The figures. Each function takes numbers and gives a matplotlib `Figure`, without touching pyplot.

`style` holds the look that they share, and saves them. `yes_no` holds the figures that make sense only for a
yes/no outcome; the others serve any kind. seaborn and shap are slow to import, so a function that draws with
one of them imports it itself.
"""
