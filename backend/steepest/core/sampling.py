"""Which rows each step uses.

The random numbers are SplitMix64's, written out here so that no NumPy release can change them.
"""

from typing import NamedTuple

import numpy as np

from steepest.core.compiler import Integers, inlined, kernel

SAMPLINGS = ("shuffle", "replace", "sequential")
SHUFFLE, REPLACE, SEQUENTIAL, REPLAY, ALL_ROWS = range(5)
LOOK_AHEAD = 8  # rows are drawn this far ahead of their use, so that they can be prefetched


class Sampler(NamedTuple):
    mode: int
    rows: int
    batch_size: int
    seed: int
    order: Integers  # one place per row; for REPLAY, all the batches end to end
    ends: Integers  # for REPLAY, where each batch ends in `order`


class Cursor(NamedTuple):
    """The current batch is order[low:high]; order[:drawn] is settled for this pass."""

    low: int = 0
    high: int = 0
    drawn: int = 0
    draws: int = 0


@inlined
def _random_below(bound: int, seed: int, draws: int) -> int:
    bits = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + np.uint64(draws + 1) * np.uint64(
        0x9E3779B97F4A7C15
    )
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@inlined
def rewind(sampler: Sampler) -> Cursor:
    if sampler.mode < REPLAY:
        for row in range(sampler.rows):
            sampler.order[row] = row
    return Cursor(0, 0, 0, 0)


@inlined
def next_batch(sampler: Sampler, cursor: Cursor, step: int) -> Cursor:
    mode, rows, batch_size, seed, order, ends = sampler
    _, low, drawn, draws = cursor
    if mode == REPLAY:
        return Cursor(low, ends[step], 0, 0)
    # A pass ends on a short batch, never an empty one. Independent draws are always full.
    end = rows - rows % batch_size if mode == REPLACE else rows
    if low == end:
        low = drawn = 0
    high = min(low + batch_size, end)
    while mode != SEQUENTIAL and drawn < min(high + LOOK_AHEAD, end):
        if mode == SHUFFLE:  # Fisher-Yates, one place at a time
            other = drawn + _random_below(rows - drawn, seed, draws)
            order[drawn], order[other] = order[other], order[drawn]
        else:
            order[drawn] = _random_below(rows, seed, draws)
        drawn += 1
        draws += 1
    return Cursor(low, high, drawn, draws)


@kernel
def copy_batches(sampler: Sampler, updates: Integers, rows: Integers, ends: Integers) -> None:
    """Write the rows of these updates (ascending, from 1) end to end, and where each one ends."""
    cursor = rewind(sampler)
    step = written = 0
    for k in range(len(updates)):
        while step < updates[k]:
            cursor = next_batch(sampler, cursor, step)
            step += 1
        for place in range(cursor.low, cursor.high):
            rows[written] = sampler.order[place]
            written += 1
        ends[k] = written
