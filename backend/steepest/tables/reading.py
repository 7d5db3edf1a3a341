"""From the bytes of a file to a table."""

from dataclasses import dataclass

import numpy as np

from steepest.tables.table import Column, Reading, Table


@dataclass(frozen=True)
class ReadOptions:
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None


def read_table(
    content: bytes, options: ReadOptions = ReadOptions(), *, max_rows: int, max_columns: int
) -> Table:
    header, *lines = content.decode().splitlines()
    block = np.loadtxt(lines, delimiter=",", ndmin=2)
    columns = tuple(Column(name, "number", 0) for name in header.split(","))
    reading = Reading("text", True, ".", ",", "utf-8")
    return Table(len(block), columns, dict(enumerate(block.T)), block[:10].tolist(), reading, (), "")
