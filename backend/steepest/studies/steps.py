"""Single updates in detail, with the rule typeset in their numbers."""

import numpy as np

from steepest.core import loop
from steepest.core.descent import descend, gradients_at, loss_seconds, run_seconds
from steepest.core.job import Job
from steepest.core.trajectory import Path, detail_columns
from steepest.errors import SteepestError
from steepest.specs.runs import StepsRequest
from steepest.studies.lab import Json, Lab
from steepest.studies.resolving import resolve, solution
from steepest.studies.runs import update_column
from steepest.studies.typesetting import in_numbers, in_symbols, lines_of


def inspect_steps(lab: Lab, request: StepsRequest, job: Job) -> Json:
    """What went into some updates of a run, and what came out."""
    problem = lab.problem(request.problem, job)
    objective, size = problem.objective, len(problem.parameters)
    run = resolve(problem, request.optimizer, request.start, lab.limits, job, "optimizer")
    show = request.show or list(range(min(size, 3)))
    if max(show) >= size:
        raise SteepestError(f"Parameters count from 0 to {size - 1}.", "show")
    last = min(run.steps, request.first + request.count - 1)
    kept = np.arange(min(request.first - 1, last), last + 1)
    descent = run.descent.replacing(loop.STEPS, last)
    numbers = len(kept) * (8 * size + run.batch_size * run.stochastic)
    lab.limits.require("max_reply_numbers", numbers, "numbers", "Lower count.", "count")
    seconds = run_seconds(objective, descent, kept=len(kept))
    job.claim(
        seconds + len(kept) * (1e-4 + 2 * loss_seconds(objective, False)),
        "Lower first or count.",
        "first",
    )

    ends, history = descend(
        objective,
        descent,
        job,
        kept=kept,
        columns=detail_columns(objective, descent),
        seconds=seconds,
    )
    made = kept <= ends[0, 1] - (ends[0, 0] == loop.FAILED)
    path = Path(kept[made], history[0, made], int(ends[0, 0]), None)
    lines = lines_of(run.descent.optimizer, run.spec)
    reply: Json = {"parameters": problem.parameters, "tex": in_symbols(lines), "steps": []}
    if len(path.step) < 2:
        return reply
    params, losses = path.history[:, 1 : 1 + size], path.loss.tolist()
    full_gradients = gradients_at(objective, params[:-1]).tolist()
    names = run.descent.optimizer.state
    state = dict(
        zip(names, path.history[0, 2 + 2 * size :].reshape(-1, size).tolist(), strict=True)
    )
    columns = [
        update_column(problem, run, path, column) for column in ("batch", "gradient", "lr", "state")
    ]
    for k, (batch, gradient, lr, new_state) in enumerate(zip(*columns, strict=True)):
        step = int(path.step[k + 1])
        before, after = (solution(problem, params[j], losses[j]) for j in (k, k + 1))
        old = state | {"theta": before["params"], "gradient": gradient}
        new = new_state | {"theta": after["params"]}
        reply["steps"].append(
            {
                "step": step,
                "before": before,
                "after": after,
                "batch": batch,
                "gradient": gradient,
                "full_gradient": full_gradients[k],
                "lr": lr,
                "state": new_state,
                "tex": in_numbers(lines, run.spec | {"lr": lr, "t": step}, old, new, show),
            }
        )
        state = new_state
    return reply
