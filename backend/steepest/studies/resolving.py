"""Fills in an optimizer spec's defaults, and turns it into the step loop's inputs."""

import math
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from steepest.core import loop
from steepest.core.compiler import Floats, Integers
from steepest.core.descent import NONE, Descent, loss_seconds, losses_at, vector_of
from steepest.core.job import Job
from steepest.core.optimizers import OPTIMIZERS
from steepest.core.problem import Problem
from steepest.core.rates import default_rate
from steepest.core.sampling import ALL_ROWS, REPLAY, SAMPLINGS
from steepest.core.schedules import SCHEDULES
from steepest.errors import SteepestError, located
from steepest.settings import Limits
from steepest.specs.optimizers import OptimizerSpec, ScheduleSpec
from steepest.studies.lab import Json

DEFAULT_STEPS = 200
_RULE_ONLY = ("beta1", "beta2", "rho", "eps")
_KEPT_AS_GIVEN = ("label", "stop_loss", "clip_norm")
_SCHEDULE_CODES = {name: code for code, name in enumerate(SCHEDULES)}


class Resolved(NamedTuple):
    spec: Json
    ignored: list[str]
    descent: Descent
    steps: int
    batch_size: int  # no more than the rows
    steps_per_epoch: int

    @property
    def stochastic(self) -> bool:
        return self.descent.sampling != ALL_ROWS

    def rows_seen(self, steps: Integers, rows: int) -> Integers:
        """On a surface, a step counts as one row."""
        if self.descent.sampling == REPLAY:
            return np.append(0, self.descent.replay[1])[steps]
        if self.spec.get("sampling") == "replace":
            return steps * self.batch_size
        passes, rest = np.divmod(steps, self.steps_per_epoch)
        return np.asarray(passes * max(rows, 1) + rest * self.batch_size)


def checked_point(problem: Problem, point: list[float], *loc: str | int) -> list[float]:
    if len(point) != len(problem.parameters):
        names = ", ".join(problem.parameters[:12]) + ", …" * (len(problem.parameters) > 12)
        raise SteepestError(
            f"This has {len(point)} numbers. Give {len(problem.parameters)}, one for each of:"
            f" {names}.",
            *loc,
        )
    return point


def start_loss(problem: Problem, start: list[float], job: Job) -> float:
    objective = problem.objective
    return problem.remember(
        tuple(start),
        job,
        loss_seconds(objective, False),
        lambda: float(losses_at(objective, np.array([start], float))[0]),
    )


def checked_start(problem: Problem, start: list[float] | None, job: Job) -> list[float]:
    point: list[float] = (
        problem.start.tolist() if start is None else checked_point(problem, start, "start")
    )
    if not math.isfinite(start_loss(problem, point, job)):
        shown = ", ".join(f"{value:.6g}" for value in point[:12])
        raise SteepestError(
            f"The loss at ({shown}) is not a finite number. Start somewhere else.", "start"
        )
    return point


def checked_rows(problem: Problem, rows: list[int], *loc: str | int) -> None:
    if not problem.rows:
        raise SteepestError("A surface has no rows. Leave this out.", loc[0])
    if max(rows) >= problem.rows:
        raise SteepestError(
            f"There is no row {max(rows)}. Rows count from 0 to {problem.rows - 1}.",
            *loc,
            rows.index(max(rows)),
        )


def resolve_all(
    problem: Problem,
    specs: list[OptimizerSpec],
    start: list[float] | None,
    limits: Limits,
    job: Job,
) -> list[Resolved]:
    limits.require("max_runs", len(specs), "optimizers", "Send fewer at a time.", "optimizers")
    return [
        resolve(problem, spec, start, limits, job, "optimizers", k) for k, spec in enumerate(specs)
    ]


def resolve(
    problem: Problem,
    given: OptimizerSpec,
    start: list[float] | None,
    limits: Limits,
    job: Job,
    *loc: str | int,
) -> Resolved:
    """`start` is the request's, and `loc` is where the spec stands in the request."""
    if given.start is None:
        start = checked_start(problem, start, job)
    with located(*loc):
        if given.start is not None:
            start = checked_start(problem, given.start, job)
        assert start
        return _resolve(problem, given, start, limits, job)


def _resolve(
    problem: Problem, given: OptimizerSpec, start: list[float], limits: Limits, job: Job
) -> Resolved:
    optimizer = OPTIMIZERS[given.type]
    sent = {name: value for name, value in given.__dict__.items() if value is not None}
    spec: Json = {"type": given.type, "lr": given.lr}
    for name, default in optimizer.settings.items():
        spec[name] = sent.get(name, default)
    for name in _RULE_ONLY:
        if name in sent and name not in spec:
            takers = ", ".join(key for key, entry in OPTIMIZERS.items() if name in entry.settings)
            raise SteepestError(
                f"{given.type} has no {name}. Remove it, or use one of: {takers}.", name
            )
    batch_size, sampling, replay = _resolve_rows(problem, given, spec)
    steps_per_epoch = -(-problem.rows // batch_size) or 1
    steps = _resolve_length(given, spec, steps_per_epoch, limits)
    spec["weight_decay"] = sent.get("weight_decay", optimizer.weight_decay)
    for name in _KEPT_AS_GIVEN:
        if name in sent:
            spec[name] = sent[name]
    spec["start"] = start
    numbers = spec | {"steps": steps, "batch_size": batch_size}
    schedule, unused = 0, list[str]()
    if given.schedule:
        spec["schedule"], unused = _resolve_schedule(given.schedule, steps)
        numbers |= {f"schedule.{name}": value for name, value in spec["schedule"].items()}
        schedule = _SCHEDULE_CODES[given.schedule.type]
    descent = Descent(optimizer, vector_of(numbers, start), schedule, sampling, replay)
    if given.lr is None:
        spec["lr"] = descent.vector[loop.LR] = default_rate(problem, descent, job)
    ignored = [name for name in sent if name not in spec] + unused
    return Resolved(spec, ignored, descent, steps, batch_size, steps_per_epoch)


def _resolve_rows(
    problem: Problem, given: OptimizerSpec, spec: Json
) -> tuple[int, int, tuple[Integers, Integers]]:
    optimizer, rows = OPTIMIZERS[given.type], problem.rows
    for position, batch in enumerate(given.batches or ()):
        checked_rows(problem, batch, "batches", position)
    if optimizer.batch == "all" or not rows:
        return max(rows, 1), ALL_ROWS, (NONE, NONE)
    batch_size = 1
    if optimizer.batch == "chosen":
        usual = len(given.batches[0]) if given.batches else optimizer.batch_size or rows
        batch_size = spec["batch_size"] = given.batch_size or usual
    batch_size = min(batch_size, rows)
    if given.batches:
        spec["batches"] = given.batches
        order = np.fromiter(chain.from_iterable(given.batches), np.int64)
        return (
            batch_size,
            REPLAY,
            (order, np.cumsum([len(batch) for batch in given.batches], dtype=np.int64)),
        )
    if batch_size == rows:
        return rows, ALL_ROWS, (NONE, NONE)
    spec["sampling"] = sampling = given.sampling or (
        "replace" if optimizer.batch == "one" else "shuffle"
    )
    if sampling != "sequential":
        spec["seed"] = given.seed or 0
    return batch_size, SAMPLINGS.index(sampling), (NONE, NONE)


def _resolve_length(given: OptimizerSpec, spec: Json, steps_per_epoch: int, limits: Limits) -> int:
    available = len(spec["batches"]) if "batches" in spec else None
    if given.epochs is None:
        field, steps = "steps", (available or DEFAULT_STEPS) if given.steps is None else given.steps
        spec["steps"] = steps
    elif given.steps is None:
        field, steps = "epochs", given.epochs * steps_per_epoch
        spec["epochs"] = given.epochs
    else:
        raise SteepestError("Give epochs or steps, and not both.", "steps")
    steps = min(steps, available or steps)
    limits.require("max_steps", steps, "steps", f"Lower {field}.", field)
    return steps


def _resolve_schedule(given: ScheduleSpec, steps: int) -> tuple[Json, list[str]]:
    usual = SCHEDULES[given.type]
    spec: dict[str, Any] = {"type": given.type, "warmup": given.warmup}
    if usual.factor is None:
        return spec, [
            f"schedule.{name}" for name in ("factor", "period") if getattr(given, name) is not None
        ]
    factor = usual.factor if given.factor is None else given.factor
    return (
        spec
        | {
            "factor": factor,
            "period": given.period or usual.period or max(1, steps - given.warmup),
        },
        [],
    )


def solution(problem: Problem, params: Floats, loss: float) -> Json:
    described: Json = {"params": params.tolist(), "loss": loss}
    if (original := problem.original(params)) is not None:
        described["original_params"] = original.tolist()
    return described
