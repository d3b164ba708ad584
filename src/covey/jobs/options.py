"""Each job's options, declared once for the command line, the web page and the library.

The docstrings are the command line's help. Nothing heavy is imported, so `--help` stays quick.
"""

import difflib
import inspect
import math
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import product
from typing import Any, ClassVar, Literal, Self

from covey.errors import InputError
from covey.jobs.option_values import Names, Split, byte_count, converted, flag, split_names
from covey.text import Language, Text

MAX_K = 1000

Job = Literal["table", "rfm", "curves"]
Scale = Literal["zscore", "minmax", "decimal", "robust", "log", "rank", "none"]
Metric = Literal["euclidean", "manhattan", "chebyshev", "cosine"]
Period = Literal["day", "week", "year", "none"]
_EXPLAINED = re.compile(r"^(\w+)\n((?: {4}.+\n)+)", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What every command that reads data takes.

    Parameters
    ----------
    out
        Folder for the results. The command's default is the file's name plus "-segments".
    lang
        Language of the report and the names. By default it follows the column names.
    sheet
        Name or number of the workbook's sheet. By default the first that holds a table.
    header
        Row of the column names, from 1, or 0 if there are none.
    encoding
        Text encoding, if not UTF-8, UTF-16, GBK or Windows-1252.
    separator
        Character between the cells of a text file.
    decimal
        Decimal mark, where the numbers leave it open.
    date_format
        How dates are written, such as %d/%m/%Y, where they leave it open.
    na
        A further spelling of "missing", such as -200. May be repeated.
    where
        Keep only rows with COL=VALUE or COL!=VALUE. May be repeated.
    truth
        Column of known labels to score the segments against.
    previous
        Folder of an earlier run: keep its segment numbers and names, and show who moved.
    report
        Weigh the evidence, and write the report, the workbook and the figures.
    figures
        Also write each chart in this format.
    format
        Format of the file of segments. Parquet holds exact values.
    seed
        Seed of the random search.
    jobs
        Number of threads. By default one per core.
    memory
        Memory to stay within, such as 2GB; larger data is worked on from disk. By default half
        of what is free, up to 8GB.
    scheduler
        Address of a Dask scheduler to run on, or "local" to start one on this machine.
    """

    out: str | None = None
    lang: Language | None = None
    sheet: str | None = None
    header: int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    na: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    truth: str | None = None
    previous: str | None = None
    report: bool = True
    figures: Literal["svg", "png", "pdf"] = "svg"
    format: Literal["csv", "parquet"] = "csv"
    seed: int = 0
    jobs: int | None = None
    memory: str | None = None
    scheduler: str | None = None

    _RANGES: ClassVar = {
        "k": (1, MAX_K),
        "header": (0, 10**6),
        "seed": (0, 2**32 - 1),
        "jobs": (1, 4096),
        "min_size": (1, 10**12),
        "components": (1, MAX_K),
        "min_points": (2, 10**6),
    }

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is Names and isinstance(value, tuple) and not isinstance(value, Split):
                object.__setattr__(self, field.name, Split(split_names(value)))
            if field.name in self._RANGES and isinstance(value, int):
                low, high = self._RANGES[field.name]
                if not low <= value <= high:
                    option = flag(field.name)
                    raise InputError(Text("jobs.range", option=option, low=low, high=high))
        if self.memory is not None and not self.memory_bytes:
            raise InputError(Text("jobs.bad_memory", value=self.memory))

    @property
    def memory_bytes(self) -> int | None:
        return byte_count(self.memory) if self.memory else None

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Check and convert Python keywords or a form's strings."""
        declared = {field.name: field.type for field in fields(cls)}
        values = {}
        for name, value in keywords.items():
            if name not in declared:
                close = difflib.get_close_matches(name, declared, n=3, cutoff=0.4)
                raise InputError(Text("jobs.unknown_option", name=name, close=close))
            if value is not None:
                values[name] = converted(name, value, declared[name])
        return cls(**values)

    @classmethod
    def helps(cls) -> dict[str, str]:
        """Return each option's explanation, from the docstrings."""
        docs = "\n".join(inspect.cleandoc(base.__doc__ or "") for base in reversed(cls.__mro__))
        return {name: " ".join(text.split()) for name, text in _EXPLAINED.findall(docs + "\n")}

    def command(self, *words: str) -> str:
        """Return the shell command that repeats a run, given what precedes the options."""
        return shlex.join(["covey", *words, *self._flags()])

    def _flags(self) -> Iterator[str]:
        for field in sorted(fields(self), key=lambda field: hasattr(Options, field.name)):
            name, value = field.name, getattr(self, field.name)
            if value == field.default:
                continue
            if isinstance(value, bool):
                yield flag(name if value else f"no_{name}")
                continue
            if field.type is Names:
                value = ",".join(f'"{x}"' if list(split_names([x])) != [x] else x for x in value)
            for item in map(str, value if isinstance(value, tuple) else [value]):
                yield from [f"{flag(name)}={item}"] if item.startswith("-") else [flag(name), item]

    def refuse_together(self, *names: str) -> None:
        """Refuse if more than one of these options differs from its default."""
        given = [flag(name) for name in names if getattr(self, name) != getattr(type(self), name)]
        if len(given) > 1:
            raise InputError(Text("jobs.conflict", first=given[0], second=given[1]))


@dataclass(frozen=True, kw_only=True)
class JobOptions(Options):
    """What the three jobs share.

    Parameters
    ----------
    k
        Number of segments, or "auto" to choose it from the data.
    min_size
        Fewest members that a segment may have.
    """

    job: ClassVar[Job]
    k: int | Literal["auto"] = "auto"
    min_size: int = 1


@dataclass(frozen=True, kw_only=True)
class TableOptions(JobOptions):
    """Options of the table job.

    Parameters
    ----------
    id
        Column that names the rows.
    columns
        Columns to cluster on, as A,B. By default every numeric indicator.
    exclude
        Columns to leave out, as A,B.
    scale
        How the columns are brought to a common scale.
    metric
        Distance between rows.
    init_rows
        Start plain k-means from the rows with these ids, as ID,ID, instead of searching.
    fuzzy
        Give each row a degree of membership in every segment.
    rules
        Define each segment by one threshold rule, and write the rules as SQL.
    missing
        Leave out rows with gaps, or fill each gap with its column's median.
    """

    job: ClassVar[Job] = "table"
    id: str | None = None
    columns: Names = ()
    exclude: Names = ()
    scale: Scale = "zscore"
    metric: Metric = "euclidean"
    init_rows: Names = ()
    fuzzy: bool = False
    rules: bool = False
    missing: Literal["drop", "median"] = "drop"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.refuse_together("fuzzy", "rules", "metric")
        self.refuse_together("init_rows", "rules")
        self.refuse_together("init_rows", "fuzzy", "min_size")
        if self.init_rows and self.k not in ("auto", len(self.init_rows)):
            raise InputError(Text("table.start_count", k=self.k, count=len(self.init_rows)))


@dataclass(frozen=True, kw_only=True)
class RfmOptions(JobOptions):
    """Options of the RFM job.

    Parameters
    ----------
    k
        Number of tiers, or "auto" to choose it from the data.
    customer
        Column that identifies the customer.
    date
        Column of purchase dates.
    amount
        Column of each row's amount; negative for a refund.
    quantity
        Column of quantities, which are multiplied by --price.
    price
        Column of unit prices.
    order
        Column of order numbers. Without one, a customer's purchases on one day are one order.
    status
        Column that marks rows as refunded or cancelled.
    keep_cancelled
        Count rows that are marked as refunded or cancelled.
    as_of
        Date that recency counts back from; later rows are ignored. By default the day after the
        log's last.
    recency
        Column of recency in a ready table, in days or as the date of the last purchase.
    frequency
        Column of frequency in a ready table.
    monetary
        Column of monetary value in a ready table.
    scale
        How R, F and M are brought to a common scale. "log" clips the outer 1%, and logs F and M.
    tiers
        Define each tier by a rule, or by its nearest centre.
    cuts
        A cuts.toml, whose rules are used instead of searching.
    """

    job: ClassVar[Job] = "rfm"
    k: int | Literal["auto"] = 4
    customer: str | None = None
    date: str | None = None
    amount: str | None = None
    quantity: str | None = None
    price: str | None = None
    order: str | None = None
    status: str | None = None
    keep_cancelled: bool = False
    as_of: str | None = None
    recency: str | None = None
    frequency: str | None = None
    monetary: str | None = None
    scale: Scale = "log"
    tiers: Literal["rules", "kmeans"] = "rules"
    cuts: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("k", "tiers", "min_size"):
            self.refuse_together("cuts", name)
        for name in ("quantity", "price"):
            self.refuse_together("amount", name)
        for pair in product(
            ("date", "amount", "price", "order"), ("recency", "frequency", "monetary")
        ):
            self.refuse_together(*pair)


@dataclass(frozen=True, kw_only=True)
class CurvesOptions(JobOptions):
    """Options of the curves job.

    Parameters
    ----------
    id
        Column that names each curve, or each series of a long file.
    time
        Column or columns that give each reading's time, as Date,Time.
    value
        Column or columns of readings, as A,B.
    period
        Cut each series into curves of this length. By default it follows the readings' spacing.
    layout
        A curve in each row (wide), a reading in each row (long) or a series in each column.
    exclude
        Columns to leave out, as A,B.
    method
        Memberships about centre curves, plain k-means, or neighbours in the views that show groups.
    view
        What is compared. By default the level, and for the multi-view method the best views.
    m
        Fuzzifier, above 1. By default the largest that is safe, up to 1.5.
    components
        Hold the fuzzy centres to a subspace of this many dimensions.
    periodic
        Join each curve's end smoothly to its start.
    min_points
        Fewest readings that a curve needs. By default half the usual number.
    keep_codes
        Take repeated far values, such as -200 or 9999, as real readings.
    """

    job: ClassVar[Job] = "curves"
    id: str | None = None
    time: Names = ()
    value: Names = ()
    period: Period | None = None
    layout: Literal["wide", "long", "columns"] | None = None
    exclude: Names = ()
    method: Literal["fuzzy", "kmeans", "multiview"] = "fuzzy"
    view: Literal["level", "centred", "shape", "slope", "curvature"] | None = None
    m: float | None = None
    components: int | None = None
    periodic: bool = False
    min_points: int | None = None
    keep_codes: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("m", "components"):
            self.refuse_together("method", name)
        if self.min_size > 1 and self.method != "kmeans":
            raise InputError(Text("curves.min_size_needs_kmeans"))
        if self.m is not None and not 1 < self.m < math.inf:
            raise InputError(Text("fuzzy.bad_m", m=self.m))


@dataclass(frozen=True, kw_only=True)
class AssignOptions(Options):
    """Options for placing new data in a saved model's segments.

    Parameters
    ----------
    as_of
        For tiers, the date that recency counts back from. By default the day after the log's last.
    """

    as_of: str | None = None


JOBS: dict[str, type[JobOptions]] = {kind.job: kind for kind in JobOptions.__subclasses__()}
