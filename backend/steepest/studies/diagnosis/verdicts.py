"""The verdict on a run, and the sentence or two that explain it."""

import math
from typing import NamedTuple

import numpy as np

from steepest.core import loop
from steepest.core.compiler import Floats
from steepest.core.landscape import Landscape
from steepest.core.schedules import rate_factor
from steepest.specs.runs import Verdict
from steepest.studies.diagnosis import terrain, wording
from steepest.studies.diagnosis.case import CLOSE, Case, Evidence
from steepest.studies.diagnosis.columns import blame_scale, condition_of, equation, notes_on
from steepest.studies.diagnosis.remedies import remedy
from steepest.studies.diagnosis.wording import factor, figure, point, roughly
from steepest.studies.lab import Json


class Finding(NamedTuple):
    verdict: Verdict
    message: str
    growth: float | None = None
    steps_needed: float | None = None
    column: str | None = None
    elsewhere: Floats | None = None  # a better place to start


def diagnose(case: Case) -> Json:
    evidence = Evidence(case)
    finding = _judge(evidence)
    fix, label = remedy(evidence, finding.verdict, finding.elsewhere)
    return {
        "verdict": finding.verdict,
        "message": finding.message,
        "fix": fix,
        "fix_label": label,
        "stable_lr": evidence.stable_lr,
        "bound": evidence.stable_lr and ("exact" if evidence.exact else "local"),
        "growth": finding.growth,
        "distance": _distance(evidence),
        "steps_needed": finding.steps_needed,
        "column": finding.column,
    }


def _distance(e: Evidence) -> float | None:
    if e.regression:
        return e.distance if e.shape else None
    return math.dist(e.params, e.problem.optimum.params) if e.problem.optimum else None


def _judge(e: Evidence) -> Finding:
    case = e.case
    if case.outside:
        return _undefined(e)
    if case.stop == "stop_loss":
        away = _distance(e)
        left = "" if away is None else f", {figure(away, 2)} from the optimum"
        return _converged(
            e,
            f"The loss reached the target of {figure(e.run.spec['stop_loss'])} after"
            f" {wording.steps(case.steps)}{left}.",
        )
    if case.stop == "overflow" and case.loss < min(e.first_loss, -1e6):
        return _bottomless(e)
    unstable = e.exact and case.steps > 0 and e.lr > (e.stable_lr or math.inf) * (1 + 1e-12)
    if (
        case.stop == "overflow"
        or (unstable and e.distance > 0)
        or (e.exploded and not e.exact and _still_growing(e))
    ):
        return _diverging(e)
    if isinstance(e.problem, Landscape):
        return _on_a_landscape(e, e.problem) or _unfinished(e)
    if not e.shape:
        return Finding(
            "unbounded",
            f"The classes separate, so there is no optimum: the loss ({figure(case.loss, 3)} after"
            f" {wording.steps(case.steps)}) falls for as long as the weights grow. Add an l2"
            " penalty to give it a minimum.",
        )
    return _converged(e) if e.within(3 * CLOSE if e.run.stochastic else CLOSE) else _unfinished(e)


def _still_growing(e: Evidence) -> bool:
    losses = e.case.path.loss
    half = max(1, len(losses) // 2)
    # Steps that scale with the gradient feed on their own overshoot; adaptive ones stay bounded.
    runaway = e.optimizer.recurrence is not None and e.case.loss > 100 * abs(e.first_loss)
    return bool(runaway or losses[half:].max() > 3 * abs(losses[:half].max()))


def _undefined(e: Evidence) -> Finding:
    assert e.case.outside
    op, _, position = e.case.outside
    what = {"/": "the division", "^": "the power"}.get(op, op)
    return Finding(
        "undefined",
        f"Step {e.case.steps + 1:,} left the formula's domain: {what} at character {position + 1}"
        f" has no value or no slope there. The last good point is {point(e.params.tolist())}, with"
        f" loss {figure(e.case.loss)}.",
    )


def _bottomless(e: Evidence) -> Finding:
    return Finding(
        "unbounded",
        f"The loss has fallen to {figure(e.case.loss, 3)} after {wording.steps(e.case.steps)} and"
        " keeps falling as far ahead as we looked: there is no minimum in this direction.",
    )


def _limit(e: Evidence) -> str:
    assert e.stable_lr
    limit = figure(e.stable_lr)
    if e.exact:
        return f"the largest stable rate is {limit}"
    if e.run.stochastic:
        return f"full-batch steps are stable below about {limit}, and small batches need less"
    where = (
        "the optimum"
        if e.regression and e.shape
        else "the start"
        if e.exploded or e.regression
        else "here"
    )
    return f"near {where} the largest stable rate is about {limit}"


def _diverging(e: Evidence) -> Finding:
    case, growth = e.case, None
    if e.exact:
        growth = abs(e.root(e.steepest))
        first = f"At rate {figure(e.lr)} each step overshoots by {factor(growth)} times"
    else:
        first = (
            f"At rate {figure(e.lr)} the loss grew from {figure(e.first_loss)} to"
            f" {figure(case.loss)}"
        )
    if case.stop == "overflow":
        first += f", and step {case.steps + 1:,} overflowed"
    elif not e.exact:
        first += f" in {wording.steps(case.steps)}"
    first += f"; {_limit(e)}." if e.stable_lr else "."
    blame = e.regression and blame_scale(e.regression, case.job)
    if blame and blame.lowers_limit:
        second = (
            f"The scale of {blame.column}, which {blame.span}, is what makes it so steep:"
            " standardize."
        )
        return Finding("diverging", f"{first} {second}", growth, column=blame.column)
    return Finding("diverging", f"{first} Lower the rate.", growth)


def _converged(e: Evidence, opening: str | None = None) -> Finding:
    goal = "the optimum" if e.regression else "a minimum"
    if e.decay:
        goal += " with weight decay"
    loss = figure(e.case.loss)
    gap = f"within {figure(max(e.distance, 1e-15 * e.size), 2)} of"
    first = opening or f"After {wording.steps(e.case.steps)} it is {gap} {goal}, with loss {loss}."
    remarks = notes_on(e.problem, e.case.job)[:2]
    if e.regression and (original := e.regression.original(e.params)) is not None:
        remarks = [f"in your units that is {equation(e.regression, original)}", *remarks]
    if not remarks and e.exact and e.stable_lr:
        remarks = [_limit(e)]
    second = "; ".join(remarks)
    root = e.lagging_root() if e.exact else None
    return Finding(
        "converged",
        f"{first} {second[0].upper()}{second[1:]}." if second else first,
        _pace(root)[0],
    )


def _on_a_landscape(e: Evidence, problem: Landscape) -> Finding | None:
    """The endings that only a formula has."""
    if e.exploded or not e.shape:
        return None
    case, shape, here = e.case, e.shape, point(e.params.tolist())
    if e.within(20 * CLOSE) and (exit_point := terrain.way_down(e)) is not None:
        lowest, highest = shape.curvatures[-1], shape.curvatures[0]
        kind = "peak" if highest < 0 else "saddle"
        bend = (
            f"the curvature runs from {figure(lowest, 3)} to {figure(highest, 3)}"
            if lowest < 0
            else "it has no curvature to show the way"
        )
        message = (
            f"It is at a {kind} near {here}, and not a minimum: the gradient all but vanishes, but"
            f" {bend}. A nudge to one side goes on down."
        )
        return Finding("saddle", message, elsewhere=exit_point)
    settled = e.within(CLOSE) and shape.curvatures[0] > 0 and shape.curvatures[-1] >= 0
    if settled or (e.run.stochastic and terrain.has_levelled_off(e)):
        lower = terrain.deeper_valley(e, problem)
        if lower is None:
            return _converged(e) if settled else _noisy(e)
        message = (
            f"It has settled in a local minimum at {here}, with loss {figure(case.loss)}. The loss"
            f" is {figure(round(lower.loss, 12), 3)} near {point(lower.params.round(3).tolist())},"
            " beyond a ridge."
        )
        return Finding("local_minimum", message, elsewhere=lower.params)
    if terrain.falls_for_ever(e):
        return _bottomless(e)
    if not terrain.has_stopped(e):
        return None
    # A kink or a flat floor has no curvature to go by, so go by the lowest point known.
    best = terrain.lowest_known(e, problem)
    if best and abs(case.loss - best.loss) <= 1e-4 * abs(e.first_loss - best.loss):
        return _converged(
            e,
            f"After {wording.steps(case.steps)} it rests at {here}, with loss {figure(case.loss)},"
            " as low as any point we found.",
        )
    return _stalled(e)._replace(elsewhere=best.params if best else None)


def _unfinished(e: Evidence) -> Finding:
    """Neither there nor lost: noisy, oscillating, stalled or slow."""
    root = e.lagging_root()
    if e.run.stochastic:
        if e.regression and _noise_dominates(e, root):
            return _noisy(e)
    elif (
        (root.imag != 0 or root.real < 0)
        if e.exact and root is not None
        else (e.exploded or e.jitters() or terrain.zigzags(e))
    ):
        return _oscillating(e, root)
    if (not e.exact and _rate_left(e) < 0.01) or (
        e.regression and not e.optimizer.recurrence and terrain.has_stopped(e)
    ):
        return _stalled(e)
    return _slow(e, root)


def _noise_dominates(e: Evidence, root: complex | None) -> bool:
    if root is not None:  # without noise, it would be far closer by now
        return abs(root) >= 1 or abs(root) ** e.case.steps * e.journey < 0.3 * e.distance
    assert e.problem.optimum
    history = e.case.path.history
    errors = history[len(history) // 2 :, 1 : 1 + len(e.params)] - e.problem.optimum.params
    return e.jitters() and bool(
        np.square(errors.mean(axis=0)).sum() < 0.8 * np.square(errors).sum() / len(errors)
    )


def _rate_left(e: Evidence) -> float:
    shape = e.run.descent.vector[loop.FACTOR : loop.WARMUP + 1]
    done = e.case.steps > shape[2] and e.run.descent.schedule
    return (
        rate_factor(e.run.descent.schedule, shape[0], shape[1], shape[2], e.case.steps)
        if done
        else 1.0
    )


def _away(e: Evidence) -> str:
    away = _distance(e)
    loss = f"loss {figure(e.case.loss)}"
    return (
        f"at {point(e.params.tolist())}, with {loss}"
        if away is None
        else f"{figure(away, 3)} from the optimum, with {loss}"
    )


def _noisy(e: Evidence) -> Finding:
    rows = "one row" if e.run.batch_size == 1 else f"{e.run.batch_size:,} rows"
    message = (
        f"It ends {_away(e)}, jittering in the noise of {rows} a step. More steps at rate"
        f" {figure(e.lr)} will not settle it, but a falling rate or a larger batch will."
    )
    if e.run.descent.schedule:
        message = (
            message[: message.index("More steps")]
            + "A slower fall of the rate, or a larger batch, would settle it further."
        )
    return Finding("noisy", message)


def _pace(root: complex | None) -> tuple[float | None, float | None]:
    """The error's factor per step, and the steps that would cut it 100-fold."""
    growth = None if root is None else abs(root)
    return growth, math.log(0.01) / math.log(growth) if growth and growth < 1 - 1e-14 else None


def _oscillating(e: Evidence, root: complex | None) -> Finding:
    growth, needed = _pace(root) if e.exact else (None, None)
    if e.exact and root and root.imag:
        first = (
            f"Momentum {figure(e.gamma)} keeps carrying it past the optimum, and it ends"
            f" {_away(e)}."
        )
    else:
        first = (
            f"At rate {figure(e.lr)} it jumps back and forth across the valley, and ends"
            f" {_away(e)}."
        )
    if growth and needed:
        second = (
            f"The swing shrinks by a factor of {factor(growth)} a step, so cutting it 100-fold"
            f" takes about {roughly(needed)} more steps; {_limit(e)}."
        )
    elif e.stable_lr:
        second = f"Lower the rate: {_limit(e)}."
    else:
        second = "Its steps do not shrink near the bottom, so lower the rate or let it fall."
    return Finding("oscillating", f"{first} {second}", growth, needed)


def _stalled(e: Evidence) -> Finding:
    if (left := _rate_left(e)) < 0.01:
        reason = f"The schedule has cut the rate to {figure(left * e.lr, 2)} before it got there."
    elif e.run.spec["weight_decay"] and e.optimizer.decoupled_decay:
        reason = (
            f"At rate {figure(e.lr)} its steps barely outweigh the weight decay of"
            f" {figure(e.run.spec['weight_decay'])}."
        )
    elif e.regression or not e.shape:
        reason = f"At rate {figure(e.lr)} its steps are too small to get there."
    else:
        slope = math.hypot(
            *(c * offset for c, offset in zip(e.shape.curvatures, e.shape.offsets, strict=True))
        )
        reason = f"The ground is too flat for rate {figure(e.lr)}" + (
            f": the gradient is {figure(slope, 2)}." if all(e.shape.curvatures) else "."
        )
    return Finding("stalled", f"It has all but stopped, {_away(e)}. {reason}")


def _slow(e: Evidence, root: complex | None) -> Finding:
    growth, needed = _pace(root)
    first = f"After {wording.steps(e.case.steps)} it is still {_away(e)}"
    if growth and needed:
        hedge = "" if e.exact else "at the local curvature " if not e.regression else "on average "
        first += (
            f"; {hedge}the error shrinks by a factor of {factor(growth)} a step, so cutting it"
            f" 100-fold takes about {roughly(needed)} more steps"
        )
    blame = e.regression and blame_scale(e.regression, e.case.job)
    if blame and e.regression:
        second = (
            f"The condition number is {roughly(condition_of(e.regression))} because of the scale of"
            f" {blame.column}, which {blame.span}: standardize."
        )
        return Finding("slow", f"{first}. {second}", growth, needed, blame.column)
    if e.stable_lr and e.lr < e.stable_lr / 4 and not e.run.stochastic:
        second = f"The rate {figure(e.lr)} could be higher: {_limit(e)}."
    elif e.optimizer.decoupled_decay and e.run.spec["weight_decay"]:
        second = (
            f"Weight decay of {figure(e.run.spec['weight_decay'])} also pulls it towards zero, and"
            " so off the minimum."
        )
    else:
        second = "Give it more steps."
    return Finding("slow", f"{first}. {second}", growth, needed)
