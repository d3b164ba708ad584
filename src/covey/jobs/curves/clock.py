"""The column or columns that say when each reading of a long file was taken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from covey.errors import AmbiguousInput, InputError
from covey.reading import Column, Table, date_key, number_key, same_name
from covey.text import Text

Part = Literal["date", "unix", "number", "year", "month", "day", "yday", "hour", "minute", "second"]
DAY = 86400

_PARTS: dict[Part, str] = {
    "year": "year|yr|yyyy|年|年份|年度",
    "month": "month|mon|mo|月|月份",
    "day": "day|dy|dd|dayofmonth|日",
    "yday": "doy|yday|dayofyear|julianday",
    "hour": "hour|hr|hh|h|he|hourending|hourofday|时|小时|钟点|时刻",
    "minute": "minute|min|分|分钟",
    "second": "second|sec|秒",
}
_DATE_NAME = re.compile(r"date|timestamp|^(ts|dt|time|epoch)$|日期|时间")
_TIME_NAME = re.compile(
    r"(t|x|time\w*|elapsed\w*|ages?|days?|weeks?|months?|years?|hours?|minutes|seconds|step|visit"
    r"|period|slot|interval|wavelength|wavenumber|frequency|depth|dose"
    r"|\w*时间|时刻|时段|时点|年龄|月龄|天数|天|周|周次|波长|频率|深度|剂量)(\(.*\)|\[.*\])?"
)


@dataclass(frozen=True)
class Clock:
    columns: dict[Part, str]

    @property
    def names(self) -> list[str]:
        return list(self.columns.values())

    @property
    def dated(self) -> bool:
        return not {"date", "unix", "year"}.isdisjoint(self.columns)

    @property
    def dates(self) -> list[str]:
        """The columns to read as dates; the others are read as numbers."""
        return [name for part, name in self.columns.items() if part == "date"]

    @property
    def numbers(self) -> list[str]:
        return [name for part, name in self.columns.items() if part != "date"]

    def time(self) -> pl.Expr:
        """Return seconds since 1970 if dated, else hours since midnight or the plain number."""
        parts = {part: pl.col(number_key(name)) for part, name in self.columns.items()}
        if "number" in parts:
            return parts["number"]
        if "unix" in parts:
            return pl.when(parts["unix"] > 1e11).then(parts["unix"] / 1000).otherwise(parts["unix"])
        zero = pl.lit(0.0)
        seconds = parts.get("hour", zero) * 3600 + parts.get("minute", zero) * 60
        seconds += parts.get("second", zero)
        if "date" in parts:
            dated = pl.col(date_key(self.columns["date"])).dt.epoch("ms") / 1000
            return dated // DAY * DAY + seconds if "hour" in parts else dated
        if "year" not in parts:
            return seconds / 3600
        year, month, day = (parts.get(part, pl.lit(1.0)) for part in ("year", "month", "day"))
        valid = year.is_between(1, 9999) & month.is_between(1, 12)
        year, month = (pl.when(valid).then(x).cast(pl.Int32) for x in (year, month))
        first = pl.date(year, month, 1)
        days = pl.when(day.is_between(1, first.dt.days_in_month())).then(day)
        return (first.cast(pl.Int32) + parts.get("yday", days) - 1) * DAY + seconds


def part_named(name: str) -> Part | None:
    return next((part for part, x in _PARTS.items() if re.fullmatch(x, same_name(name))), None)


def given_clock(table: Table, names: Sequence[str]) -> Clock:
    by_name = {column.name: column for column in table.columns}
    columns = [by_name[table.find(name, "--time")] for name in dict.fromkeys(names)]
    first = min(columns, key=lambda x: (x.kind != "date", not _holds_dates(table, x)))
    if first.kind == "text" or _holds_dates(table, first):
        rest = [column.name for column in columns if column is not first]
        if not rest and _holds_unix_times(table, first):
            return Clock({"unix": first.name})
        parts: list[Part] = ["date", "hour", "minute", "second"]
        return _checked(table, [first.name, *rest], parts)
    if len(columns) == 1:
        is_hour = first.kind == "time" or (
            part_named(first.name) == "hour" and _in_day(table, first)
        )
        return Clock({"hour" if is_hour else "number": first.name})
    named = [part_named(x.name) or ("hour" if x.kind == "time" else None) for x in columns]
    parts = [part for part in named if part]
    if len(set(parts)) < len(columns):
        parts = ["year", "month", "day", "hour", "minute", "second"]
    return _checked(table, [column.name for column in columns], parts)


def found_clock(table: Table, columns: list[Column]) -> Clock | None:
    """Find the time among these columns, by their names and contents."""
    numbers = [column for column in columns if column.kind == "number"]
    named = {part: x for x in reversed(numbers) if (part := part_named(x.name))}
    hours = [column for column in columns if column.kind == "time"]
    hours += [
        x for x in numbers if x is named.get("hour") or _TIME_NAME.fullmatch(same_name(x.name))
    ]
    hour = [x.name for x in hours if x is named.get("hour") or _is_time_of_day(table, x)][:1]
    hour += [named[part].name for part in ("minute", "second") if hour and part in named]
    dates = [column for column in columns if _holds_dates(table, column)]
    if dates:
        most = max(column.distinct for column in dates)
        rivals = [column.name for column in dates if column.distinct >= 0.9 * most]
        if len(rivals) > 1 and not _in_step(table, rivals):
            text = Text("curves.which_time", columns=rivals)
            raise AmbiguousInput(text, "time", {name: name for name in rivals})
        whole = not hour or not _at_midnight(table, rivals[0])
        return given_clock(table, rivals[:1] if whole else [rivals[0], *hour])
    for wanted in (("year", "month", "day"), ("year", "yday"), ("year", "month")):
        if set(wanted) <= set(named):
            return given_clock(table, [*(named[part].name for part in wanted), *hour])
    plain = hour or [x.name for x in hours] or [x.name for x in named.values()]
    return given_clock(table, hour or plain[:1]) if plain else None


def _checked(table: Table, names: list[str], parts: list[Part]) -> Clock:
    clock = Clock(dict(zip(parts, names, strict=False)))
    has = set(clock.columns)
    needs = {"month": "year", "day": "month", "yday": "year", "minute": "hour", "second": "minute"}
    dayless = {"year", "hour"} <= has and not has & {"day", "yday"}
    if len(names) > len(parts) or dayless or any(needs.get(part, part) not in has for part in has):
        raise InputError(Text("curves.time_parts", columns=names))
    hour = clock.columns.get("hour")
    if hour and clock.dated and not 0 <= _ends(table, hour)[0] <= _ends(table, hour)[1] <= 24:
        raise InputError(Text("curves.not_hours", column=hour, date=names[0]))
    return clock


def _ends(table: Table, name: str) -> tuple[float, float]:
    numbers = table.sample(numbers=[name])[number_key(name)].drop_nulls().to_numpy()
    return (numbers.min(), numbers.max()) if len(numbers) else (0, 0)


def _in_day(table: Table, column: Column) -> bool:
    low, high = _ends(table, column.name)
    return 0 <= low <= high <= 24


def _is_time_of_day(table: Table, column: Column) -> bool:
    called = re.search("time|hour|时", same_name(column.name))
    return column.kind == "time" or bool(called and _in_day(table, column))


def _holds_dates(table: Table, column: Column) -> bool:
    if column.kind != "number" or not _DATE_NAME.search(same_name(column.name)):
        return column.kind == "date"
    return column.could_be_date or _holds_unix_times(table, column)


def _holds_unix_times(table: Table, column: Column) -> bool:
    if column.kind != "number" or column.could_be_date:
        return False
    low, high = _ends(table, column.name)
    return 3e8 < low <= high < 4e9 or 3e11 < low <= high < 4e12


def _at_midnight(table: Table, name: str) -> bool:
    if _holds_unix_times(table, next(x for x in table.columns if x.name == name)):
        return False
    dates = table.sample(dates=[name])[date_key(name)]
    return bool((dates == dates.dt.truncate("1d")).all())


def _in_step(table: Table, names: list[str]) -> bool:
    """Say whether columns are the start and the end of one short interval, so either will do."""
    if any(x.kind != "date" for x in table.columns if x.name in names):
        return False
    first, *others = table.sample(dates=names)[[date_key(name) for name in names]]
    return all((other - first).abs().dt.total_minutes().le(60).all() for other in others)
