"""Finds the minima of a formula: scouts spread over the landscape, then Newton's method."""

from functools import cache

import numpy as np

from steepest.core import loop
from steepest.core.compiler import Floats
from steepest.core.descent import Descent, descend, gradients_at, losses_at, vector_of
from steepest.core.job import Job
from steepest.core.losses import Objective
from steepest.core.optimizers import OPTIMIZERS
from steepest.core.problem import Minimum
from steepest.core.schedules import COSINE

SCOUTS, SCOUT_STEPS, NEWTON_STEPS = 32, 120, 40
_LENGTHS = np.array([0, 1, 3, 0.5, 0.2, 0.05, 0.01, 1e-3])
_SCATTER = np.random.RandomState(0).uniform(-1, 1, (SCOUTS, 100))


@cache
def _stencil(size: int) -> Floats:
    return np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])


def derivatives_at(objective: Objective, points: Floats) -> tuple[Floats, Floats]:
    """Gradients, and Hessians by central differences of the exact gradient."""
    count, size = points.shape
    here = points[:, None]
    nudges = 1e-6 * np.abs(here) + 1e-8
    probes = here + nudges * _stencil(size)
    gradients = gradients_at(objective, probes.reshape(-1, size)).reshape(count, -1, size)
    changes = gradients[:, 1 : 1 + size] - gradients[:, 1 + size :]
    return gradients[:, 0], changes.swapaxes(1, 2) / (2 * nudges)


def scout(objective: Objective, start: Floats) -> tuple[Floats, Floats]:
    """Where short runs from scattered points end, and their losses, lowest first."""
    size = len(start)
    starts = _SCATTER[:, :size] * np.repeat([3.0, 3.0, 6.0, 20.0], SCOUTS // 4)[:, None]
    starts[0] = start
    settings = {"steps": SCOUT_STEPS, "schedule.period": SCOUT_STEPS, "lr": 0.3, "eps": 1e-12}
    descent = Descent(
        OPTIMIZERS["adam"],
        vector_of(settings | {"beta1": 0.7, "beta2": 0.9}, start.tolist()),
        COSINE,
    )
    ends = descend(
        objective, descent, Job(), varied=np.arange(size) + loop.START, values=starts
    ).ends
    ends = ends[ends[:, 0] != loop.FAILED]
    ends = ends[np.argsort(ends[:, 2], kind="stable")]
    return ends[:, 3:], ends[:, 2]


def polish(objective: Objective, points: Floats, job: Job) -> list[Minimum]:
    """The distinct minima that Newton's method reaches from these points, lowest first."""
    count = len(points)
    if not count:
        return []
    for _ in range(NEWTON_STEPS):
        job.check()
        gradients, hessians = map(np.nan_to_num, derivatives_at(objective, points))
        curvatures, directions = np.linalg.eigh(np.clip(hessians, -1e150, 1e150))
        # Dividing by |curvature| goes downhill at a saddle too.
        stiffness = np.maximum(
            np.abs(curvatures), 1e-12 * np.abs(curvatures).max(axis=1, keepdims=True) + 1e-30
        )
        moves = np.einsum(
            "nij,nj->ni", directions, np.einsum("nij,ni->nj", directions, gradients) / stiffness
        )
        moves /= np.maximum(1, np.abs(moves / (1 + np.abs(points))).max(axis=1, keepdims=True))
        trials = points[:, None] - _LENGTHS[:, None] * moves[:, None]
        losses = _losses_around(objective, trials)
        best = np.arange(count), losses.argmin(axis=1)
        settled = np.abs(trials[best] - points) <= 1e-10 * (1 + np.abs(points))
        points = trials[best]
        if settled.all():
            break
    lowest = losses[best]
    sides = np.concatenate([directions, -directions], axis=2).swapaxes(1, 2)
    radius = 1e-3 * (1 + np.abs(points).max(axis=1))[:, None, None]
    rise, near_rise = (
        _losses_around(objective, points[:, None] + reach * sides) - lowest[:, None]
        for reach in (radius, 1e-3 * radius)
    )
    walled = (rise > -1e-13 * np.abs(lowest[:, None])).all(axis=1) & (rise.max(axis=1) > 0)
    # Beside a pole, most of the rise is still there a thousand times closer in.
    pole = ((near_rise > 1e-3 * (1 + np.abs(lowest[:, None]))) & (near_rise > rise / 2)).any(axis=1)
    found = np.flatnonzero(walled & ~pole & (np.abs(points).max(axis=1) < 1e8))
    return distinct([Minimum(points[k], float(lowest[k])) for k in found])


def _losses_around(objective: Objective, points: Floats) -> Floats:
    losses = losses_at(objective, points.reshape(-1, points.shape[2])).reshape(points.shape[:2])
    return np.where(np.isfinite(losses), losses, np.inf)


def distinct(minima: list[Minimum]) -> list[Minimum]:
    """Lowest first, and in a fixed order among equals. Of two at one place, the earlier stays."""
    kept: list[Minimum] = []
    for minimum in minima:
        places = np.array([other.params for other in kept]).reshape(-1, len(minimum.params))
        if not (np.abs(places - minimum.params) < 3e-3 * (1 + np.abs(places))).all(axis=1).any():
            kept.append(minimum)
    return sorted(
        kept, key=lambda m: (float(f"{round(m.loss, 10):.8g}"), *np.round(-m.params, 3).tolist())
    )
