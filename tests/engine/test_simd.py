import numpy as np
import pytest
from numpy.testing import assert_allclose

from covey.engine import simd
from covey.engine.compile import kernel


@kernel
def every_operation(a, b, out):
    x, y, step = simd.load(a, 1), simd.load(b, 1), simd.lanes(a)
    running = simd.splat(a, 1)
    running += x * y
    simd.store(out, 0, running)
    simd.store(out, step, (2 - x) / y + 0.5)
    simd.store(out, 2 * step, simd.minimum(x, y))
    simd.store(out, 3 * step, simd.maximum(x, 0))
    simd.store(out, 4 * step, simd.sqrt(simd.absolute(x)))
    simd.store(out, 5 * step, simd.where_less(x, y, 7, y))
    return simd.total(x), simd.less_bits(x, y)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_operations_match_numpy(dtype):
    lanes = simd.VECTOR_BYTES // np.dtype(dtype).itemsize
    a, b = np.random.default_rng(0).normal(size=(2, lanes + 1)).astype(dtype)
    x, y, out = a[1:], b[1:], np.empty((6, lanes), dtype)
    total, bits = every_operation(a, b, out)
    arithmetic = [1 + x * y, (2 - x) / y + 0.5]
    others = [np.minimum(x, y), np.maximum(x, 0), np.sqrt(abs(x)), np.where(x < y, 7, y)]
    assert_allclose(out, arithmetic + others, rtol=1e-5)
    assert total == pytest.approx(x.sum(dtype=float))
    assert bits == sum(1 << lane for lane in np.flatnonzero(x < y))
