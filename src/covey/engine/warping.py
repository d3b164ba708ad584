"""Dynamic time warping from each of some series to each of many, with vectors across the many."""

import numpy as np

from covey.engine.compile import kernel
from covey.engine.simd import load, minimum, splat, store

TILE = 32
"""Series that are warped to at once: four vectors of float32, to keep the processor busy."""


@kernel
def warp_block(series: np.ndarray, tiles: np.ndarray, band: int, out: np.ndarray) -> None:
    """Fill `out` with the least sum of squared differences along a path within `band` steps.

    `series` is (n, length), `tiles` is (count, length, TILE) and `out` is (n, count x TILE).
    """
    length = series.shape[1]
    costs = np.empty((length + 1) * TILE, np.float32)  # One row of the table, after a border.
    far = splat(costs, np.inf)
    for number in range(len(tiles)):
        tile = tiles[number]
        for row in range(len(series)):
            for at in range(len(costs)):
                costs[at] = 0.0 if at < TILE else np.inf
            for i in range(length):
                x = splat(costs, series[row, i])
                first = max(i - band, 0) * TILE
                left0 = left1 = left2 = left3 = far
                corner0, corner1 = load(costs, first), load(costs, first + 8)
                corner2, corner3 = load(costs, first + 16), load(costs, first + 24)
                for at in range(first, min(i + band + 1, length) * TILE, TILE):
                    left0, corner0 = _step(costs, tile, at, x, left0, corner0)
                    left1, corner1 = _step(costs, tile, at + 8, x, left1, corner1)
                    left2, corner2 = _step(costs, tile, at + 16, x, left2, corner2)
                    left3, corner3 = _step(costs, tile, at + 24, x, left3, corner3)
                for at in range(0, TILE, 8):
                    store(costs, at, far)
            for lane in range(TILE):
                out[row, number * TILE + lane] = costs[length * TILE + lane]


@kernel
def _step(
    costs: np.ndarray, tile: np.ndarray, at: int, x: float, left: float, corner: float
) -> tuple[float, float]:
    """Fill one cell; return it and the cell above, which are the next one's left and corner."""
    above, gap = load(costs, at + TILE), load(tile, at) - x
    cost = gap * gap + minimum(left, minimum(above, corner))
    store(costs, at + TILE, cost)
    return cost, above
