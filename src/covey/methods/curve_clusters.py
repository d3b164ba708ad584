"""From smoothed curves to their clusters, and back to a centre curve for each.

Curves come as flat rows of coefficients. One without a fit is all NaN, and joins no cluster.
"""

from dataclasses import dataclass

import numpy as np

from covey.engine.chunks import Chunks
from covey.methods.distances import nearest_labels
from covey.methods.fuzzy import memberships
from covey.methods.multiview import Embedding
from covey.methods.splines import Splines
from covey.methods.splines_basis import Floats


def flat_coefficients(values: np.ndarray, splines: Splines, times: Floats | None = None) -> Floats:
    width = len(splines.smoothing) * splines.basis.size
    return splines.coefficients(values, times).reshape(len(values), width)


def has_fit(flat: Floats) -> np.ndarray:
    return ~np.isnan(flat.sum(axis=1))


def fitted_curves(flat: Floats, splines: Splines) -> Floats:
    """Return the curves that have a fit, shaped (n, variables, basis size)."""
    fitted = has_fit(flat)
    rows = flat if fitted.all() else flat[fitted]
    return rows.reshape(len(rows), len(splines.smoothing), splines.basis.size)


def fitted_coordinates(flat: Floats, splines: Splines) -> Floats:
    return splines.project(fitted_curves(flat, splines))


@dataclass(frozen=True)
class CurveClusters:
    splines: Splines
    centers: Floats
    m: float | None = None
    """None for hard clusters."""
    embedding: Embedding | None = None

    def labels(self, flat: Floats) -> np.ndarray:
        labels = np.full(len(flat), -1, np.int32)
        labels[has_fit(flat)] = nearest_labels(self._coordinates(flat), self.centers)
        return labels

    def memberships(self, flat: Floats) -> Floats:
        assert self.m
        shares = np.full((len(flat), len(self.centers)), np.nan)
        shares[has_fit(flat)] = memberships(self._coordinates(flat), self.centers, self.m)
        return shares

    def center_curves(self, pieces: Chunks[Floats]) -> Floats:
        """Return the coefficients of each cluster's mean curve, weighted as its centre is."""
        sums, masses = (np.sum(x, axis=0) for x in zip(*pieces.map(self._sums), strict=True))
        means = sums / np.where(masses > 0, masses, np.nan)[:, None]
        return means.reshape(len(means), len(self.splines.smoothing), -1)

    def _coordinates(self, flat: Floats) -> Floats:
        return (self.embedding or self.splines).project(fitted_curves(flat, self.splines))

    def _sums(self, flat: Floats) -> tuple[Floats, Floats]:
        if self.m:
            pulls = np.nan_to_num(self.memberships(flat), copy=False) ** self.m
        else:
            pulls = (self.labels(flat)[:, None] == np.arange(len(self.centers))).astype(float)
        known = flat if has_fit(flat).all() else np.nan_to_num(flat)
        return pulls.T @ known, pulls.sum(axis=0)
