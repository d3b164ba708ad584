"""From a result to what people read: page, figures, workbook and sentences.

Everything here is generic. A job adds its own through an optional module named after it
(`covey.report.rfm`, `covey.report.curves`), which defines any of these functions. Each takes the
result and what the generic report would use, and returns what is to be used instead, so it can
add, reorder, replace and drop.

=============================  ==============================================================
`answer(result, generic)`      `list[Text]`: the opening sentences
`charts(result, generic)`      `dict[str, Callable[[], Chart]]`: by name; see `drawing.chart`
`sections(result, generic)`    `dict[str, Section]`: the page, in order; see `blocks`
`summary(result, generic)`     `dict`: summary.json; may hold arrays, dataclasses and texts
`profiles(result, generic)`    `pl.DataFrame`: a row per segment
`sheets(result, generic)`      `dict[str, pl.DataFrame]`: the workbook, by sheet name
`files(result, generic)`       `dict[str, bytes]`: small files, written without a report too
=============================  ==============================================================

A `Figure` block whose chart was dropped is left off the page, and so is an empty section.
"""
