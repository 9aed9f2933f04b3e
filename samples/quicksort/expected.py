"""Writes keys.csv, with some keys that occur twice, and sorted.csv."""

from pathlib import Path

import numpy as np

keys = np.random.RandomState(1).randint(2000, size=1000)
for name, values in ("keys.csv", keys), ("sorted.csv", np.sort(keys)):
    np.savetxt(Path(__file__).with_name(name), values.reshape(-1, 20), "%d", ",")
