"""A changed request that does better than the run it mends."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson

from steepest.core import loop
from steepest.core.compiler import Floats
from steepest.core.descent import descend, run_seconds
from steepest.core.optimizers import OPTIMIZERS
from steepest.core.problem import Problem
from steepest.core.rates import default_rate, rounded
from steepest.core.regression import Regression
from steepest.errors import SteepestError
from steepest.specs.optimizers import OptimizerSpec
from steepest.specs.runs import Verdict
from steepest.studies.diagnosis import wording
from steepest.studies.diagnosis.case import CLOSE, Evidence
from steepest.studies.diagnosis.columns import blame_scale
from steepest.studies.lab import Json
from steepest.studies.resolving import resolve

TRIAL_SECONDS = 0.02  # a candidate that would take longer to try is offered on its merits
L2 = 0.01
_COSINE = {"type": "cosine"}
_PATIENCE = 20_000  # steps


class Candidate(NamedTuple):
    changes: Json  # to the optimizer spec; None takes a field out
    certain: bool = False  # theory vouches for it, so it needs no trial


def remedy(
    e: Evidence, verdict: Verdict, elsewhere: Floats | None
) -> tuple[Json | None, str | None]:
    """The fix, and a few words on what it changes."""
    if verdict == "converged" or (verdict == "unbounded" and not e.regression):
        return None, None
    problem, problem_changes, start = e.problem, {}, e.run.spec["start"]
    if e.regression:
        problem, problem_changes, start = _better_posed(e, e.regression, verdict)
        candidates = (
            _on_batches(e, problem, verdict)
            if e.run.stochastic
            else _on_all_rows(e, problem, start)
        )
    else:
        candidates = _on_a_landscape(e, verdict, elsewhere)
    for changes, certain in candidates:
        spec = _changed(e, {"start": start} | changes)
        if spec and (certain or _does_better(e, problem, spec)):
            problem_spec = (
                e.case.spec.model_copy(update=problem_changes) if problem_changes else e.case.spec
            )
            sent = problem_spec.__pydantic_serializer__.to_json(problem_spec, exclude_none=True)
            if len(sent) > e.case.limits.max_reply_numbers:
                break  # a table this large was sent inline, and would have to be sent back
            label = _label(e, problem_changes, spec)
            return {
                "problem": orjson.Fragment(sent),
                "start": spec.pop("start"),
                "optimizer": spec,
            }, label
    return None, None


def _better_posed(
    e: Evidence, problem: Regression, verdict: Verdict
) -> tuple[Regression, Json, list[float]]:
    changes: Json = {}
    if not problem.optimum and not problem.exact:
        changes["l2"] = max(L2, problem.model.l2)
    if verdict != "noisy" and blame_scale(problem, e.case.job):
        changes["standardize"] = True
    if not changes:
        return problem, changes, e.run.spec["start"]
    variant = problem.variant(
        e.case.job, standardize="standardize" in changes, l2=changes.get("l2", problem.model.l2)
    )
    return variant, changes, variant.scaled(np.array(e.run.spec["start"], float)).tolist()


def _changed(e: Evidence, changes: Json) -> Json | None:
    """The run's spec with the changes, within the limits; None if nothing is left of them."""
    spec = e.run.spec | {"batches": None, "epochs": None, "steps": max(e.run.steps, 1)} | changes
    if spec["steps"] > _PATIENCE:
        seconds_per_step = run_seconds(e.problem.objective, e.run.descent) / (e.run.steps + 1)
        spec["steps"] = min(
            spec["steps"],
            e.case.limits.max_steps,
            max(e.run.steps, int(e.case.limits.max_work_seconds / 16 / seconds_per_step)),
        )
    spec["steps"] = min(spec["steps"], e.case.limits.max_steps)
    spec = {name: value for name, value in spec.items() if value is not None}
    return None if spec == e.run.spec else spec


def _does_better(e: Evidence, problem: Problem, spec: Json) -> bool:
    case = e.case
    try:
        run = resolve(problem, OptimizerSpec.model_validate(spec), None, case.limits, case.job)
    except (SteepestError, ValueError):
        return False
    spec["lr"] = run.spec["lr"]
    seconds = run_seconds(problem.objective, run.descent)
    if seconds > TRIAL_SECONDS:
        return True
    case.job.spend(seconds)
    status, _, loss, *params = descend(problem.objective, run.descent, case.job).ends[0].tolist()
    if status == loop.FAILED:
        return False
    if isinstance(problem, Regression) and problem.exact and problem.optimum and not run.stochastic:
        best = problem.optimum.params.tolist()
        shape = problem.shape_near(np.array(params), e.decay)
        return shape is not None and math.hypot(*shape.offsets) <= 0.1 * CLOSE * max(
            math.hypot(*best), min(1, math.dist(best, spec["start"]))
        )
    # A new penalty is a new loss, and then it is enough to have made progress.
    comparable = problem is e.problem or not (isinstance(problem, Regression) and problem.model.l2)
    return bool(loss < (min(case.loss, e.first_loss) if comparable else e.first_loss))


def _default_rate(e: Evidence, problem: Problem) -> float:
    return default_rate(problem, e.run.descent, e.case.job)


def _on_all_rows(e: Evidence, problem: Regression, start: list[float]) -> Iterator[Candidate]:
    plain = {"schedule": None, "clip_norm": None}
    if not e.optimizer.recurrence:
        fresh = plain | {"lr": None, "schedule": _COSINE, "weight_decay": e.decay}
        yield Candidate(fresh | {"steps": max(e.run.steps, 1000)})
        # An adaptive rule never quite settles on some problems; a plain one does.
        plain |= dict.fromkeys([*e.optimizer.settings, "batch_size"]) | {
            "type": "bgd",
            "weight_decay": e.decay,
        }
    shape = problem.shape_near(np.array(start, float), e.decay)
    if not shape or not shape.curvatures[0] or not problem.optimum:
        return
    flattest = min(curvature for curvature in shape.curvatures if curvature > 0)
    # A logistic loss is steeper on the way than at its optimum, so keep to its global bound.
    steepest = float(problem.quadratic.curvatures[0]) + e.decay
    distance = math.hypot(*shape.offsets) or 1e-300
    size = max(math.hypot(*problem.optimum.params), min(distance, 1.0))
    shrink = math.log(min(1e-3, 0.05 * CLOSE * size / distance))
    kind = plain.get("type") or e.run.spec["type"]
    lr, steps = _best_rate(
        kind, e.gamma if e.optimizer.recurrence else 0.0, steepest, flattest, shrink
    )
    if steps > _PATIENCE:  # the features nearly repeat each other, which only momentum helps
        gamma = 1 - rounded(max(2 / (math.sqrt(steepest / flattest) + 1), 1e-7))
        gamma = max(0.0, round(gamma, 9))
        lr, steps = _best_rate("nesterov", gamma, steepest, flattest, shrink)
        plain |= {
            "type": "nesterov",
            "gamma": gamma,
            "batch_size": None,
            "seed": None,
            "sampling": None,
        }
    yield Candidate(plain | {"lr": lr, "steps": max(steps, e.run.steps)}, problem.exact)


def _best_rate(
    kind: str, gamma: float, steepest: float, flattest: float, shrink: float
) -> tuple[float, int]:
    """The rate whose slowest direction shrinks fastest, and the steps that then shrink it enough."""
    optimizer = OPTIMIZERS[kind]
    limit = optimizer.stable_stride(gamma) / steepest
    options = []
    for share in (0.03, 0.1, 0.25, 0.5, 0.7, 0.9):
        lr = rounded(share * limit)
        radius = max(
            abs(optimizer.root(lr * steepest, gamma)),
            abs(optimizer.root(lr * flattest, gamma)),
            0.1,
        )
        options.append((int(rounded(1.3 * shrink / math.log(min(radius, 1 - 1e-12)) + 20)), lr))
    steps, lr = min(options)
    return lr, steps


def _on_batches(e: Evidence, problem: Regression, verdict: Verdict) -> Iterator[Candidate]:
    longer = {"schedule": _COSINE, "clip_norm": None, "steps": max(4 * e.run.steps, 200)}
    if not e.optimizer.recurrence:
        yield Candidate(longer | {"lr": None})
        yield Candidate(longer)
        return
    usual = _default_rate(e, problem)
    keep = problem is e.problem and verdict != "diverging" and usual / 2 <= e.lr <= 2 * usual
    yield Candidate(
        longer | {"lr": e.lr if keep else usual}, problem.exact and "schedule" not in e.run.spec
    )
    yield Candidate(longer | {"lr": rounded(usual / 4), "steps": 4 * longer["steps"]})


def _on_a_landscape(e: Evidence, verdict: Verdict, elsewhere: Floats | None) -> Iterator[Candidate]:
    steps = max(e.run.steps, 200)
    if verdict in ("diverging", "undefined"):
        usual = _default_rate(e, e.problem)
        for lr in sorted(
            {usual, *(rounded(e.lr / 3**k) for k in (1, 3, 6))}, key=lambda lr: (lr != usual, -lr)
        ):
            if lr < e.lr:
                yield Candidate({"lr": lr})
    elif verdict in ("oscillating", "noisy"):
        yield Candidate({"schedule": _COSINE, "steps": 2 * steps})
        yield Candidate({"schedule": _COSINE, "steps": 2 * steps, "lr": None})
        yield Candidate({"lr": rounded(e.lr / 10), "steps": 5 * steps})
    elif verdict in ("slow", "stalled"):
        free = {"schedule": None, "clip_norm": None, "steps": 5 * steps}
        if (usual := _default_rate(e, e.problem)) > 2 * e.lr:
            yield Candidate(free | {"lr": usual})
        if verdict == "slow" or "schedule" in e.run.spec:
            yield Candidate(free)
    if elsewhere is not None:
        start = [
            float(f"{value:.2g}" if verdict == "local_minimum" else f"{value:.6g}")
            for value in elsewhere.tolist()
        ]
        yield Candidate({"start": start})
        yield Candidate({"start": start, "lr": None})


def _label(e: Evidence, problem_changes: Json, spec: Json) -> str:
    old = e.run.spec
    phrases = {
        "standardize": "standardize" in problem_changes,
        f"add l2 = {L2}": "l2" in problem_changes,
        f"switch to {OPTIMIZERS[spec['type']].title}": spec["type"] != old["type"],
        "let the rate fall": "schedule" in spec and "schedule" not in old,
        "drop the schedule": "schedule" in old and "schedule" not in spec,
        "stop clipping": "clip_norm" in old and "clip_norm" not in spec,
        "drop the weight decay": spec["weight_decay"] != old["weight_decay"],
    }
    parts = [phrase for phrase, applies in phrases.items() if applies]
    if spec["start"] != old["start"] and not problem_changes:
        parts.append(f"start at {wording.point(spec['start'])}")
    if spec["lr"] != old["lr"]:
        parts.append(f"rate {wording.figure(spec['lr'])}")
    if spec["steps"] != e.run.steps or not parts:
        parts.append(wording.steps(spec["steps"]))
    label = ", ".join(parts)
    return label[0].upper() + label[1:]
