"""How well two labellings of the same rows agree, from their confusion table."""

import numpy as np


def confusion(
    first: np.ndarray,
    second: np.ndarray,
    shape: tuple[int, int] | None = None,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Count the rows labelled i in `first` and j in `second`. Labels count from 0.

    Tables of one `shape` from several pieces of data can be added.

    >>> confusion(np.array([0, 0, 1]), np.array([1, 1, 0])).tolist()
    [[0, 2], [1, 0]]
    """
    rows, columns = shape or (int(first.max(initial=-1)) + 1, int(second.max(initial=-1)) + 1)
    cells = first.astype(np.int64) * columns + second
    return np.bincount(cells, weights, rows * columns).reshape(rows, columns)


def best_matching(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair the table's rows and columns one to one, so that the paired cells sum to the most."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and most runs need none.

    return linear_sum_assignment(table, maximize=True)


def misclassification_rate(table: np.ndarray) -> float:
    """Return the share of rows outside the best matching of a confusion table."""
    return float((table.sum() - table[best_matching(table)].sum()) / table.sum())


def rand(table: np.ndarray) -> float:
    """Return the share of pairs of rows that both labellings join or both part."""
    both, first, second, pairs = _pair_counts(table)
    return (pairs + 2 * both - first - second) / pairs if pairs else 1.0


def adjusted_rand(table: np.ndarray) -> float:
    """Return the Rand index rescaled so that chance scores 0 and full agreement 1."""
    both, first, second, pairs = _pair_counts(table)
    if both == first == second:
        return 1.0
    return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)


def _pair_counts(table: np.ndarray) -> list[int]:
    """Count pairs joined in both, in the first, in the second, and all; as unbounded integers."""
    groupings = table, table.sum(axis=1), table.sum(axis=0), table.sum()
    return [int((sizes * sizes).sum() - sizes.sum()) // 2 for sizes in groupings]
