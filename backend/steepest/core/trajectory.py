"""One run with its path: which points are kept, and where it ends."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from steepest.core import loop
from steepest.core.compiler import Floats, Integers
from steepest.core.descent import Descent, descend
from steepest.core.job import Job
from steepest.core.losses import Objective


class Path(NamedTuple):
    step: Integers
    history: Floats  # a row for each step: loss, parameters, and if asked for, the update's details
    status: int
    failed_at: Floats | None  # the point after the last, if that was not finite

    @property
    def loss(self) -> Floats:
        return self.history[:, 0]


@lru_cache(64)
def _every_step(steps: int) -> Integers:
    return np.arange(steps + 1)


def thinned(steps: int, max_points: int) -> Integers:
    """The steps to keep. Gaps are odd, so a zigzag still lands on alternate sides."""
    if steps < max_points:
        return _every_step(steps) if steps <= 20_000 else np.arange(steps + 1)
    position = np.arange(max_points)
    kept = position + 2 * (position * (steps - max_points + 1) // (2 * (max_points - 1)))
    kept[-1] = steps
    return kept


def detail_columns(objective: Objective, descent: Descent) -> int:
    return 2 + (2 + len(descent.optimizer.state)) * len(objective.penalty)


def trace(
    objective: Objective,
    descent: Descent,
    job: Job,
    max_points: int,
    *,
    details: bool = False,
    seconds: float = 0.0,
) -> Path:
    columns = detail_columns(objective, descent) if details else 1 + len(objective.penalty)
    steps = int(descent.vector[loop.STEPS])
    failed_at = None
    while True:
        kept = thinned(steps, max_points)
        ends, history = descend(
            objective, descent, job, kept=kept, columns=columns, seconds=seconds
        )
        status, last = int(ends[0, 0]), int(ends[0, 1])
        if status == loop.FAILED:
            # Between kept points the loss goes unseen. If a replay fails sooner, watch every step.
            if failed_at is not None:
                objective = objective._replace(watch=True)
            failed_at, last = ends[0, 3:], last - 1
        if last == steps or len(kept) == steps + 1:
            count = min(len(kept), last + 1)
            return Path(
                kept[:count],
                history[0, :count],
                status if failed_at is None else loop.FAILED,
                failed_at,
            )
        # It ended early, so replay it with the points spread over its true length.
        steps, seconds = last, 0.0
        descent = descent.replacing(loop.STEPS, steps)
