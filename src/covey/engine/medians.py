"""Weighted medians of each cluster's columns, without sorting them."""

import numpy as np
from numpy import uint32, uint64

from covey.engine.compile import inner, lean_kernel


@lean_kernel
def sort_by_label(labels: np.ndarray, places: np.ndarray, members: np.ndarray) -> None:
    """List the rows cluster by cluster. `places` starts at zero and ends as each cluster's end."""
    for label in labels:
        places[uint32(label)] += 1
    start = 0
    for c in range(len(places)):
        places[c], start = start, start + places[c]
    for i in range(len(labels)):
        label = uint32(labels[i])
        members[uint64(places[label])] = i
        places[label] += 1


@lean_kernel
def medians(
    X: np.ndarray, weights: np.ndarray, members: np.ndarray, room: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with the medians of the rows `members`. `room` has shape (2, members)."""
    values, shares = room[0], room[1]
    for j in range(X.shape[1]):
        count, total = 0, 0.0
        for i in members:
            weight = weights[i] if len(weights) else 1.0
            values[count], shares[count] = X[i, j], weight
            count, total = count + (weight > 0), total + weight
        if count:
            out[j] = _select(values, shares, count, total / 2, np.inf)


@inner
def _select(values: np.ndarray, shares: np.ndarray, count: int, half: float, above: float) -> float:
    """Return the value with weight `half` below it, or the middle of two that both qualify."""
    while True:
        a, b, c = values[0], values[count >> 1], values[count - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        less = equal = 0.0
        following = above
        for t in range(count):
            less += shares[t] if values[t] < pivot else 0.0
            equal += shares[t] if values[t] == pivot else 0.0
            following = min(following, values[t] if values[t] > pivot else np.inf)
        if less + equal == half and following < np.inf:
            return (pivot + following) / 2
        lower = less >= half and less > 0
        if not lower and (less + equal >= half or following == above):
            return pivot
        kept = 0
        for t in range(count):
            value = values[t]
            values[uint64(kept)], shares[uint64(kept)] = value, shares[t]
            kept += value < pivot if lower else value > pivot
        count = kept
        half, above = (half, pivot) if lower else (half - less - equal, above)
