"""Each job's options, declared once for the command line, the web page and the library.

The docstrings are the command line's help. Nothing heavy is imported, so `--help` stays quick.
"""

import difflib
import inspect
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

import msgspec

from covey.errors import InputError
from covey.text import Language, Text

MAX_K = 1000

Job = Literal["table", "rfm", "curves"]
Scale = Literal["zscore", "minmax", "decimal", "robust", "log", "rank", "none"]
Metric = Literal["euclidean", "manhattan", "chebyshev", "cosine"]
Names = Annotated[tuple[str, ...], "separated by commas"]

# A name runs to the next comma that is outside quotes and brackets.
_NAME = re.compile(r'\s*"([^"]*)"|((?:\([^()]*\)|（[^（）]*）|[^,，])+)')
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

    _RANGES: ClassVar = {
        "k": (1, MAX_K),
        "header": (0, 10**6),
        "seed": (0, 2**32 - 1),
        "jobs": (1, 4096),
        "min_size": (1, 10**12),
        "components": (1, MAX_K),
    }

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is Names and isinstance(value, tuple) and not isinstance(value, _Split):
                object.__setattr__(self, field.name, _Split(_split_names(value)))
            if field.name in self._RANGES and isinstance(value, int):
                low, high = self._RANGES[field.name]
                if not low <= value <= high:
                    option = flag(field.name)
                    raise InputError(Text("jobs.range", option=option, low=low, high=high))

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
                values[name] = _converted(name, value, declared[name])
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
                value = ",".join(f'"{x}"' if list(_split_names([x])) != [x] else x for x in value)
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
class AssignOptions(Options):
    """Options for placing new data in a saved model's segments."""


JOBS: dict[str, type[JobOptions]] = {kind.job: kind for kind in JobOptions.__subclasses__()}


def flag(name: str) -> str:
    return "-k" if name == "k" else "--" + name.replace("_", "-")


class _Split(tuple[str, ...]):
    """Names that are already apart, so that a comma inside one is part of it."""


def _split_names(lists: Sequence[str]) -> Iterator[str]:
    for names in lists:
        found = (quoted or plain.strip() for quoted, plain in _NAME.findall(names))
        yield from filter(None, found)


def _converted(name: str, value: Any, kind: Any) -> Any:
    if kind is Names or get_origin(kind) is tuple:
        if isinstance(value, Mapping):
            return tuple(f"{column}={wanted}" for column, wanted in value.items())
        return (str(value),) if isinstance(value, str | int | float) else _Split(map(str, value))
    if kind == str | None:
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    plain = value.item() if hasattr(value, "item") else value  # A numpy number.
    for alternative in (kind, *(member for member in get_args(kind) if member in (int, float))):
        try:
            return msgspec.convert(plain, alternative, strict=False)
        except msgspec.ValidationError:
            continue
    allowed = list(_allowed(kind))
    raise InputError(Text("jobs.bad_option", option=flag(name), value=str(value), allowed=allowed))


def _allowed(kind: Any) -> Iterator[str | Text]:
    if isinstance(kind, str):
        yield kind
    elif kind in (int, float, bool):
        yield Text(f"jobs.a_{kind.__name__}")
    for member in get_args(kind):
        yield from _allowed(member)
