"""Pages that stand alone: the check gallery, a prediction, and the note in a bundle.

The modules gather the facts. The words and the layout are in `report/templates`.
"""
