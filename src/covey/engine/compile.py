"""The one decorator that every kernel is compiled with."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call, without the GIL, and cache on disk where a folder is writable."""
    options = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return cast(F, numba.njit(**options)(function))
