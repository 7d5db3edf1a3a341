"""Probes of the ground around the end of a run, for what curvature alone cannot tell."""

import math

import numpy as np

from steepest.core.compiler import Floats
from steepest.core.descent import loss_seconds, losses_at
from steepest.core.landscape import Landscape
from steepest.core.problem import Minimum
from steepest.studies.diagnosis.case import Evidence

_FAR = np.array([0.1, 1, 3, 10, 100, 1e3, 1e4, 1e6])


def _losses(e: Evidence, points: Floats) -> Floats:
    e.case.job.spend(len(points) * loss_seconds(e.problem.objective, True))
    return losses_at(e.problem.objective, points)


def way_down(e: Evidence) -> Floats | None:
    """A lower point beside a stationary one, along its least curvature; None at a minimum."""
    assert e.shape
    curvatures, directions, _ = e.shape
    if curvatures[-1] > 0:
        return None
    ways = (
        directions[-1:]
        if curvatures[-1] < 0
        else np.vstack([directions[-2:], directions[-2:].sum(axis=0)])
    )
    points = e.params + 0.05 * max(e.size, 1) * np.vstack([ways, -ways])
    losses = np.nan_to_num(_losses(e, points), nan=np.inf)
    return points[losses.argmin()] if losses.min() < e.case.loss - 1e-9 * abs(e.case.loss) else None


def lowest_known(e: Evidence, problem: Landscape) -> Minimum | None:
    points, losses = problem.scouted(e.case.job)
    return Minimum(points[0], float(losses[0])) if len(losses) and not e.decay else None


def deeper_valley(e: Evidence, problem: Landscape) -> Minimum | None:
    """A known point beyond a ridge that is clearly lower than the floor of the run's own valley."""
    losses = e.tail()[:, 0]
    above_floor = 2 * float(np.ptp(losses)) if e.run.stochastic else 2 * e.gap()
    floor = e.case.loss - above_floor
    lowest = lowest_known(e, problem)
    if (
        not lowest
        or lowest.loss >= floor - 1e-3 * min(abs(e.first_loss - floor), abs(floor)) - 1e-9
    ):
        return None
    between = e.params + np.geomspace(1e-2, 1, 32)[:-1, None] * (lowest.params - e.params)
    return None if (_losses(e, between) <= e.case.loss).all() else lowest


def falls_for_ever(e: Evidence) -> bool:
    heading = e.params - e.tail()[0, 1:]
    length = math.hypot(*heading)
    if not length or e.problem.optimum:
        return False
    losses = np.append(
        e.case.loss, _losses(e, e.params + _FAR[:, None] * (max(e.size, 1) * (heading / length)))
    )
    return bool((losses[1:] <= losses[:-1]).all() and losses[-1] < losses[1] < losses[0])


def has_stopped(e: Evidence) -> bool:
    """The last quarter of the run went almost nowhere."""
    tail = e.tail()[:, 1:]
    return e.case.steps >= 8 and float(np.abs(tail - tail[-1]).max()) < 1e-4 * max(e.size, 1)


def has_levelled_off(e: Evidence) -> bool:
    """The loss jitters, and is falling by less than it jitters."""
    losses = e.case.path.loss
    quarter = len(losses) // 4
    earlier, later = losses[-2 * quarter : -quarter], losses[-quarter:]
    return quarter > 2 and e.jitters() and bool(earlier.mean() - later.mean() < later.std())


def zigzags(e: Evidence) -> bool:
    """The last two moves all but undo each other."""
    tail = e.tail()[-3:, 1:].tolist()
    return len(tail) == 3 and math.dist(tail[0], tail[2]) < 0.3 * math.dist(tail[1], tail[2])
