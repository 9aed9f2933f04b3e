"""Writes matrices.csv, and its factors and pivots as exact fractions give them."""

from fractions import Fraction
from pathlib import Path

import numpy as np

BATCH, N = 4, 6

matrices = np.random.RandomState(1).randint(-99, 100, size=(BATCH, N, N))
factors = matrices.astype(object) * Fraction(1)
pivots = np.zeros((BATCH, N), int)
for m, k in np.ndindex(BATCH, N):
    a = factors[m]
    pivots[m, k] = np.argmax(abs(a[k:, k]))
    a[[k, k + pivots[m, k]]] = a[[k + pivots[m, k], k]]
    a[k + 1 :, k] /= a[k, k]
    a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])

for name, values in ("matrices", matrices), ("factors", factors), ("pivots", pivots):
    np.savetxt(Path(__file__).with_name(f"{name}.csv"), values.reshape(-1, N).astype(float), "%.17g", ",")
