"""Per-cluster statistics of one block."""

import numpy as np

from covey.engine.compile import kernel


@kernel
def block_moments(X: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
    """Fill out[:, cluster, column] with count, mean, squared deviations, least and greatest.

    The caller starts them at 0, 0, 0, inf and -inf. NaN is skipped.
    """
    count, mean, squares, low, high = out[0], out[1], out[2], out[3], out[4]
    for i in range(len(X)):
        c = labels[i]
        for j in range(X.shape[1]):
            x = X[i, j]
            if x == x:
                count[c, j] += 1
                gap = x - mean[c, j]  # Welford's update, which a large offset cannot spoil.
                mean[c, j] += gap / count[c, j]
                squares[c, j] += gap * (x - mean[c, j])
                low[c, j], high[c, j] = min(low[c, j], x), max(high[c, j], x)
