"""Rows among the data that are not data: blank lines, remarks, repeated headers and totals."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from steepest.tables.cells import Cells
from steepest.tables.layout import COMMENT, RULE, quote
from steepest.tables.numerals import Numerals, is_gap, is_word

_TOTAL = (
    r"(?i)^\W*(?:(?:grand |sub-?)?totals?(?: \w+)?|sum|average|avg|mean|summe|gesamt\w*|mittelwert"
    r"|totale|totaal|totaux|somme|moyenne|suma|soma|razem|итого|всего|合计|总计|合計|總計|합계)\W*$"
)
# Fewer rows than this can add up to the next one by chance: 1, 2, 3, 6.
_ROWS_TO_TRUST_A_SUM = 8
_MOST_TOTALS = 5

Mask = NDArray[np.bool_]


def data_rows(cells: Cells, columns: list[Numerals]) -> tuple[Mask, list[str]]:
    """Which rows to keep, and a note on each kind left out."""
    # Judged loosely, since the rows in question count against their columns.
    numeric = [i for i, c in enumerate(columns) if _mostly_numbers(c)]
    has_number = np.zeros(cells.frame.height, dtype=bool)
    for i in numeric:
        values = columns[i].values
        has_number |= values.is_not_null().to_numpy() if values.has_nulls() else True
    keep = np.ones_like(has_number)
    notes: list[str] = []
    if not has_number.any():
        return keep, notes

    def describe(row: int) -> str:
        return f"line {cells.first_line + row:,} ({quote(_text(cells, [row]).row(0))})"

    others = np.flatnonzero(~has_number)
    last = len(keep) - 1 - int(has_number[::-1].argmax())
    blank, remark = _not_data(cells, others, numeric, last)
    keep[others[blank | remark]] = False
    remarks = [*others[remark], *_comments(columns[0], has_number)]
    keep[remarks] = False
    if remarks:
        more = f" and {len(remarks) - 1:,} more" if len(remarks) > 1 else ""
        notes.append(f"Skipped {describe(int(min(remarks)))}{more}, which is not data.")

    labelled = _labelled_totals(columns) & keep & has_number
    numbered = np.flatnonzero(keep & has_number)
    for _ in range(min(_MOST_TOTALS, len(numbered) - 2)):
        row, above = int(numbered[-1]), numbered[:-1]
        # A label that also occurs further up, such as Total beside Men and Women, is a category.
        named = labelled[row] and not labelled[above[:-_MOST_TOTALS]].any()
        if not named and not _adds_up(cells, [columns[i] for i in numeric], row, above):
            break
        notes.append(f"Skipped the totals on {describe(row)}.")
        keep[row:] = False
        numbered = above
    if (kept := np.flatnonzero(labelled & keep)).size:
        notes.append(f"Kept {describe(int(kept[0]))} as data. Delete such rows if they are totals.")
    return keep, notes


def _text(cells: Cells, rows: list[int] | NDArray[np.intp]) -> pl.DataFrame:
    return cells.frame[rows].select(pl.all().cast(pl.String).fill_null("").str.strip_chars())


def _mostly_numbers(column: Numerals) -> bool:
    count = column.values.count()
    if count == 0 or 2 * count >= len(column.cells):
        return count > 0
    return 2 * count >= (~is_gap(column.cells)).sum()


def _not_data(
    cells: Cells, rows: NDArray[np.intp], numeric: list[int], last: int
) -> tuple[Mask, Mask]:
    """Of these rows without a number, the blank ones and the remarks. The rest are all gaps."""
    text = _text(cells, rows)
    empty = text.select((pl.all() == "") | pl.all().str.contains(RULE)).to_numpy()
    words = np.column_stack([~is_gap(column).to_numpy() for column in text])
    blank = np.asarray(empty.all(axis=1))
    alone = words[:, 0] & empty[:, 1:].all(axis=1) & (text.width > 1)
    after_blank = np.logical_or.accumulate(blank & (rows > last))
    remark = text[:, 0].str.starts_with("#").to_numpy() & words[:, 0]
    remark |= alone & (0 in numeric)
    marked_as_gaps = (~words & ~empty)[:, numeric].any(axis=1)
    remark |= (rows > last) & (after_blank & ~marked_as_gaps | words[:, numeric].all(axis=1))
    remark |= (rows > last) & alone & text[:, 0].str.contains(":").to_numpy()
    if cells.layout.names:
        remark |= (text.to_numpy() == np.array(cells.layout.names, dtype=object)).all(axis=1)
    return blank, remark & ~blank


def _comments(first: Numerals, has_number: Mask) -> NDArray[np.intp]:
    """Lines commented out with "# " that still hold numbers."""
    if not first.values.has_nulls():
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero(first.matches(COMMENT).to_numpy() & has_number)


def _labelled_totals(columns: list[Numerals]) -> Mask:
    labelled = np.zeros(len(columns[0].cells), dtype=bool)
    for column in columns:
        if column.values.has_nulls():
            labelled |= column.matches(_TOTAL).to_numpy()
    return labelled


def _adds_up(cells: Cells, numeric: list[Numerals], row: int, above: NDArray[np.intp]) -> bool:
    """Whether each number in the row is the sum of its column, beyond coincidence."""
    filled = [column.values for column in numeric if column.values[row] is not None]
    sums = (math.isclose(v[:row].sum(), v[row], rel_tol=1e-6) and v[row] != 0 for v in filled)
    if not all(sums):
        return False
    labels, earlier = _text(cells, [row, int(above[-1])]).rows()
    unlike = any(
        (b and not a) or (is_word(a) and not is_word(b))
        for a, b in zip(labels, earlier, strict=True)
    )
    return (unlike and len(above) > 2) or (len(filled) > 1 and len(above) >= _ROWS_TO_TRUST_A_SUM)
