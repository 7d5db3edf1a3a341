"""One small table, and ways to spell and read it."""

import io

import numpy as np
import openpyxl

from steepest.settings import Limits
from steepest.tables.reading import ReadOptions, read_table

NAMES = ["area", "change", "price"]
ROWS = [
    [52.5, -1.25, 1250.5],
    [71.0, 0.5, 2310.0],
    [38.25, 2.0, 980.75],
    [120.5, -0.75, 1004500.25],
    [64.0, 3.5, 1875.0],
    [90.75, 1.5, 3020.5],
]


def spell(separator=",", number=str, names=NAMES, end="\n"):
    rows = [[number(value) for value in row] for row in ROWS]
    return "".join(separator.join(row) + end for row in ([names] if names else []) + rows)


def read(content, limits=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(content, ReadOptions(**options), limits=Limits(**limits or {}))


def names(table):
    return [column.name for column in table.columns]


def numbers(table):
    """The numeric columns as rows, with None for a gap."""
    columns = [table.values[i] for i, c in enumerate(table.columns) if c.type == "number"]
    return [[None if np.isnan(v) else v for v in row] for row in np.column_stack(columns).tolist()]


def noted(table, *words):
    return any(all(word in note for word in words) for note in table.notes)


def xlsx(**sheets):
    """A workbook written by openpyxl; a sheet is a list of rows, or cells by address."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        if name == "hidden":
            sheet.sheet_state = "hidden"
        if isinstance(rows, dict):
            for address, value in rows.items():
                sheet[address] = value
        else:
            for row in rows:
                sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
