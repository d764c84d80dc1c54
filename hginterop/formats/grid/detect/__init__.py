"""Decides the role of each row and column of a grid. `layout.detect` gives the order of the steps."""
