"""The loss and gradient of every kind of problem, for all lanes at once."""

from typing import NamedTuple

import numpy as np

from steepest.core import registers as reg
from steepest.core.compiler import Floats, Integers, in_any_order, inlined, prefetch
from steepest.core.evaluator import Code, execute
from steepest.core.sampling import LOOK_AHEAD, Cursor

LEAST_SQUARES, LOGISTIC, CURVE, SURFACE = range(4)
LOSS, GRADIENT = 1, 2  # flags for what is wanted of a row
_CACHED = 50_000  # a table of fewer cells stays in the processor's cache


class Objective(NamedTuple):
    kind: int
    table: Floats  # one row per data row, with the target last
    summary: Floats  # rows with the same total loss: R of [X y] for least squares, else the table
    weight: float  # on the mean over rows: 1, or 0.5 for half_mse
    penalty: Floats  # l2, for each parameter
    code: Code  # a curve's prediction; for other kinds, if there is any, the whole loss
    arithmetic: int  # operations for one row's gradient, by which work is estimated
    functions: int  # likewise, calls of exp, sin and their kind
    watch: bool = False  # the loss may fail unseen by a batch, so compute it at every step


@inlined
def _clear(registers: Floats, first: int, count: int, lanes: int) -> None:
    for row in range(first, first + count):
        for lane in range(lanes):
            registers[row, lane] = 0.0


@in_any_order
def _dot(table: Floats, row: int, registers: Floats, size: int) -> float:
    total = 0.0
    for p in range(size):
        total += table[row, p] * registers[reg.FIRST_SLOT + p, 0]
    return total


@inlined
def _predict(table: Floats, row: int, size: int, registers: Floats, lanes: int) -> None:
    if lanes == 1 and size > 8:
        registers[reg.VALUE, 0] = _dot(table, row, registers, size)
        return
    _clear(registers, reg.VALUE, 1, lanes)
    for p in range(size):
        feature = table[row, p]
        for lane in range(lanes):
            registers[reg.VALUE, lane] += feature * registers[reg.FIRST_SLOT + p, lane]


@inlined
def _compare(kind: int, target: float, want_loss: bool, registers: Floats, lanes: int) -> None:
    """Add one row's loss, and turn its prediction into its error."""
    if kind != LOGISTIC:
        for lane in range(lanes):
            error = registers[reg.VALUE, lane] - target
            registers[reg.VALUE, lane] = error
            if want_loss:
                registers[reg.LOSS, lane] += error * error
        return
    side = 1 - 2 * target
    for lane in range(lanes):
        # By the wrong class's margin, exp never overflows and small errors keep their digits.
        wrong = side * registers[reg.VALUE, lane]
        odds = np.exp(-abs(wrong))
        registers[reg.VALUE, lane] = side * (1.0 if wrong > 0 else odds) / (1 + odds)
        if want_loss:
            # The loss is max(wrong, 0) + log1p(odds). Logs are slow, so many rows share one.
            registers[reg.LOSS, lane] += 0.0 if wrong < 0 else wrong
            registers[reg.ODDS, lane] += odds + odds * registers[reg.ODDS, lane]


@inlined
def _add_row(
    objective: Objective,
    table: Floats,
    row: int,
    wanted: int,
    registers: Floats,
    lanes: int,
    size: int,
) -> None:
    gradient, partial = reg.FIRST_SLOT + reg.GRADIENT * size, reg.FIRST_SLOT + reg.PARTIAL * size
    curve = objective.kind == CURVE
    if curve:
        for lane in range(lanes):
            registers[reg.X, lane] = table[row, 0]
        execute(objective.code, wanted & GRADIENT != 0, registers, lanes)
    else:
        _predict(table, row, size, registers, lanes)
    _compare(objective.kind, table[row, table.shape[1] - 1], wanted & LOSS != 0, registers, lanes)
    if wanted & GRADIENT and curve:
        for p in range(size):
            for lane in range(lanes):
                error = registers[reg.VALUE, lane]
                registers[gradient + p, lane] += registers[partial + p, lane] * error
    elif wanted & GRADIENT:
        for p in range(size):
            feature = table[row, p]
            for lane in range(lanes):
                registers[gradient + p, lane] += feature * registers[reg.VALUE, lane]


@inlined
def _finish_gradient(
    objective: Objective, rows: int, registers: Floats, lanes: int, size: int
) -> None:
    mean = objective.weight * (1 if objective.kind == LOGISTIC else 2) / rows
    gradient = reg.FIRST_SLOT + reg.GRADIENT * size
    for p in range(size):
        penalty = objective.penalty[p]
        for lane in range(lanes):
            pull = penalty * registers[reg.FIRST_SLOT + p, lane]
            registers[gradient + p, lane] = mean * registers[gradient + p, lane] + pull


@inlined
def full_loss(
    objective: Objective, with_gradient: bool, registers: Floats, lanes: int, size: int
) -> None:
    if objective.kind != CURVE and len(objective.code.instructions):
        execute(objective.code, with_gradient, registers, lanes)
        return
    _clear(registers, reg.LOSS, 1, lanes)
    _clear(registers, reg.FIRST_SLOT + reg.GRADIENT * size, size * with_gradient, lanes)
    wanted = LOSS | GRADIENT * with_gradient
    rows = len(objective.summary)
    for row in range(rows):
        _add_row(objective, objective.summary, row, wanted, registers, lanes, size)
        if objective.kind == LOGISTIC and (row % 512 == 511 or row == rows - 1):
            for lane in range(lanes):
                registers[reg.LOSS, lane] += np.log1p(registers[reg.ODDS, lane])
                registers[reg.ODDS, lane] = 0.0
    if with_gradient:
        _finish_gradient(objective, len(objective.table), registers, lanes, size)
    mean = objective.weight / len(objective.table)
    for lane in range(lanes):
        registers[reg.LOSS, lane] *= mean
    for p in range(size):
        penalty = objective.penalty[p]
        for lane in range(lanes if penalty else 0):
            registers[reg.LOSS, lane] += penalty / 2 * registers[reg.FIRST_SLOT + p, lane] ** 2


@inlined
def batch_gradient(
    objective: Objective, order: Integers, batch: Cursor, registers: Floats, lanes: int, size: int
) -> None:
    table = objective.table
    _clear(registers, reg.FIRST_SLOT + reg.GRADIENT * size, size, lanes)
    for place in range(batch.low, batch.high):
        if table.size > _CACHED and place + LOOK_AHEAD < len(order):
            for column in range(0, table.shape[1] + 7, 8):
                prefetch(table, order[place + LOOK_AHEAD] * table.shape[1] + column)
        _add_row(objective, table, order[place], GRADIENT, registers, lanes, size)
    _finish_gradient(objective, batch.high - batch.low, registers, lanes, size)
