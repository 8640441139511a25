"""The tables and figures that the four related papers print."""
