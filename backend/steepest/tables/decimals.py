"""Decide whether 1,234 and 1.234 are thousands or decimals, and say so when it is not certain."""

from dataclasses import dataclass, replace

from steepest.errors import SteepestError
from steepest.tables.numerals import Numerals, ambiguous, decimal_marks

OTHER_MARK = {".": ",", ",": "."}
# Spreadsheets separate with semicolons where the comma is the decimal mark.
USUAL_MARK = {",": ".", ";": ","}


@dataclass(frozen=True)
class Settled:
    columns: dict[str, Numerals]
    decimal: str
    notes: list[str]


def settle(columns: dict[str, Numerals], override: str | None, separator: str | None) -> Settled:
    """Trust a column's own numbers, then the override, then other columns, then the separator."""
    proven = {name: decimal_marks(column) for name, column in columns.items()}
    everywhere = set().union(*proven.values())
    elsewhere = min(everywhere) if len(everywhere) == 1 else None
    settled, notes, guessed = {}, [], None
    for name, column in columns.items():
        own = proven[name]
        if len(own) == 2:
            notes.append(f"Column {name!r} mixes decimal points and decimal commas; both are read.")
        elif own and override and override not in own:
            notes.append(
                f"Column {name!r} has numbers that only make sense with {min(own)!r} as the "
                "decimal mark, so it is read that way."
            )
        doubts = {m: ambiguous(column, m) for m in ".," if own != {m}}
        doubts = {mark: cells for mark, cells in doubts.items() if cells.any()}
        decimal = min(own) if len(own) == 1 else override
        if doubts and decimal is None:
            mark = max(doubts)
            example = column.cells.filter(doubts[mark])[0].strip()
            if not own and len(doubts) == 1:
                decimal = _likely_mark(mark, elsewhere, separator)
            if decimal is None:
                raise SteepestError(
                    f"In column {name!r}, the {mark!r} in {example} could be a decimal mark or "
                    "could separate thousands. Set decimal to '.' or ','.",
                    "decimal",
                )
            if not decimal == mark == elsewhere:
                notes.append(_both_readings(name, example, mark, decimal))
            guessed = guessed or decimal
        if decimal and (thousands := doubts.get(OTHER_MARK[decimal])) is not None:
            values = (column.values * 1000).round().zip_with(thousands, column.values)
            column = replace(column, values=values)
        settled[name] = column
    return Settled(settled, override or elsewhere or guessed or ".", notes)


def _likely_mark(mark: str, elsewhere: str | None, separator: str | None) -> str | None:
    if mark == "." and (separator == "," or elsewhere is None):
        return "."
    return elsewhere or USUAL_MARK.get(separator or "")


def _both_readings(name: str, example: str, mark: str, decimal: str) -> str:
    readings = [example.replace(mark, "."), example.replace(mark, "")]
    taken, other = readings if mark == decimal else readings[::-1]
    role = "separates thousands" if mark == decimal else "is the decimal mark"
    return (
        f"In column {name!r}, {example} is read as {taken}. If the {mark!r} {role} and it means "
        f"{other}, set decimal to {OTHER_MARK[decimal]!r}."
    )
