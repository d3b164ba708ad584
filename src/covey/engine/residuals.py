"""Each row's distance from the centre that it is given, which need not be its nearest."""

import numpy as np

from covey.engine.compile import kernel


@kernel
def squared_residuals(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    squares = np.empty(len(X))
    for i in range(len(X)):
        total = 0.0
        for j in range(X.shape[1]):
            gap = X[i, j] - centers[labels[i], j]
            total += gap * gap
        squares[i] = total
    return squares
