"""The plane on which the map shows the scaled space."""

from dataclasses import dataclass

import numpy as np

from covey.jobs.batch import Floats
from covey.jobs.result import Result

_FULL_WIDTH = 200
"""Wider data is first reduced to a subspace, as a full decomposition takes cubic time."""
_SUBSPACE = 24


@dataclass(frozen=True)
class Projection:
    """The first two principal components; only one for data that has no second dimension."""

    origin: Floats
    axes: Floats
    shares: Floats
    """Of the variance, per component."""

    def __call__(self, coordinates: Floats) -> Floats:
        return (coordinates - self.origin) @ self.axes


def projection(result: Result) -> Projection:
    sample = result.sample
    origin = np.average(sample.coordinates, axis=0, weights=sample.weights)
    X = (sample.coordinates - origin) * np.sqrt(sample.weights)[:, None]
    X /= abs(X).max() or 1
    basis = np.eye(X.shape[1]) if X.shape[1] <= _FULL_WIDTH else _leading_subspace(X)
    reduced = X @ basis
    variances, vectors = np.linalg.eigh(reduced.T @ reduced)
    axes = basis @ vectors[:, :-3:-1]
    axes *= np.where(axes.sum(axis=0) < 0, -1, 1)  # So that more is mostly right and up.
    return Projection(origin, axes, variances[:-3:-1].clip(0) / (np.vdot(X, X) or 1))


def _leading_subspace(X: Floats) -> Floats:
    basis = np.random.default_rng(0).normal(size=(X.shape[1], _SUBSPACE))
    for _ in range(4):
        basis = np.linalg.qr(X.T @ (X @ basis))[0]
    return basis
