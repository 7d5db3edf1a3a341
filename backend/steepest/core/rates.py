"""The learning rate that a run gets when it names none. It never depends on the seed or length."""

import math

import numpy as np

from steepest.core import loop
from steepest.core.compiler import Floats
from steepest.core.descent import Descent, descend, gradients_at, loss_seconds, run_seconds
from steepest.core.job import Job
from steepest.core.landscape import Landscape
from steepest.core.problem import Problem, spread_rows
from steepest.core.regression import Regression
from steepest.core.sampling import ALL_ROWS, SHUFFLE

_PILOT_STEPS, _PILOT_ROWS = 200, 256
_RUNGS = 0.5 ** np.concatenate([np.arange(12), np.arange(12, 52, 3)])


def rounded(rate: float) -> float:
    """To two digits, as a person would type it."""
    return float(f"{min(max(rate, 1e-300), 1e300):.2g}")


def default_rate(problem: Problem, descent: Descent, job: Job) -> float:
    if isinstance(problem, Regression) and descent.optimizer.recurrence:
        return _rate_from_curvature(problem, descent, job)
    pilot = _pilot_of(descent)
    key = (id(descent.optimizer), pilot.vector.tobytes())
    return problem.remember(key, job, 0, lambda: _rate_from_pilot(problem, pilot, job))


def _pilot_of(descent: Descent) -> Descent:
    vector = descent.vector.copy()
    vector[[loop.STEPS, loop.SEED, loop.LR, loop.STOP_LOSS]] = _PILOT_STEPS, 0, 0, -math.inf
    vector[[loop.FACTOR, loop.PERIOD, loop.WARMUP]] = 0, 1, 0
    return Descent(
        descent.optimizer, vector, sampling=ALL_ROWS if descent.sampling == ALL_ROWS else SHUFFLE
    )


def _momentum_share(gamma: float) -> float:
    # Velocity multiplies steps by 1 / (1 - gamma); let it triple them and no more.
    return min(1.0, 3 * (1 - gamma))


def _rate_from_curvature(problem: Regression, descent: Descent, job: Job) -> float:
    vector = descent.vector.tolist()
    rows, gamma, batch_size = problem.rows, vector[loop.GAMMA], int(vector[loop.BATCH_SIZE])
    stiffness = (float(problem.quadratic.curvatures[0]) + vector[loop.DECAY]) / _momentum_share(
        gamma
    )
    if batch_size < rows:
        # A small batch can be as curved as its steepest row. The short last batch counts too.
        whole, rest = divmod(rows, batch_size)
        noise = (whole / batch_size + (1 / rest if rest else 0)) / (whole + bool(rest)) - 1 / rows
        stiffness += 2 * problem.row_curvature(job) * noise / (1 - gamma)
    return rounded(1 / stiffness) if stiffness else 1.0


def _ceiling(problem: Problem, pilot: Descent, start: Floats, job: Job) -> float:
    reach, share = problem.reach(start, job), _momentum_share(pilot.vector[loop.GAMMA])
    if not pilot.optimizer.recurrence:
        return pilot.optimizer.pace * reach * share
    assert isinstance(problem, Landscape)
    if problem.surface:
        return problem.surface.lr * share
    job.spend((4 * len(start) + 4) * loss_seconds(problem.objective, False))
    curvature = np.nan_to_num(np.abs(problem.curvatures_at(start)).max())
    slope = np.nan_to_num(np.abs(gradients_at(problem.objective, start[None])).max())
    return float(share / (max(2 * curvature, 4 * slope / reach) or 10))


def _rate_from_pilot(problem: Problem, pilot: Descent, job: Job) -> float:
    """The largest of a ladder of rates that does about as well as the best in a short run."""
    rates = np.array(
        [
            rounded(rate)
            for rate in _ceiling(problem, pilot, pilot.vector[loop.START :], job) * _RUNGS
        ]
    )
    objective = problem.sampled(_PILOT_ROWS)
    if pilot.sampling != ALL_ROWS and problem.rows > _PILOT_ROWS:
        objective = problem.on_rows(spread_rows(problem.rows, _PILOT_ROWS))
    job.spend(len(rates) * run_seconds(objective, pilot, True))
    kept = np.array([0, *range(_PILOT_STEPS - 49, _PILOT_STEPS + 1, 7)])
    ends, history = descend(
        objective,
        pilot,
        job,
        varied=np.array([loop.LR]),
        values=rates[:, None].copy(),
        kept=kept,
        columns=1,
    )
    scores = np.where(ends[:, 0] == loop.FAILED, np.inf, history[:, 1:, 0].mean(axis=1))
    best = scores.min()
    if not np.isfinite(best):
        return float(rates[3])
    return float(rates[np.argmax(scores <= best + 1e-6 * abs(history[0, 0, 0] - best))])
