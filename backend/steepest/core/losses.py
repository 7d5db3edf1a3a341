"""The loss and gradient of every kind of problem, for all lanes at once."""

from typing import NamedTuple

import numpy as np

from steepest.core import registers as reg
from steepest.core.compiler import Floats, Integers, inlined, prefetch
from steepest.core.evaluator import execute
from steepest.core.sampling import LOOK_AHEAD

LEAST_SQUARES, LOGISTIC, CURVE, SURFACE = range(4)
_CACHED = 50_000  # a table of fewer cells stays in the processor's cache


class Objective(NamedTuple):
    kind: int
    table: Floats  # one row per data row, with the target last
    summary: Floats  # rows with the same total loss: R of [X y] for least squares, else the table
    weight: float  # on the mean over rows: 1, or 0.5 for half_mse
    penalty: Floats  # l2, for each parameter
    instructions: Floats
    value_count: int
    register_count: int
    arithmetic: int  # operations for one row's gradient, by which work is estimated
    functions: int  # likewise, calls of exp, sin and their kind


@inlined
def _clear(registers: Floats, first: int, count: int, lanes: int) -> None:
    for row in range(first, first + count):
        for lane in range(lanes):
            registers[row, lane] = 0.0


@inlined
def _predict(table: Floats, row: int, size: int, registers: Floats, lanes: int) -> None:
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
            registers[reg.LOSS, lane] += error * error
        return
    side = 1 - 2 * target
    for lane in range(lanes):
        # With the margin of the wrong class, exp never overflows and small errors keep their digits.
        wrong = side * registers[reg.VALUE, lane]
        odds = np.exp(-abs(wrong))
        registers[reg.VALUE, lane] = side * (1.0 if wrong > 0 else odds) / (1 + odds)
        if want_loss:
            registers[reg.LOSS, lane] += (0.0 if wrong < 0 else wrong) + np.log1p(odds)


@inlined
def evaluate(
    objective: Objective,
    order: Integers,
    low: int,
    high: int,
    want_gradient: bool,
    registers: Floats,
    lanes: int,
    size: int,
) -> None:
    """With low == high, the full loss and perhaps its gradient; else that of rows order[low:high].

    A batch leaves the loss register meaningless.
    """
    kind, full = objective.kind, low == high
    instruction_count = len(objective.instructions) if want_gradient else objective.value_count
    if kind == SURFACE:
        execute(objective.instructions, instruction_count, registers, lanes)
        return
    theta = reg.FIRST_SLOT
    gradient, partial = theta + reg.GRADIENT * size, theta + reg.PARTIAL * size
    table = objective.summary if full else objective.table
    width = table.shape[1]
    _clear(registers, reg.LOSS, 1, lanes)
    _clear(registers, gradient, size if want_gradient else 0, lanes)
    for place in range(len(table) if full else high - low):
        row = place if full else order[low + place]
        if not full and table.size > _CACHED and low + place + LOOK_AHEAD < len(order):
            for column in range(0, width + 7, 8):
                prefetch(table, order[low + place + LOOK_AHEAD] * width + column)
        if kind == CURVE:
            for lane in range(lanes):
                registers[reg.X, lane] = table[row, 0]
            execute(objective.instructions, instruction_count, registers, lanes)
        else:
            _predict(table, row, size, registers, lanes)
        _compare(kind, table[row, width - 1], full, registers, lanes)
        if want_gradient and kind == CURVE:
            for p in range(size):
                for lane in range(lanes):
                    registers[gradient + p, lane] += (
                        registers[partial + p, lane] * registers[reg.VALUE, lane]
                    )
        elif want_gradient:
            for p in range(size):
                feature = table[row, p]
                for lane in range(lanes):
                    registers[gradient + p, lane] += feature * registers[reg.VALUE, lane]

    mean = objective.weight / (len(objective.table) if full else high - low)
    slope = mean if kind == LOGISTIC else 2 * mean
    for lane in range(lanes):
        registers[reg.LOSS, lane] *= mean
    for p in range(size):
        penalty = objective.penalty[p]
        if want_gradient:
            for lane in range(lanes):
                registers[gradient + p, lane] = (
                    slope * registers[gradient + p, lane] + penalty * registers[theta + p, lane]
                )
        if penalty:
            for lane in range(lanes):
                registers[reg.LOSS, lane] += penalty / 2 * registers[theta + p, lane] ** 2
