"""From arrays of grey values and a mask to named numbers."""
