"""Generated inputs. Each depends on its seed alone, so `--seed` gives data never tuned to."""

import numpy as np

OVERLAPPING, SEPARATED = 1.0, 6.0
"""The spread of the centres, in standard deviations of a cluster, when there are 8 columns."""


def blobs(
    n: int, d: int, k: int, apart: float = OVERLAPPING, seed: int = 0, dtype: type = np.float64
) -> np.ndarray:
    """Return Gaussian clusters that overlap about as much whatever `d` and `k` are."""
    rng = np.random.default_rng(seed)
    centers = rng.normal(size=(k, d)) * apart * (8 / d) ** 0.25 * k ** (1 / max(d, 2)) / 1.3
    X = rng.standard_normal((n, d), dtype)
    X += centers.astype(dtype)[rng.integers(k, size=n)]
    return X


def some_rows(X: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    return X[np.random.default_rng(seed).choice(len(X), k, replace=False)]
