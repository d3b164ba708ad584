"""Penalised cubic splines through curves with gaps: one banded solve per curve."""

import numpy as np

from covey.engine.compile import kernel


@kernel
def smooth_block(
    values: np.ndarray,
    times: np.ndarray,
    indices: np.ndarray,
    heights: np.ndarray,
    penalty: np.ndarray,
    starts: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` with a curve's coefficients; NaN if it has under two distinct times.

    `indices` and `heights` give the four basis functions that are not zero at each of `times`,
    which has one row for all curves or one for each. Row i of the system starts at `starts[i]`.
    """
    n, n_times = values.shape
    p = len(penalty)
    factor = np.zeros((p, p))
    shared, factored_complete = len(times) == 1, False
    for curve in range(n):
        own = 0 if shared else curve
        y, a, index, height = values[curve], out[curve], indices[own], heights[own]
        count, level, first, varies = 0, 0.0, 0.0, False
        for i in range(p):
            a[i] = 0.0
        for t in range(n_times):
            if not np.isnan(y[t]):
                if count == 0:  # Constants are fitted exactly, so a large one need cost no digits.
                    level, first = y[t], times[own, t]
                count += 1
                varies |= times[own, t] != first
                for r in range(4):
                    a[index[t, r]] += height[t, r] * (y[t] - level)
        if not varies:
            level = np.nan
        elif not (factored_complete and count == n_times):
            _assemble(y, index, height, penalty, starts, factor)
            _decompose(factor, starts)
            factored_complete = shared and count == n_times
        _substitute(factor, starts, a)
        for i in range(p):
            a[i] += level


@kernel
def _assemble(
    y: np.ndarray,
    index: np.ndarray,
    height: np.ndarray,
    penalty: np.ndarray,
    starts: np.ndarray,
    system: np.ndarray,
) -> None:
    for i in range(len(system)):
        for j in range(starts[i], np.uint64(i + 1)):
            system[i, j] = penalty[i, j]
    for t in range(len(y)):
        if not np.isnan(y[t]):
            for r in range(4):
                for s in range(r + 1):
                    system[index[t, r], index[t, s]] += height[t, r] * height[t, s]


@kernel
def _decompose(system: np.ndarray, starts: np.ndarray) -> None:
    """Write L of L D L' below the diagonal, L D above it, and 1 / D on it."""
    for row in range(len(system)):
        i = np.uint64(row)
        pivot = diagonal = system[i, i]
        for j in range(starts[i], i):
            value = system[i, j]
            for h in range(max(starts[i], starts[j]), j):
                value -= system[h, i] * system[j, h]
            system[j, i], system[i, j] = value, value * system[j, j]
            pivot -= value * system[i, j]
        system[i, i] = 1.0 / max(pivot, 1e-15 * diagonal)  # Rounding could make it negative.


@kernel
def _substitute(factor: np.ndarray, starts: np.ndarray, a: np.ndarray) -> None:
    p = len(a)
    for i in range(p):
        value = a[i]
        for j in range(starts[i], np.uint64(i)):
            value -= factor[i, j] * a[j]
        a[i] = value
    for i in range(p):
        a[i] *= factor[i, i]
    for i in range(p - 1, 0, -1):
        value = a[i]
        for j in range(starts[i], np.uint64(i)):
            a[j] -= factor[i, j] * value
