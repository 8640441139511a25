"""Finding which number of a pasted text belongs to which metric.

`terms` finds names and numbers, `asides` blanks out the numbers that are known to be something else, and
`sentences` and `tables` pair what is left. They refuse whatever could be paired in more than one way.
"""
