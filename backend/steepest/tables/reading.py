"""From the bytes of a file to a table.

`delimited` or `workbook` splits the file into cells, with `layout` to find the header. `numerals`
reads the numbers, `margins` leaves out rows that are not data, `decimals` settles what 1,234 means,
and `columns` puts the table together. They load on first use, because Polars is large.
"""

from dataclasses import dataclass, replace
from functools import partial

from steepest.errors import SteepestError
from steepest.settings import Limits
from steepest.tables.table import Reading, Table

# A zip archive, as xlsx is, and the container of xls and of workbooks with a password.
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class ReadOptions:
    """Overrides; each one left as None is found from the file."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None


def read_table(
    content: bytes,
    options: ReadOptions = ReadOptions(),
    *,
    limits: Limits,
) -> Table:
    if not content or content.isspace():
        raise SteepestError("The file is empty. Upload one with a table in it.", "file")
    if options.decimal not in (None, ".", ","):
        raise SteepestError("Set decimal to '.' or ','.", "decimal")
    read = _read_workbook if content.startswith(WORKBOOK_SIGNATURES) else _read_text
    return read(content, options, limits)


def _read_text(content: bytes, options: ReadOptions, limits: Limits) -> Table:
    from steepest.tables.columns import build_table
    from steepest.tables.delimited import split_text, to_utf8

    text, encoding = to_utf8(content, options.encoding)
    cells = split_text(text, options.separator, options.header, limits)
    reading = partial(Reading, "text", separator=cells.separator, encoding=encoding)
    table = build_table(cells, options.decimal, limits, reading)
    if options.encoding or encoding.startswith("utf"):
        return table
    return _noted(table, f"The encoding looks like {encoding}. If names look wrong, set encoding.")


def _read_workbook(content: bytes, options: ReadOptions, limits: Limits) -> Table:
    from steepest.tables.columns import build_table
    from steepest.tables.layout import NoNumbersError
    from steepest.tables.workbook import Workbook

    book = Workbook(content, limits)

    def read_sheet(name: str) -> Table:
        cells = book.cells(name, options.header, limits)
        reading = partial(Reading, "workbook", sheet=name, sheets=book.names)
        return build_table(cells, options.decimal, limits, reading)

    if options.sheet is not None:
        return read_sheet(book.find(options.sheet))
    # Cover sheets come first, so take the first sheet with something to fit.
    table = None
    for name in book.visible:
        try:
            found = read_sheet(name)
        except NoNumbersError:
            continue
        if len(found.values) > 1:
            table = found
            break
        table = table or found
    if table is None:
        raise NoNumbersError
    if len(book.names) == 1:
        return table
    return _noted(
        table, f"Read sheet {table.reading.sheet!r} of {len(book.names)}. Set sheet for another."
    )


def _noted(table: Table, note: str) -> Table:
    return replace(table, notes=(note, *table.notes))
