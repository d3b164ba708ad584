"""scikit-learn's own installed k-means tests, run with our estimator in place of its."""

import inspect
from itertools import product

import numpy as np
import pytest
import sklearn.cluster

import covey

peer_tests = pytest.importorskip("sklearn.cluster.tests.test_k_means")

DIFFERENT = {
    "test_kmeans_verbose": "Nothing is printed.",
    "test_warning_n_init_precomputed_centers": "Given centres are one start, without a warning.",
    "test_warning_elkan_1_cluster": "Every algorithm takes one cluster, without a warning.",
    "test_wrong_params": "It also passes MiniBatchKMeans; test_contract.py has the same errors.",
    "test_n_init_auto": "It reads a private attribute, and 'auto' is a search here.",
    "test_kmeans_init_auto_with_initial_centroids": "It reads a private attribute.",
    "test_sample_weight_init": "It calls a private method.",
    "test_sample_weight_zero": "It calls a private method.",
    "test_dense_sparse": "Sparse input is refused.",
    "test_predict_dense_sparse": "Sparse input is refused.",
}
FIXTURES = {"global_random_seed": 42, "global_dtype": np.float64}


def cases():
    for name, test in inspect.getmembers(peer_tests, inspect.isfunction):
        source = inspect.getsource(test)
        if not name.startswith("test_") or name in DIFFERENT or "minibatch" in name:
            continue
        if " KMeans(" not in source and "[KMeans" not in source:
            continue
        marks = [
            mark.args for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"
        ]
        for number, values in enumerate(product(*(_settings(*mark) for mark in marks))):
            arguments = {key: value for part in values for key, value in part.items()}
            if not any(map(_is_foreign, arguments.values())):
                yield pytest.param(test, arguments, id=f"{name}-{number}")


def _settings(names, values):
    names = [name.strip() for name in names.split(",")] if isinstance(names, str) else names
    return [dict(zip(names, value if len(names) > 1 else [value], strict=True)) for value in values]


def _is_foreign(value):
    kind = value if isinstance(value, type) else type(value)
    return (
        kind is sklearn.cluster.MiniBatchKMeans
        or kind.__module__.startswith("scipy.sparse")
        or "_sparse" in repr(value)[:40]
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("test", "arguments"), list(cases()))
def test_case(test, arguments, monkeypatch):
    monkeypatch.setattr(peer_tests, "KMeans", covey.KMeans)
    ours = {key: covey.KMeans if x is sklearn.cluster.KMeans else x for key, x in arguments.items()}
    test(
        **ours,
        **{key: x for key, x in FIXTURES.items() if key in inspect.signature(test).parameters},
    )
