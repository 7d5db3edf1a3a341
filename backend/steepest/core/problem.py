"""What every kind of problem offers, beyond the loss and gradient that the step loop computes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from steepest.core.compiler import Floats, Integers
from steepest.core.descent import NONE
from steepest.core.evaluator import NO_CODE
from steepest.core.job import Job
from steepest.core.losses import LEAST_SQUARES, Objective
from steepest.core.quadratic import reduce_rows

T = TypeVar("T")


@dataclass(frozen=True)
class Labels:
    """What is known of the data besides its numbers."""

    features: list[str] = field(default_factory=list)
    target: str | None = None
    named: bool = False  # whether the names are the user's own
    classes: list[str] | None = None
    dropped: Integers = field(default_factory=lambda: NONE)


class Minimum(NamedTuple):
    params: Floats
    loss: float


class Shape(NamedTuple):
    """The loss near a point, as a quadratic."""

    curvatures: list[float]  # descending
    directions: Floats  # one row for each
    offsets: list[float]  # along each, how far the point is from where the gradient vanishes


def shape_of(gradient: Floats, hessian: Floats) -> Shape | None:
    if not np.vdot(hessian, hessian) + np.vdot(gradient, gradient) < 1e300:
        return None
    values, vectors = np.linalg.eigh(hessian)
    found, directions = values.tolist()[::-1], vectors.T[::-1]
    # Differences cannot resolve a curvature this far below the largest.
    floor = 1e-9 * max(found[0], -found[-1])
    curvatures = [value if abs(value) > floor else 0.0 for value in found]
    slopes = zip(directions.dot(gradient).tolist(), curvatures, strict=True)
    return Shape(curvatures, directions, [slope / (c or floor or 1e-300) for slope, c in slopes])


def spread_rows(rows: int, count: int) -> Integers:
    """At most `count` rows: one from each equal stretch, at a place that follows no period."""
    if rows <= count:
        return np.arange(rows)
    cuts = np.arange(count + 1) * rows // count
    return cuts[:-1] + (np.diff(cuts) * np.random.RandomState(0).rand(count)).astype(np.int64)


def window_around(points: Floats, least: Floats | float) -> Floats:
    """Low and high for each parameter, holding the points with a margin."""
    low, high = points.min(axis=0), points.max(axis=0)
    half = np.maximum(0.8 * (high - low), least)
    return np.column_stack([(low + high) / 2 - half, (low + high) / 2 + half])


class Problem(ABC):
    optimum: Minimum | None = None

    def __init__(
        self, objective: Objective, parameters: list[str], start: Floats, labels: Labels
    ) -> None:
        self.objective = objective
        self.parameters = parameters
        self.start = start
        self.labels = labels
        self.rows = len(objective.table)
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, job: Job, seconds: float, compute: Callable[[], T]) -> T:
        """Work something out on first use only, and tell the job what that costs."""
        value = self._remembered.get(key)
        if value is None:
            job.spend(seconds)
            if len(self._remembered) > 500:
                self._remembered = {}
            value = self._remembered[key] = compute()
        return cast(T, value)

    def on_rows(self, rows: Integers) -> Objective:
        table = self.objective.table[rows]
        if self.objective.kind == LEAST_SQUARES:
            return self.objective._replace(table=table, summary=reduce_rows(table), code=NO_CODE)
        return self.objective._replace(table=table, summary=table)

    def sampled(self, count: int) -> Objective:
        """The objective, or an estimate of it, at the cost of no more than `count` rows."""
        if len(self.objective.summary) <= count:
            return self.objective
        return self.on_rows(spread_rows(self.rows, count))

    def original(self, params: Floats) -> Floats | None:
        """The same model in the data's own units, where those differ."""
        return None

    @abstractmethod
    def minima(self, job: Job) -> list[Minimum]:
        """Those that are known, lowest first."""

    @abstractmethod
    def bounds(self, job: Job) -> Floats:
        """A good window: a row of low and high for each parameter."""

    @abstractmethod
    def curvatures_at(self, params: Floats) -> Floats:
        """The Hessian's eigenvalues, descending."""

    @abstractmethod
    def shape_near(self, params: Floats, decay: float) -> Shape | None:
        """With decay/2·‖θ‖² added to the loss; None where there is no such picture."""

    @abstractmethod
    def reach(self, start: Floats, job: Job) -> float:
        """About how far a parameter must travel from this start."""
