"""What text files and workbooks both come down to: a rectangle of cells."""

from dataclasses import dataclass

import polars as pl

from steepest.errors import LimitError
from steepest.settings import Limits
from steepest.tables.layout import Layout


@dataclass(frozen=True)
class Cells:
    # From the first row of data down, blank rows included. Columns are strings, or already numbers
    # where every cell was plainly one: integers, or floats with a proven decimal point.
    frame: pl.DataFrame
    layout: Layout
    first_line: int  # of the frame's first row, counted from 1 as an editor does
    separator: str | None = None


def most_lines(width: int, limits: Limits) -> int:
    """How many lines are worth splitting; blank ones and totals do not count as rows later."""
    return min(2 * limits.max_rows + 1000, limits.max_table_cells // width)


def too_many_rows(width: int, limits: Limits) -> LimitError:
    limit = min(limits.max_rows, limits.max_table_cells // width)
    return LimitError(
        f"The table has more than {limit:,} rows, the limit for {width:,} columns. "
        "Upload a sample of its rows.",
        "file",
    )
