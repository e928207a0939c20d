"""Grids over settings, with several seeds a cell."""
