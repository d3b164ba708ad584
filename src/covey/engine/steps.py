"""One layer of the dynamic programme for k-means in one dimension."""

import numpy as np

from covey.engine.compile import lean_kernel


@lean_kernel
def add_group(
    weights: np.ndarray, sums: np.ndarray, before: np.ndarray, gains: np.ndarray, starts: np.ndarray
) -> None:
    """For each prefix of the sorted values, find the best gain with one group more than `before`.

    `weights` and `sums` are running totals, and `starts` receives where the last group begins.
    That never falls as the prefix grows, so prefixes are solved from coarse steps to fine ones.
    """
    n, step = len(weights) - 1, 1
    while 2 * step <= n:
        step *= 2
    while step:
        for end in range(step, n + 1, 2 * step):
            low = starts[end - step] if end > step else 0
            high = starts[end + step] if end + step <= n else n
            best, most = low, -np.inf
            for start in range(low, min(high, end - 1) + 1):
                total = sums[end] - sums[start]
                gain = before[start] + total * total / (weights[end] - weights[start])
                if gain > most:
                    best, most = start, gain
            gains[end], starts[end] = most, best
        step //= 2
