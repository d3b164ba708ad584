"""Which column names the rows, which are clustered on, and which only describe."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from covey.errors import InputError
from covey.reading import Column, Table, text_key
from covey.reading.names import listed
from covey.text import Text

MOST_CATEGORIES = 50

# These match a whole name, in lower case and with its words apart.
_COUNTER = re.compile(r"no|nr|#|s n|sn|index|idx|row|row (?:id|no|number)|unnamed 0|序号|序|行号")
_ID = re.compile(
    r"(?:.* )?(?:id|uid|uuid|code|key|sku|zip|zipcode|postcode|phone|tel|fips)|id .*|.+ (?:no|nr)"
    r"|(?:user|customer|cust|client|order|store|shop|item|product|member|student|row)id"
    r"|(?:customer|client|account|order|invoice|serial|phone|card|case|sample) (?:number|num)"
    r"|.*(?:nummer|编号|编码|代码|代号|号码|邮编|电话"
    r"|[学工账帐卡单证机员户站]号|[\u4e00-\u9fff]id)(?: .*)?"
)
_ENTITY = re.compile(
    r"customer|client|user|store|shop|station|site|sample|subject|name|客户|站点|门店"
)
_CALENDAR = re.compile(r"year|yr|jahr|month|quarter|年|年份|年度|月|月份|季度")
_DATE = re.compile(r"(?:.* )?(?:date|datum|timestamp)|time|day|.*日期|时间")
_CATEGORY = re.compile(
    r"(?:.* )?(?:channel|region|type|class|category|group|gender|sex|label|cluster|segment|status"
    r"|species|target)|.*(?:类别|类型|分类|分组|组别|性别|渠道|地区|区域|标签|状态)"
    # These count only alone: "mpg city" and "per store" are measures.
    r"|department|dept|country|province|state|city|district|zone|brand|industry|occupation|race"
    r"|ethnicity|origin|cohort|batch|school|team|store|shop|site|station"
    r"|(?:所[属在])?(?:班级?|年级|学校|院系|专业|部门|省份|城市|行业|职业|民族|品类|品牌|批次|门店|站点)"
)


@dataclass(frozen=True)
class TableRoles:
    id: str | None
    indicators: list[str]
    categories: list[str]
    notes: list[Text]


def table_roles(
    table: Table,
    *,
    id: str | None = None,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    truth: str | None = None,
) -> TableRoles:
    """Return each column's role: as the options say, and else as its name and values suggest."""
    id = id and table.find(id, "--id")
    truth = truth and table.find(truth, "--truth")
    excluded = {table.find(name, "--exclude") for name in exclude}
    named = [table.find(name, "--columns") for name in columns]
    named = [name for name in dict.fromkeys(named) if name not in excluded]
    _check_named(table, named, {"--id": id, "--truth": truth})

    taken = {id, truth, *excluded, *named}
    free = [column for column in table.columns if column.name not in taken]
    height = len(table.sample(original=[table.columns[0].name]))
    roles = _roles(table, free, height)
    notes = []
    if id is None and (id := _best_id(free, roles)):
        del roles[id]
        notes.append(Text("roles.id", column=id))
    groups: dict[str, list[str]] = defaultdict(list)
    for name, role in roles.items():
        groups[role].append(name)

    indicators = named if columns else groups["indicator"]
    if not indicators:
        names = listed([column.name for column in table.columns])
        raise InputError(Text("roles.none", file=table.name, columns=names))
    if not columns:
        notes.append(Text("roles.indicators", n=len(indicators), columns=listed(indicators, 12)))
        groups["ids"] += groups["counter"]
        groups["dates"] += groups["calendar"]
        for role in ("ids", "dates", "coded", "mixed", "empty", "sparse", "text"):
            if found := groups[role]:
                notes.append(Text(f"roles.{role}", n=len(found), columns=listed(found, 8)))
    categories = [
        column.name
        for column in free
        if roles.get(column.name) in ("text", "coded", "calendar")
        and column.distinct < 1
        and _levels(column, height) <= MOST_CATEGORIES
    ]
    return TableRoles(id, indicators, categories, notes)


def _check_named(table: Table, named: list[str], others: dict[str, str | None]) -> None:
    for option, name in others.items():
        if name in named:
            raise InputError(Text("roles.twice", column=name, option=option))
    for column in table.columns:
        if column.kind == "empty" and column.name in named and not table.is_sampled:
            raise InputError(Text("roles.no_values", column=column.name))


def _roles(table: Table, free: list[Column], height: int) -> dict[str, str]:
    roles = {column.name: _role(column, height) for column in free}
    numeric = [column for column in free if roles[column.name] == "indicator"]
    # Rows with no values at all do not count against a column.
    fullest = max((1 - column.missing for column in numeric), default=0)
    roles |= {x.name: "sparse" for x in numeric if 1 - x.missing < fullest / 2}
    leading = [x for x in numeric if x in table.columns[:2] and roles[x.name] == "indicator"]
    for column in leading:
        if list(roles.values()).count("indicator") > 1 and _counts_rows(table, column):
            roles[column.name] = "counter"
    return roles


def _role(column: Column, height: int) -> str:
    if column.kind != "number":
        if column.kind == "text":
            is_label = _ID.fullmatch(_words(column)) or _ENTITY.fullmatch(_words(column))
            return "mixed" if column.numeric >= 0.2 and not is_label else "text"
        return "empty" if column.kind == "empty" else "dates"
    words = _words(column)
    if column.could_be_date and _DATE.fullmatch(words):
        return "dates"
    if column.is_whole:
        if _COUNTER.fullmatch(words) and column.distinct == 1 and column.name != "NO":  # The gas.
            return "counter"
        if _CALENDAR.fullmatch(words):
            return "calendar"
        if _CATEGORY.fullmatch(words) and _levels(column, height) <= min(20, height / 2):
            return "coded"
        if (
            _ID.fullmatch(words)
            or column.is_code
            or (_ENTITY.fullmatch(words) and column.distinct == 1)
        ):
            return "ids"
    # A few words among numbers are mistakes, which loading the column reports with their row.
    n_words = (1 - column.numeric) * (1 - column.missing) * height
    return "mixed" if column.numeric < 0.8 and n_words > 3.5 else "indicator"


def _words(column: Column) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", column.name))
    return " ".join(re.findall(r"[^\W_]+|#", name.lower()))


def _levels(column: Column, height: int) -> int:
    return round(column.distinct * (1 - column.missing) * height)


def _counts_rows(table: Table, column: Column) -> bool:
    """Whether a column goes 1, 2, 3 down the table, or rises under a blank name as pandas' does."""
    if not column.is_whole or column.distinct < 1 or not (table.has_header or table.paths):
        return False
    text = table.sample(text=[column.name])[text_key(column.name)]
    numbers = text.cast(pl.Float64, strict=False).drop_nulls()
    if table.has_header and column.name == "column_1":
        return True
    steps = numbers.diff().drop_nulls()
    is_first = column == table.columns[0]
    if len(numbers) < (5 if is_first else 10) or (not is_first and numbers[0] not in (0, 1)):
        return False
    return bool((steps > 0).all() and (steps == 1).sum() >= 0.9 * len(steps))


def _best_id(free: list[Column], roles: dict[str, str]) -> str | None:
    """Return the first column that tells the rows apart; a name or id before a count or date."""

    def tells_apart(column: Column) -> bool:
        is_name = column == free[0] and column.kind == "text"  # Two towns may share a name.
        return column.missing < 0.2 and column.distinct >= (0.8 if is_name else 1)

    for wanted in (("text", "ids"), ("counter", "dates", "calendar")):
        for column in free:
            if roles[column.name] in wanted and tells_apart(column):
                return column.name
    return None
