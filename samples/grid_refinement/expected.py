"""Prints the expected results, from whole uniform grids and without recursion."""

import numpy as np

RADIUS = 1000

cells, covered = [16 * 16], [0]
for size in 64, 16, 4, 1:
    squares = np.arange(0, 1024 + size, size) ** 2
    corners = squares[:, None] + squares
    inside = corners[1:, 1:] <= RADIUS**2
    cut = (corners[:-1, :-1] < RADIUS**2) & ~inside
    cells.append(16 * int(cut.sum()))
    covered.append(size * size * int(inside.sum()))
print("cells =", cells[:-1])
print("area =", np.diff(covered).tolist())
