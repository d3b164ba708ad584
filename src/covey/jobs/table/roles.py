"""Which column names the rows, which are clustered on, and which only describe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from covey.reading import Table
from covey.text import Text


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
    out = [table.find(name, "--exclude") for name in exclude]
    out += [table.find(truth, "--truth")] if truth else []
    free = [column for column in table.columns if column.name not in out]
    serials = [x.name for x in free if re.search("(?i)^id$|^year$|编号|序号", x.name)]
    ids = [x.name for x in free if x.distinct == 1 and (x.kind == "text" or x.name in serials)]
    id = table.find(id, "--id") if id else next(iter(ids), None)
    free = [x for x in free if x.name not in (id, *serials) and x.missing < 0.5]
    indicators = [table.find(name, "--columns") for name in columns]
    indicators = indicators or [x.name for x in free if x.kind == "number"]
    return TableRoles(id, indicators, [x.name for x in free if x.kind == "text"], [])
