"""The one step loop. It advances many independent runs side by side, one in each lane."""

from typing import Any, NamedTuple

import numpy as np

from steepest.core import registers as reg
from steepest.core.compiler import Floats, Integers, called, inlined, invoke, kernel
from steepest.core.job import CANCEL, PROGRESS
from steepest.core.losses import Objective, evaluate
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
    watch: bool  # compute the full loss at every step, wanted or not
    max_lanes: int
    base: Floats  # the vector that all runs share...
    varied: Integers  # ...but for these positions,
    values: Floats  # which hold these values: one row per run
    kept: Integers  # the steps to record, ascending


class Record(NamedTuple):
    """Indexed by run. `history` holds as many of its columns as it has room for."""

    ends: Floats  # status, the step it ended or failed at, loss, then the parameters
    history: Floats  # [run, kept point]: loss, parameters, rate factor, gradient, state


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
        registers[reg.ONE, lane] = 1.0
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
    history: Floats, point: int, column: int, registers: Floats, row: int, count: int, lanes: int
) -> None:
    for k in range(min(count, history.shape[2] - column)):
        for lane in range(lanes):
            history[lane, point, column + k] = registers[row + k, lane]


@inlined
def _advance(
    objective: Objective,
    plan: Plan,
    sampler: Sampler,
    vector: Floats,
    needs: tuple[bool, bool, bool],
    registers: Floats,
    slots: Floats,
    record: Record,
    signal: Floats,
    lanes: int,
    size: int,
) -> None:
    decays, clips, stops = needs
    steps, (ends, history), kept = int(vector[STEPS]), record, plan.kept
    theta = reg.FIRST_SLOT
    full = sampler.mode == ALL_ROWS
    scheduled = plan.schedule != CONSTANT or vector[WARMUP] > 0
    detailed = history.shape[2] > 1 + size
    cursor = rewind(sampler)
    point, wild, done_before = 0, False, signal[PROGRESS]
    for step in range(steps + 1):
        keep = point < len(kept) and kept[point] == step
        last = step == steps
        # A full-batch gradient brings its loss with it. Otherwise the loss costs a pass of its own.
        look = full or keep or last or stops or wild or plan.watch
        for sampled in range(0 if look else 1, 1 if full or last else 2):
            if sampled:
                cursor = next_batch(sampler, cursor, step)
            low, high = (cursor.low, cursor.high) if sampled else (0, 0)
            evaluate(
                objective,
                sampler.order,
                low,
                high,
                sampled == 1 or (full and not last),
                registers,
                lanes,
                size,
            )
            if sampled:
                break
            if keep:
                _keep(history, point, 0, registers, reg.LOSS, 1, lanes)
                _keep(history, point, 1, registers, theta, size, lanes)
                if detailed:
                    _keep(
                        history,
                        point,
                        2 + 2 * size,
                        registers,
                        theta + reg.STATE * size,
                        reg.MAX_STATE * size,
                        lanes,
                    )
                point += 1
            alarms = 1 if wild or last else 0
            for lane in range(lanes):
                loss = registers[reg.LOSS, lane]
                alarms += 0 if (loss > registers[reg.FLOOR, lane]) & (loss < np.inf) else 1
            if alarms and _retire(plan, registers, ends, step, last) == 0:
                return
        factor = 1.0
        if scheduled:
            factor = rate_factor(
                plan.schedule, vector[FACTOR], vector[PERIOD], vector[WARMUP], step
            )
        if detailed and point < len(kept) and kept[point] == step + 1:
            for lane in range(lanes):
                history[lane, point, 1 + size] = factor
            _keep(history, point, 2 + size, registers, theta + reg.GRADIENT * size, size, lanes)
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
    batch_ends: Integers,
    scratch: Floats,
    record: Record,
    signal: Floats,
) -> None:
    """Run rows first to last of the plan. `signal` takes a request to stop, and counts runs done."""
    size, rows = len(objective.penalty), len(objective.table)
    vector = scratch[len(scratch) - len(plan.base) :]
    run = first
    while run < last and not signal[CANCEL]:
        lanes = _load_block(plan, run, last, vector)
        registers = scratch[: objective.register_count * lanes].reshape(
            objective.register_count, lanes
        )
        slots = registers[reg.FIRST_SLOT : reg.FIRST_SLOT + reg.SLOTS * size].reshape(
            reg.SLOTS, size * lanes
        )
        needs = _load_lanes(plan, run, vector, registers)
        batch_size = int(vector[BATCH_SIZE])
        mode = ALL_ROWS if batch_size >= rows and plan.sampling != REPLAY else plan.sampling
        sampler = Sampler(mode, rows, batch_size, int(vector[SEED]), order, batch_ends)
        part = Record(record.ends[run : run + lanes], record.history[run : run + lanes])
        # The same call thrice: each is compiled knowing its sizes, and drops the loops it can.
        if registers.shape[1] == 1 and size == 2:
            _advance(objective, plan, sampler, vector, needs, registers, slots, part, signal, 1, 2)
        elif registers.shape[1] == 1:
            _advance(
                objective, plan, sampler, vector, needs, registers, slots, part, signal, 1, size
            )
        else:
            _advance(
                objective, plan, sampler, vector, needs, registers, slots, part, signal, lanes, size
            )
        run += lanes
        signal[PROGRESS] = run - first
