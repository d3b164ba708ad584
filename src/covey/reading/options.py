"""What the user may say about how to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Source: TypeAlias = Any
"""A path, pattern or folder; "-"; a pandas, polars or Arrow frame; or a 2-D numpy array."""


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left out here is worked out from the file."""

    sheet: str | None = None
    encoding: str | None = None
    na: Sequence[str] = ()
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    separator: str | None = None
    header: int | None = None
    """Row of the column names, from 1, or 0 if there are none."""
    where: Sequence[str] = ()
    """Each is COL=VALUE or COL!=VALUE. Several values of one column are alternatives."""
