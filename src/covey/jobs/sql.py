"""Rules as one SELECT that SQLite, DuckDB and PostgreSQL all read alike."""

from collections.abc import Sequence

from covey.methods.rules import Rule, columns_used


def rules_sql(
    rules: Sequence[Rule],
    names: Sequence[str],
    columns: Sequence[str],
    *,
    table: str = "data",
    key: str | None = None,
) -> str:
    """Return a query for `key` (by default every column), `segment` from 1 and `segment_name`.

    A row with NULL in any column that the rules use gets a NULL segment.
    """
    # Columns are qualified because SQLite reads an unknown bare "name" as a string.
    operands = [f"t.{_identifier(column)}" for column in columns]
    missing = " OR ".join(f"{operands[column]} IS NULL" for column in columns_used(rules))
    tests = [_test(rule, operands) for rule in rules]

    def case(results: Sequence[str]) -> str:
        branches = [(missing, "NULL")] if missing else []
        branches += zip(tests, results, strict=True)
        whens = "".join(f"    WHEN {test} THEN {result}\n" for test, result in branches)
        return f"CASE\n{whens}  END"

    return (
        "SELECT\n"
        f"  t.{'*' if key is None else _identifier(key)},\n"
        f"  {case([str(number) for number in range(1, len(rules) + 1)])} AS segment,\n"
        f"  {case([_string(name) for name in names])} AS segment_name\n"
        f"FROM {_identifier(table)} AS t;\n"
    )


def _test(rule: Rule, operands: Sequence[str]) -> str:
    comparisons = [
        f"{operands[column]} {operator} {str(float(cut)).removesuffix('.0')}"
        for column, low, high in rule.conditions()
        for operator, cut in ((">=", low), ("<", high))
        if cut is not None
    ]
    return " AND ".join(comparisons) or "1 = 1"


def _string(text: str) -> str:
    return _quoted(text, "'")


def _identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, quote: str) -> str:
    """Quote as standard SQL does. No database can hold a NUL character."""
    return quote + text.replace("\0", "").replace(quote, 2 * quote) + quote
