"""Learning-rate schedules: a factor on the rate at each step, counted from 0."""

import math
from typing import NamedTuple

from steepest.core.compiler import called


class Schedule(NamedTuple):
    description: str
    tex: str
    factor: float | None  # the default; None where the schedule has no use for it
    period: int | None  # the default; 0 stands for the length of the run after warm-up


SCHEDULES = {
    "constant": Schedule("Keeps the rate, after any warm-up.", "1", None, None),
    "step": Schedule(
        "Multiplies the rate by factor every period steps.", r"f^{\lfloor t/p \rfloor}", 0.5, 50
    ),
    "exponential": Schedule("Shrinks the rate smoothly, by factor per period.", "f^{t/p}", 0.99, 1),
    "inverse_time": Schedule("Shrinks the rate like 1/t.", r"\dfrac{1}{1 + f\,t/p}", 0.05, 1),
    "cosine": Schedule(
        "Eases the rate down to factor times itself over period steps, and holds it there.",
        r"f + (1 - f)\,\dfrac{1 + \cos(\pi \min(t/p, 1))}{2}",
        0.0,
        0,
    ),
}
CONSTANT, STEP, EXPONENTIAL, INVERSE_TIME, COSINE = range(len(SCHEDULES))


@called
def rate_factor(kind: int, factor: float, period: float, warmup: float, step: int) -> float:
    """Warm-up climbs in equal parts to the full rate; the decay's clock starts after it."""
    if step < warmup:
        return (step + 1) / warmup
    periods = (step - warmup) / period
    if kind == STEP:
        return math.pow(factor, math.floor(periods))
    if kind == EXPONENTIAL:
        return math.pow(factor, periods)
    if kind == INVERSE_TIME:
        return 1 / (1 + factor * periods)
    if kind == COSINE:
        return factor + (1 - factor) * (1 + math.cos(math.pi * min(periods, 1.0))) / 2
    return 1.0
