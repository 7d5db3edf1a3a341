"""Split text line by line: aligned columns, and delimited files that a strict parser refuses."""

import re
from itertools import zip_longest

import polars as pl

from steepest.errors import SteepestError
from steepest.tables.layout import COMMENT, SAMPLE_ROWS
from steepest.tables.separators import Split


def split_lines(lines: pl.Series, split: Split, width: int, first_line: int) -> pl.DataFrame:
    """Refuses a row of data whose cells cannot be placed. Remarks may have any length."""
    if split.pattern:
        rows = lines.str.extract_all(split.pattern)
        misfits = _holding_data(lines, rows, rows.list.len() != width)
        if len(misfits) and (frame := _split_at_gutters(lines, rows, width)) is not None:
            return frame
        advice = "Write NA in empty cells, and put quotes around text with spaces."
    else:
        rows = _split_at_separator(lines, split.separator, first_line)
        misfits = _holding_data(lines, rows, rows.list.slice(width).list.join("") != "")
        advice = f"Put quotes around cells that contain {split.separator!r}, or set the separator."
    if len(misfits):
        i = misfits[0]
        raise SteepestError(
            f"Line {first_line + i:,} has {len(rows[i])} cells where the table has {width}: "
            f"{lines[i].strip()[:60]!r}. {advice}",
            "file",
        )
    cells = (pl.first().list.get(i, null_on_oob=True).alias(str(i)) for i in range(width))
    return rows.to_frame().select(
        cell.str.strip_prefix('"').str.strip_suffix('"') for cell in cells
    )


def _holding_data(lines: pl.Series, rows: pl.Series, among: pl.Series) -> pl.Series:
    """Positions of the lines that are not comments and have a cell that starts like a number."""
    positions = among.arg_true()
    numeric = rows[positions].list.eval(pl.element().str.contains(r'^"?[-+.]?\d')).list.any()
    return positions.filter(numeric & ~lines[positions].str.contains(COMMENT))


def _split_at_separator(lines: pl.Series, separator: str, first_line: int) -> pl.Series:
    end = f"\\x{ord(separator):02x}"
    rows = (lines + separator).str.extract_all(rf' *"(?:[^"]|"")*" *{end}|[^{end}]*{end}')
    rows = rows.list.eval(pl.element().str.head(-1).str.strip_chars())
    unclosed = rows.list.eval(pl.element().str.contains('^"[^"]*$')).list.any()
    if unclosed.any():
        raise SteepestError(
            f"Line {first_line + unclosed.arg_true()[0]:,} opens a quote and does not close it. "
            "Close it or take it out.",
            "file",
        )
    return rows


def _split_at_gutters(lines: pl.Series, rows: pl.Series, width: int) -> pl.DataFrame | None:
    """Place cells by position, if the same blank strips run down between all the columns."""
    data = lines[_holding_data(lines, rows, rows.list.len() > 0)]
    strips = zip_longest(*data.head(SAMPLE_ROWS).str.head(10_000), fillvalue=" ")
    ink = "".join(" " if set(strip) == {" "} else "x" for strip in strips)
    cuts = [column.end() for column in re.finditer("x+", ink)][:-1]
    if len(cuts) != width - 1 or not all(data.str.slice(c, 1).is_in(["", " "]).all() for c in cuts):
        return None
    spans = zip([0, *cuts], [*cuts, None], strict=True)
    return pl.DataFrame(
        {
            str(i): lines.str.slice(start, end and end - start).str.strip_chars()
            for i, (start, end) in enumerate(spans)
        }
    )
