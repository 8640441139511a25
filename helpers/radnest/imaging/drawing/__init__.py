"""This package makes an outline for a scan that has none, and lets a wrong one be mended.

`opening` reads a scan for the viewer, `filling` fills the slices between those that were drawn on, and
`replacing` puts an accepted drawing in the place of the structures that it stands in for.

`suggestion` turns boxes on a few slices into a suggested outline, and is the place to start reading:

1. `boxes` checks the boxes, and gives one to each slice between them.
2. `close_ups` cuts a small picture out of each slice, around its box.
3. `sam` has the network SAM 2.1 score each pixel of those pictures. `weights` fetches that network.
"""
