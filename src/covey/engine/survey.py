"""One quick pass over rows, for their spread and for values that arithmetic cannot use."""

import numpy as np

from covey.engine import simd
from covey.engine.compile import lean_kernel

ROWS = 16  # Taken as one long row, so that narrow data fills vectors too.


@lean_kernel
def add_gaps(X: np.ndarray, origin: np.ndarray, sums: np.ndarray) -> float:
    """Add the rows' gaps from `origin` to `sums`, and return the sum of their squares.

    Both arrays have shape (`ROWS`, columns). The result is not finite if a value is not.
    """
    n, d = X.shape
    left = right = simd.splat(sums, 0)
    for start in range(0, n - ROWS + 1, ROWS):
        for at in range(0, ROWS * d, 8):
            a = simd.load_doubles(X, start * d + at) - simd.load(origin, at)
            b = simd.load_doubles(X, start * d + at + 4) - simd.load(origin, at + 4)
            simd.store(sums, at, simd.load(sums, at) + a)
            simd.store(sums, at + 4, simd.load(sums, at + 4) + b)
            left, right = left + a * a, right + b * b
    squares = simd.total(left + right)
    for i in range(n - n % ROWS, n):
        for j in range(d):
            gap = X[i, j] - origin[0, j]
            sums[0, j] += gap
            squares += gap * gap
    return squares
