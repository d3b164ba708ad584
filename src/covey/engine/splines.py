"""Penalised cubic splines through curves with gaps: a banded solve with one curve in each lane."""

import numpy as np

from covey.engine.compile import inner, kernel
from covey.engine.simd import (
    absolute,
    load_widest,
    maximum,
    store,
    where_less,
    widest_lanes,
    widest_zeros,
)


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
    p, width = len(penalty), widest_lanes(out)
    y, a, system = np.zeros((n_times, width)), np.zeros((p, width)), np.zeros((p, p, width))
    levels = np.zeros(width)
    shared = len(times) == 1
    together = width if shared else 1  # Curves on their own grids fill different cells.
    for first in range(0, n, together):
        own, count = 0 if shared else first, min(together, n - first)
        for lane in range(count):
            levels[lane] = level = _level(values, first + lane, times, own)
            for t in range(n_times):
                y[t, lane] = values[first + lane, t] - level
        _assemble(y, indices[own], heights[own], penalty, starts, system, a)
        _decompose(system, starts)
        _substitute(system, starts, a)
        for lane in range(count):
            for i in range(p):
                out[first + lane, i] = a[i, lane] + levels[lane]


@inner
def _level(values: np.ndarray, curve: int, times: np.ndarray, own: int) -> float:
    """Return a curve's first reading, or NaN if it was seen at under two distinct times.

    Constants are fitted exactly, so taking one out first saves digits and changes nothing else.
    """
    level, first = np.nan, 0.0
    for t in range(values.shape[1]):
        if np.isnan(level):
            level, first = values[curve, t], times[own, t]
        elif times[own, t] != first and not np.isnan(values[curve, t]):
            return level
    return np.nan


@inner
def _at(system: np.ndarray, i: int, j: int) -> int:
    return (i * len(system) + j) * widest_lanes(system)


@inner
def _assemble(
    y: np.ndarray,
    index: np.ndarray,
    height: np.ndarray,
    penalty: np.ndarray,
    starts: np.ndarray,
    system: np.ndarray,
    a: np.ndarray,
) -> None:
    width, zeros = widest_lanes(a), widest_zeros(a)
    for i in range(len(system)):
        store(a, i * width, zeros)
        for j in range(starts[i], i + 1):
            store(system, _at(system, i, j), zeros + penalty[i, j])
    for t in range(len(y)):
        reading = load_widest(y, t * width)
        seen = where_less(absolute(reading), np.inf, 1.0, 0.0)
        reading = where_less(absolute(reading), np.inf, reading, 0.0)
        for r in range(4):
            i = index[t, r]
            store(a, i * width, load_widest(a, i * width) + height[t, r] * reading)
            for s in range(r + 1):
                cell = _at(system, i, index[t, s])
                store(system, cell, load_widest(system, cell) + height[t, r] * height[t, s] * seen)


@inner
def _decompose(system: np.ndarray, starts: np.ndarray) -> None:
    """Write L of L D L' below the diagonal, L D above it, and 1 / D on it."""
    for i in range(len(system)):
        pivot = diagonal = load_widest(system, _at(system, i, i))
        for j in range(starts[i], i):
            value = load_widest(system, _at(system, i, j))
            for h in range(max(starts[i], starts[j]), j):
                above = load_widest(system, _at(system, h, i))
                value -= above * load_widest(system, _at(system, j, h))
            below = value * load_widest(system, _at(system, j, j))
            store(system, _at(system, j, i), value)
            store(system, _at(system, i, j), below)
            pivot -= value * below
        # Rounding could make the pivot negative.
        store(system, _at(system, i, i), 1.0 / maximum(pivot, 1e-15 * diagonal))


@inner
def _substitute(factor: np.ndarray, starts: np.ndarray, a: np.ndarray) -> None:
    p, width = len(a), widest_lanes(a)
    for i in range(p):
        value = load_widest(a, i * width)
        for j in range(starts[i], i):
            value -= load_widest(factor, _at(factor, i, j)) * load_widest(a, j * width)
        store(a, i * width, value)
    for i in range(p):
        store(a, i * width, load_widest(a, i * width) * load_widest(factor, _at(factor, i, i)))
    for i in range(p - 1, 0, -1):
        value = load_widest(a, i * width)
        for j in range(starts[i], i):
            below = load_widest(factor, _at(factor, i, j))
            store(a, j * width, load_widest(a, j * width) - below * value)
