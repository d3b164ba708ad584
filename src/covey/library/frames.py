"""Handing frames back in the kind that the caller uses."""

from importlib.util import find_spec
from typing import Any, Literal

import polars as pl

Kind = Literal["pandas", "polars", "pyarrow"]


def kind_of(data: object) -> Kind:
    """Return the library that `data` is from. A file gives polars frames."""
    library = type(data).__module__.partition(".")[0]
    if library == "pyarrow":
        return "pyarrow"
    is_pandas = any(base.__module__.startswith("pandas") for base in type(data).__mro__)
    return "pandas" if is_pandas else "polars"


def as_kind(frame: pl.DataFrame, kind: Kind) -> Any:
    if kind == "pyarrow":
        return frame.to_arrow()
    if kind == "polars":
        return frame
    import pandas as pd

    return pd.DataFrame({column.name: _pandas_column(column) for column in frame})


def _pandas_column(column: pl.Series) -> Any:
    """Convert without pyarrow, which pandas users may lack, and keep whole numbers whole."""
    import pandas as pd

    if column.has_nulls() and column.dtype.is_integer():
        return pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    if column.has_nulls() and column.dtype == pl.Boolean:
        return pd.array(column.to_numpy(), dtype="boolean")
    return column.to_pandas() if find_spec("pyarrow") else column.to_numpy()
