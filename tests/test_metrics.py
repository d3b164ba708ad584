from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn import metrics as peer
from sklearn.datasets import make_blobs

import covey
from covey import metrics

SCORES = ["silhouette_score", "davies_bouldin_score", "calinski_harabasz_score"]
X, LABELS = make_blobs(120, 3, centers=4, cluster_std=3, random_state=0)
NAMES = np.array(["华东", "b", "007", "7"])[LABELS]
PAIRS = st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 3)), min_size=1, max_size=30)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (X.tolist(), NAMES.tolist()),
        (np.asfortranarray(X), LABELS * 10**12 - 1),
        (X, LABELS[:, None].astype(np.uint64) * 3),
        (X, np.where(LABELS == 0, np.nan, LABELS / 2)),
        (X, [(None, 1, "1", 2.5)[label] for label in LABELS]),
        (pd.DataFrame(X).astype("Float64"), pd.Series(NAMES, dtype="category")),
        (pd.DataFrame(X), pd.Series(NAMES, dtype="string").mask(LABELS == 1)),
        (pl.DataFrame(X), pl.Series(NAMES)),
        (pa.table(dict(zip("abc", X.T, strict=True))), pa.array(NAMES)),
    ],
)
def test_any_frame_and_labels_give_scikit_learns_value(name, data, labels):
    assert getattr(metrics, name)(data, labels) == pytest.approx(getattr(peer, name)(X, LABELS))


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (X.astype(np.float32), LABELS),
        (X.astype(int), LABELS > 1),
        (np.ones((6, 2)), [0, 1] * 3),
        (np.array([[0.0], [0], [1], [1]]), [0, 0, 1, 1]),
        (np.array([[-1.0], [1], [-2], [2], [9]]), [0, 0, 1, 1, 2]),
    ],
)
def test_other_types_and_degenerate_clusters_match(name, data, labels):
    expected = getattr(peer, name)(data, labels)
    assert getattr(metrics, name)(data, labels) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("sample_size", [None, 500])
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (X, {"metric": "cityblock"}),
        (X, {"metric": "minkowski", "p": 3}),
        (X, {"metric": lambda a, b: abs(a[0] - b[0])}),
        (cdist(X, X), {"metric": "precomputed"}),
        (csr_array(X), {}),
    ],
)
def test_every_metric_of_scikit_learn_is_taken(data, options, sample_size):
    score = metrics.silhouette_score(data, NAMES, sample_size=sample_size, **options)
    assert score == pytest.approx(peer.silhouette_score(data, LABELS, **options))


@pytest.mark.parametrize("random_state", [None, 1, np.random.RandomState(0)])
def test_a_sample_keeps_five_rows_beside_twenty_thousand(random_state):
    labels = np.repeat([0, 1], [20_000, 5])
    rows = np.random.default_rng(0).normal(size=(len(labels), 2)) + 20 * labels[:, None]
    score = metrics.silhouette_score(rows, labels, sample_size=500, random_state=random_state)
    assert score == pytest.approx(metrics.silhouette_score(rows, labels), abs=0.01)


@given(PAIRS)
def test_agreement_matches_scikit_learn_and_brute_force(pairs):
    true, found = np.transpose(pairs)
    assert metrics.rand_score(true, found) == pytest.approx(peer.rand_score(true, found))
    assert metrics.adjusted_rand_score(true, found) == pytest.approx(
        peer.adjusted_rand_score(true, found)
    )
    counts, classes, clusters = metrics.confusion_table(true, found)
    assert counts.tolist() == peer.cluster.contingency_matrix(true, found).tolist()
    assert (classes, clusters) == (sorted(set(true)), sorted(set(found)))
    least = min(np.mean(np.take(order, found) != true) for order in permutations(range(-1, 3)))
    assert metrics.misclassification_rate(true, found) == pytest.approx(least)


@pytest.mark.parametrize("k", [2, 100_000])
def test_rand_neither_overflows_nor_fills_memory(k):
    true, found = np.arange(200_000) % k, np.arange(200_000) % (2 * k) // 3
    assert metrics.adjusted_rand_score(true, found) == pytest.approx(
        peer.adjusted_rand_score(true, found)
    )


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    ("data", "labels", "message"),
    [
        (X, np.zeros(120), "Number of labels is 1"),
        (X, np.arange(120), "Number of labels is 120"),
        (X, LABELS[1:], "inconsistent numbers"),
        (X[:, 0], LABELS, "n_samples, n_features"),
        ([[1, 2], [3, np.nan], [5, 6]], [0, 0, 1], "row 1, column 1"),
        ([["a"], ["b"], ["c"]], [0, 0, 1], "only numbers"),
    ],
)
def test_bad_input_is_refused(name, data, labels, message):
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(data, labels)


def test_no_labels_are_refused_a_misclassification_rate():
    with pytest.raises(ValueError, match="no labels"):
        metrics.misclassification_rate([], [])


def test_the_fuzzy_indices_are_exported():
    assert covey.metrics.partition_coefficient([[1, 0], [0.5, 0.5]]) == 0.75
