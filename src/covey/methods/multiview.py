"""Multi-view clustering: groups of curves that are neighbours, in whichever views show groups."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from covey.methods.fuzzy import fuzzy_cmeans, memberships
from covey.methods.fuzzy_indices import crispness
from covey.methods.multiview_views import LENSES, Measure, informative
from covey.methods.splines import Splines
from covey.methods.splines_basis import Floats
from covey.text import Text

VIEWS = tuple(LENSES)
MAX_ANCHORS = 2000
FUZZIFIER = 1.5


@dataclass(frozen=True, kw_only=True)
class Embedding:
    """A map from curves to coordinates: a curve lands among the fitted curves that it resembles."""

    splines: Splines
    views: dict[str, list[float]]
    """For each view in use, the weight of each variable. None: plain coordinates are used."""
    anchors: Floats
    """The coefficients of the fitted curves, and in `places` their coordinates."""
    places: Floats
    n_neighbors: int

    def coordinates(self, values: np.ndarray, times: Floats | None = None) -> Floats:
        """Map readings, as `Splines.coordinates` does; a curve that has no fit gets NaN."""
        return self.project(self.splines.coefficients(values, times))

    def project(self, coefficients: Floats) -> Floats:
        """Return the coordinates of curves that are already smoothed."""
        if not self.views:
            return self.splines.project(coefficients)
        out = np.full((len(coefficients), self.places.shape[1]), np.nan)
        fitted = np.flatnonzero(~np.isnan(coefficients).any(axis=(1, 2)))
        for start in range(0, len(fitted), 1024):
            rows = fitted[start : start + 1024]
            table = sum(w * measure(coefficients[rows, v]) for w, v, measure in self._measures)
            near = np.argpartition(table, self.n_neighbors)[:, : self.n_neighbors]
            out[rows] = _unit(self.places[near].sum(axis=1))
        return out

    @cached_property
    def _measures(self) -> list[tuple[float, int, Measure]]:
        return [
            (weight, v, LENSES[name].prepare(self.splines, self.anchors[:, v]))
            for name, weights in self.views.items()
            for v, weight in enumerate(weights)
            if weight
        ]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_measures"}


@dataclass(frozen=True)
class MultiViewClustering:
    """Labels and memberships follow from `centers` and `m`, on the embedding's coordinates."""

    embedding: Embedding
    centers: Floats
    m: float
    view: str
    """The view that counts most."""
    scores: dict[str, float]
    """The crispness of the groups that each view finds alone; views of noise are left out."""
    weights: dict[str, float]
    """How much each view in use counts; these sum to one."""
    notes: list[Text] = field(default_factory=list)


def multiview(
    splines: Splines, coefficients: Floats, k: int, *, view: str = "auto", seed: int = 0
) -> MultiViewClustering:
    """Cluster smoothed curves, all of which have a fit; `view` may fix one of `VIEWS`."""
    rng = np.random.default_rng(seed)
    n = min(len(coefficients), MAX_ANCHORS)
    anchors = coefficients[np.sort(rng.choice(len(coefficients), n, replace=False))]
    count = max(3, min(10, n // (2 * k)))
    scores, found = {}, {}
    for name in () if n < 4 * k else VIEWS if view == "auto" else (view,):
        lens, table, weights = LENSES[name], np.zeros((n, n)), []
        for v in range(anchors.shape[1]):
            weights.append(0.0)
            if informative(
                splines, lens.varies_in if view == "auto" else "level", anchors[:, v], v
            ):
                own = lens.prepare(splines, anchors[:, v])(anchors[:, v])
                weights[v] = 1 / float(own.mean())
                table += weights[v] * own
        if any(weights):
            np.fill_diagonal(table, np.inf)
            graph = np.zeros((n, n))
            np.put_along_axis(graph, np.argpartition(table, count)[:, :count], 0.5, 1)
            graph = graph + graph.T + 0.02 * graph.mean()
            roots = np.sqrt(graph.sum(axis=1))
            places = _unit(np.linalg.eigh(graph / roots / roots[:, None])[1][:, -k:])
            fit = fuzzy_cmeans(places, k, m=FUZZIFIER, seed=seed)
            scores[name] = crispness(memberships(places, fit.centers, FUZZIFIER))
            found[name] = weights, places, fit
    if not scores:
        none = np.empty(0)
        embedding = Embedding(splines=splines, views={}, anchors=none, places=none, n_neighbors=0)
        fit = fuzzy_cmeans(splines.project(coefficients), k, seed=seed)
        return MultiViewClustering(embedding, fit.centers, fit.m, "level", {}, {"level": 1.0})
    best = max(scores, key=lambda name: scores[name])
    weights, places, fit = found[best]
    embedding = Embedding(
        splines=splines, views={best: weights}, anchors=anchors, places=places, n_neighbors=count
    )
    return MultiViewClustering(embedding, fit.centers, FUZZIFIER, best, scores, {best: 1.0})


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
