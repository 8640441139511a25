"""This package makes an outline for a scan that has none.

`suggestion` turns boxes on a few slices into a suggested outline, and is the place to start reading:

1. `boxes` checks the boxes, and gives one to each slice between them.
2. `close_ups` cuts a small picture out of each slice, around its box.
3. `sam` has the network SAM 2.1 score each pixel of those pictures. `weights` fetches that network.
"""
