"""The table job, from Python."""

from typing import Any

from covey.jobs.options import TableOptions
from covey.jobs.run import Sources, run
from covey.library.segmentation import Segmentation, delivered


def segment_table(data: Sources, k: int | str = "auto", **options: Any) -> Segmentation:
    """Segment the rows of an indicator table.

    `data` is a path, several paths, an array, or a pandas, polars or Arrow frame. The keywords are
    the options of `covey table`, such as `scale="minmax"` or `exclude=["year"]`. Nothing is
    written unless `out` is given.

    >>> import polars as pl
    >>> shops = pl.DataFrame({"shop": list("abcde"), "sales": [1.5, 2, 1, 40, 42]})
    >>> segment_table(shops, k=2).segments["segment"].to_list()
    [1, 1, 1, 2, 2]
    """
    return delivered(run(data, TableOptions.from_keywords({"k": k, **options})), data)
