"""This package does slow work in other processes, so that the app answers meanwhile and can stop it.

`tasks` is the app's side, `worker` is the other process's, and `progress` is what the one tells the other.
"""
