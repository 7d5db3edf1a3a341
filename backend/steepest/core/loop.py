"""The one step loop. It advances many independent runs side by side, one in each lane."""

from typing import Any, NamedTuple

import numpy as np

from steepest.core import registers as reg
from steepest.core.compiler import Floats, Integers, called, inlined, invoke, kernel
from steepest.core.job import CANCEL, PROGRESS
from steepest.core.losses import Objective, batch_gradient, full_loss
from steepest.core.sampling import ALL_ROWS, REPLAY, Sampler, next_batch, rewind
from steepest.core.schedules import CONSTANT, rate_factor

# A run is a vector of these numbers, followed by its start. Lanes that go together share the
# first six; the next seven are in the order of their slots.
FIELDS = (
    *("steps", "seed", "batch_size", "schedule.factor", "schedule.period", "schedule.warmup"),
    *("lr", "gamma", "beta1", "beta2", "rho", "eps", "weight_decay", "clip_norm", "stop_loss"),
)
STEPS, SEED, BATCH_SIZE, FACTOR, PERIOD, WARMUP, LR, GAMMA = range(8)
DECAY, CLIP, STOP_LOSS, START = range(12, 16)

RUNNING, BUDGET, REACHED, FAILED = range(4)


class Plan(NamedTuple):
    rule: Any
    decoupled_decay: bool
    schedule: int
    sampling: int
    batch_ends: Integers
    max_lanes: int
    base: Floats  # the vector that all runs share...
    varied: Integers  # ...but for these positions,
    values: Floats  # which hold these values: one row per run
    kept: Integers  # the steps to record, ascending


class Record(NamedTuple):
    """Indexed by run. `history` holds as many of its columns as it has room for."""

    ends: Floats  # status, the step it ended or failed at, loss, then the parameters
    history: Floats  # [run, kept point]: loss, parameters, rate factor, gradient, state


class _Block(NamedTuple):
    """The runs that are in the lanes now."""

    sampler: Sampler
    vector: Floats
    needs: tuple[bool, bool, bool]
    registers: Floats
    slots: Floats
    record: Record
    signal: Floats


@called
def _load_block(plan: Plan, first: int, last: int, vector: Floats) -> int:
    """Put the first run in `vector`, and count the runs that can share its steps and rows."""
    for field in range(len(vector)):
        vector[field] = plan.base[field]
    lanes = min(plan.max_lanes, last - first)
    for column in range(len(plan.varied)):
        vector[plan.varied[column]] = plan.values[first, column]
        if plan.varied[column] < LR:
            for lane in range(lanes):
                if plan.values[first + lane, column] != plan.values[first, column]:
                    lanes = lane
                    break
    return lanes


@called
def _load_lanes(
    plan: Plan, first: int, vector: Floats, registers: Floats
) -> tuple[bool, bool, bool]:
    """Fill the registers, and say whether any lane decays, clips or has a loss to stop at."""
    size = len(vector) - START
    decays = clips = stops = False
    for lane in range(registers.shape[1]):
        for column in range(len(plan.varied)):
            vector[plan.varied[column]] = plan.values[first + lane, column]
        registers[reg.ONE, lane], registers[reg.ODDS, lane] = 1.0, 0.0
        registers[reg.FLOOR, lane], registers[reg.CLIP, lane] = vector[STOP_LOSS], vector[CLIP]
        decays |= vector[DECAY] != 0
        clips |= vector[CLIP] < np.inf
        stops |= vector[STOP_LOSS] > -np.inf
        for p in range(size):
            row = reg.FIRST_SLOT + p
            registers[row, lane] = vector[START + p]
            for slot in range(reg.STATE, reg.SLOTS if vector[STEPS] else 0):
                setting = vector[LR + slot - reg.LR] if slot >= reg.LR else 1.0
                registers[row + slot * size, lane] = setting if slot >= reg.BETA1_POWER else 0.0
    return decays, clips, stops


@called
def _retire(plan: Plan, registers: Floats, ends: Floats, step: int, last_step: bool) -> int:
    """Write down the lanes that end at this point, and count those that go on."""
    size = ends.shape[1] - 3
    running = 0
    for lane in range(registers.shape[1]):
        if ends[lane, 0] != RUNNING:
            continue
        loss = registers[reg.LOSS, lane]
        finite = np.isfinite(loss)
        for p in range(size):
            finite &= np.isfinite(registers[reg.FIRST_SLOT + p, lane])
        reached = loss <= registers[reg.FLOOR, lane]
        if finite and not (reached or last_step):
            running += 1
            continue
        ends[lane, 0] = FAILED if not finite else REACHED if reached else BUDGET
        ends[lane, 1], ends[lane, 2] = step, loss
        # Park the lane at a harmless point, where it raises no more alarms.
        registers[reg.FLOOR, lane] = -np.inf
        for p in range(size):
            row = reg.FIRST_SLOT + p
            ends[lane, 3 + p] = registers[row, lane]
            for slot in range(reg.GRADIENT, reg.LR + 1):
                registers[row + slot * size, lane] = 0.0
            registers[row, lane] = plan.base[START + p]
    return running


@called
def _clip_and_decay(registers: Floats, size: int, decoupled: bool, factor: float) -> None:
    """As in PyTorch: clip_grad_norm_ first, and then the optimizer's weight decay."""
    theta, gradient = reg.FIRST_SLOT, reg.FIRST_SLOT + reg.GRADIENT * size
    for lane in range(registers.shape[1]):
        squares = 0.0
        for p in range(size):
            squares += registers[gradient + p, lane] ** 2
        limit = registers[reg.CLIP, lane]
        shrink = min(1.0, limit / (np.sqrt(squares) + 1e-6)) if limit < np.inf else 1.0
        decay = registers[theta + reg.DECAY * size, lane]
        for p in range(size):
            registers[gradient + p, lane] *= shrink
            if decoupled:
                registers[theta + p, lane] *= (
                    1 - factor * registers[theta + reg.LR * size, lane] * decay
                )
            else:
                registers[gradient + p, lane] += decay * registers[theta + p, lane]


@inlined
def _keep(
    history: Floats, point: int, column: int, registers: Floats, row: int, lanes: int
) -> None:
    if column < history.shape[2]:
        for lane in range(lanes):
            history[lane, point, column] = registers[row, lane]


@inlined
def _keep_point(history: Floats, point: int, registers: Floats, lanes: int, size: int) -> None:
    _keep(history, point, 0, registers, reg.LOSS, lanes)
    for p in range(size):
        _keep(history, point, 1 + p, registers, reg.FIRST_SLOT + p, lanes)
    state = reg.FIRST_SLOT + reg.STATE * size
    for k in range(history.shape[2] - 2 - 2 * size):
        _keep(history, point, 2 + 2 * size + k, registers, state + k, lanes)


@called
def _keep_update(history: Floats, point: int, registers: Floats, factor: float, size: int) -> None:
    for lane in range(len(history)):
        history[lane, point, 1 + size] = factor
        for p in range(size):
            gradient = registers[reg.FIRST_SLOT + reg.GRADIENT * size + p, lane]
            history[lane, point, 2 + size + p] = gradient


@inlined
def _any_lane_ends(registers: Floats, lanes: int) -> bool:
    ending = 0
    for lane in range(lanes):
        loss = registers[reg.LOSS, lane]
        ending += 0 if (loss > registers[reg.FLOOR, lane]) & (loss < np.inf) else 1
    return ending > 0


@inlined
def _advance(objective: Objective, plan: Plan, block: _Block, lanes: int, size: int) -> None:
    sampler, vector, (decays, clips, stops), registers, slots, (ends, history), signal = block
    steps, kept = int(vector[STEPS]), plan.kept
    full = sampler.mode == ALL_ROWS
    # A full-batch gradient brings its loss with it. Otherwise the loss costs a pass of its own.
    always_look = full or stops or objective.watch
    scheduled = plan.schedule != CONSTANT or vector[WARMUP] > 0
    detailed = history.shape[2] > 1 + size
    batch = rewind(sampler)
    point, wild, factor, done_before = 0, False, 1.0, signal[PROGRESS]
    for step in range(steps + 1):
        keep = point < len(kept) and kept[point] == step
        last = step == steps
        if always_look or keep or last or wild:
            full_loss(objective, full and not last, registers, lanes, size)
            if keep:
                _keep_point(history, point, registers, lanes, size)
                point += 1
            alarm = wild or last or _any_lane_ends(registers, lanes)
            if alarm and _retire(plan, registers, ends, step, last) == 0:
                return
        if not full:
            batch = next_batch(sampler, batch, step)
            batch_gradient(objective, sampler.order, batch, registers, lanes, size)
        if scheduled:
            factor = rate_factor(
                plan.schedule, vector[FACTOR], vector[PERIOD], vector[WARMUP], step
            )
        if detailed and point < len(kept) and kept[point] == step + 1:
            _keep_update(history, point, registers, factor, size)
        if decays or clips:
            _clip_and_decay(registers, size, plan.decoupled_decay, factor)
        wild = invoke(plan.rule, slots, step + 1, factor)
        if signal[CANCEL]:
            return
        if step % 64 == 0:
            signal[PROGRESS] = done_before + lanes * step / steps


@kernel
def step_loop(
    objective: Objective,
    plan: Plan,
    first: int,
    last: int,
    order: Integers,
    scratch: Floats,
    record: Record,
    signal: Floats,
) -> None:
    """Run rows first to last of the plan. `signal` asks it to stop, and counts the runs done."""
    size, rows = len(objective.penalty), len(objective.table)
    slots_end = reg.FIRST_SLOT + reg.SLOTS * size
    height = slots_end + len(objective.code.instructions)
    vector = scratch[len(scratch) - len(plan.base) :]
    run = first
    while run < last and not signal[CANCEL]:
        lanes = _load_block(plan, run, last, vector)
        registers = scratch[: height * lanes].reshape(height, lanes)
        slots = registers[reg.FIRST_SLOT : slots_end].reshape(reg.SLOTS, size * lanes)
        needs = _load_lanes(plan, run, vector, registers)
        batch_size = int(vector[BATCH_SIZE])
        mode = ALL_ROWS if batch_size >= rows and plan.sampling != REPLAY else plan.sampling
        sampler = Sampler(mode, rows, batch_size, int(vector[SEED]), order, plan.batch_ends)
        part = Record(record.ends[run : run + lanes], record.history[run : run + lanes])
        block = _Block(sampler, vector, needs, registers, slots, part, signal)
        # The same call thrice: each is compiled knowing its sizes, and drops the loops it can.
        if registers.shape[1] == 1 and size == 2:
            _advance(objective, plan, block, 1, 2)
        elif registers.shape[1] == 1:
            _advance(objective, plan, block, 1, size)
        else:
            _advance(objective, plan, block, lanes, size)
        run += lanes
        signal[PROGRESS] = run - first
