"""Checks of input that all estimators share. They raise ValueError, as scikit-learn's do."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import validate_data

FLOATS = (np.float64, np.float32)


def check_rows(estimator: Any, X: Any, *, reset: bool, finite: bool = True) -> np.ndarray:
    """Return `X` as a 2-D float array, and record (`reset`) or compare its columns.

    Memory-mapped arrays keep their type. Pass `finite=False` if the caller looks for NaN itself.
    """
    if not reset and not hasattr(estimator, "n_features_in_"):
        name = type(estimator).__name__
        raise NotFittedError(f"This {name} instance is not fitted yet. Call 'fit' first.")
    if not finite and _is_ready(X) and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X  # The full check takes longer than predicting a few rows.
    if isinstance(X, np.memmap) and _is_table(X) and X.dtype.kind in "biuf":
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    return validate_data(estimator, X, reset=reset, dtype=FLOATS, ensure_all_finite=finite)


def check_weights(sample_weight: Any, n_samples: int) -> np.ndarray | None:
    """Return one float64 weight per row, or None if there are none."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_samples, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if weights.shape != (n_samples,):
        raise ValueError(f"sample_weight.shape == {weights.shape}, expected {(n_samples,)}.")
    if weights.min() < 0:
        raise ValueError(
            f"Negative values in sample_weight, first in row {np.argmax(weights < 0)}."
        )
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights


def check_n_clusters(n_clusters: int, n_samples: int) -> None:
    if n_samples < n_clusters:
        raise ValueError(f"n_samples={n_samples} should be >= n_clusters={n_clusters}.")


def seed_from(random_state: Any) -> int:
    """Return the seed for a method: an integer as it is, or else one drawn from the state."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _is_table(X: np.ndarray) -> bool:
    return X.ndim == 2 and X.size > 0


def _is_ready(X: Any) -> bool:
    return type(X) is np.ndarray and _is_table(X) and X.dtype in FLOATS
