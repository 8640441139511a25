"""The kinds of outcome. The engine, the model and the report ask the kind, and never test which one it is.

`kind` says what every kind must be able to do, and `registry` lists the kinds. Each has a folder of its own.
"""
