"""Sizes past which input is refused at once, all far above real use."""

MAX_COLUMNS = 20_000
MAX_CELL_CHARACTERS = 131_072  # The limit of Python's csv module.
MAX_LINE_BYTES = 8 * 2**20
MAX_WORKBOOK_BYTES = 2**30
"""Of a workbook once it is unpacked."""
MAX_SHEET_CELLS = 50_000_000
"""In the rectangle from A1 to a sheet's last row and column, all of which is held in memory."""
