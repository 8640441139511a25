"""The tables, laid out for a reader: each function takes numbers and gives a data frame of text.

`yes_no` holds those that make sense only for a yes/no outcome; the others serve any kind.
"""
