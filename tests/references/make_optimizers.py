"""Writes optimizers.json: every step of each optimizer, by torch.optim (Lion by optax) in float64.

Run it with `make references`. It imports nothing from Steepest.
"""

import json
from pathlib import Path

import jax
import numpy as np
import optax
import torch
from torch.optim import lr_scheduler as schedulers

jax.config.update("jax_enable_x64", True)
torch.set_default_dtype(torch.float64)  # otherwise NAdam keeps float32 state

random = np.random.RandomState(7)
X = random.randn(12, 2).round(2)
Y = (X @ (1.5, -2) + 0.5 + 0.3 * random.randn(12)).round(2)
LABELS = (Y + 2 * random.randn(12) > 0).astype(float)
STEPS = 40
BATCHES = [random.choice(12, 1 + k % 4, replace=False).tolist() for k in range(STEPS)]


def inline(x, y):
    return {"source": "inline", "x": x.tolist(), "y": y.tolist()}


def linear(p, rows):
    return torch.nn.functional.mse_loss(torch.tensor(X[rows]) @ p[:2] + p[2], torch.tensor(Y[rows]))


def logistic(p, rows):
    logits, labels = torch.tensor(X[rows]) @ p[:2] + p[2], torch.tensor(LABELS[rows])
    return (
        torch.nn.functional.binary_cross_entropy_with_logits(logits, labels)
        + 0.05 * (p[:2] ** 2).sum()
    )


def curve(p, rows):
    return (
        (p[0] * torch.tanh(p[1] * torch.tensor(X[rows, 1])) - torch.tensor(Y[rows])) ** 2
    ).mean() / 2


def himmelblau(p, rows):
    return (p[0] ** 2 + p[1] - 11) ** 2 + (p[0] + p[1] ** 2 - 7) ** 2


PROBLEMS = {
    "linear": ({"type": "linear", "data": inline(X, Y)}, [-2.0, 3.0, 1.0], linear),
    "logistic": (
        {"type": "logistic", "data": inline(X, LABELS), "l2": 0.1},
        [-2.0, 3.0, 1.0],
        logistic,
    ),
    "curve": (
        {"type": "curve", "data": inline(X[:, 1], Y), "model": "a*tanh(b*x)", "loss": "half_mse"},
        [1.0, 0.5],
        curve,
    ),
    "himmelblau": ({"type": "surface", "name": "himmelblau"}, [-0.5, -1.0], himmelblau),
}

BETAS = {"beta1": 0.7, "beta2": 0.95, "eps": 1e-3}
# type: the torch class, what it is always given, and settings other than the defaults
TYPES = {
    "bgd": ("SGD", {}, {}),
    "sgd": ("SGD", {}, {}),
    "mbgd": ("SGD", {}, {}),
    "sgdm": ("SGD", {"momentum": 0.9}, {"gamma": 0.6}),
    "nesterov": ("SGD", {"momentum": 0.9, "nesterov": True}, {"gamma": 0.6}),
    "adagrad": ("Adagrad", {}, {"eps": 1e-2}),
    "rmsprop": ("RMSprop", {}, {"gamma": 0.5, "rho": 0.8, "eps": 1e-3}),
    "adadelta": ("Adadelta", {}, {"rho": 0.7, "eps": 1e-2}),
    "adam": ("Adam", {}, BETAS),
    "adamw": ("AdamW", {}, BETAS),
    "amsgrad": ("Adam", {"amsgrad": True}, BETAS),
    "adamax": ("Adamax", {}, BETAS),
    "nadam": ("NAdam", {}, BETAS),
    "radam": ("RAdam", {}, BETAS),
    "lion": (None, {}, {"beta1": 0.7, "beta2": 0.95}),
}
SCHEDULES = [
    {"type": "step", "factor": 0.5, "period": 7},
    {"type": "exponential", "factor": 0.95},
    {"type": "inverse_time", "factor": 0.5, "period": 4},
    {"type": "cosine"},
    {"type": "cosine", "factor": 0.1},
]
SCHEDULES += [schedule | {"warmup": 5} for schedule in [*SCHEDULES, {"type": "constant"}]]


class Lion(torch.optim.Optimizer):
    """optax.lion behind torch's interface, so that schedules and clipping are torch's."""

    def __init__(self, params, lr, betas=(), weight_decay=0.0):
        super().__init__(params, {"lr": lr})
        self.make = lambda rate: optax.lion(rate, *betas, weight_decay=weight_decay)
        self.moments = self.make(lr).init(params[0].detach().numpy())

    def step(self):
        group = self.param_groups[0]
        theta = group["params"][0]
        update, self.moments = self.make(group["lr"]).update(
            theta.grad.numpy(), self.moments, theta.detach().numpy()
        )
        theta.data += torch.tensor(np.array(update))


def make_optimizer(spec, theta):
    name, fixed, _ = TYPES[spec["type"]]
    renamed = {"gamma": "momentum", "rho": "alpha" if name == "RMSprop" else "rho"}
    options = fixed | {
        renamed.get(key, key): spec[key]
        for key in ("lr", "gamma", "rho", "eps", "weight_decay")
        if key in spec
    }
    if "beta1" in spec:
        options["betas"] = (spec["beta1"], spec["beta2"])
    return (getattr(torch.optim, name) if name else Lion)([theta], **options)


def make_scheduler(spec, optimizer):
    schedule = spec.get("schedule", {"type": "constant"})
    factor, period, warmup = (
        schedule.get("factor", 0),
        schedule.get("period"),
        schedule.get("warmup", 0),
    )
    decay = {
        "constant": lambda: schedulers.LambdaLR(optimizer, lambda t: 1),
        "step": lambda: schedulers.StepLR(optimizer, period, factor),
        "exponential": lambda: schedulers.ExponentialLR(optimizer, factor),
        "inverse_time": lambda: schedulers.LambdaLR(
            optimizer, lambda t: 1 / (1 + factor * t / period)
        ),
        "cosine": lambda: schedulers.CosineAnnealingLR(
            optimizer, STEPS - warmup, factor * spec["lr"]
        ),
    }[schedule["type"]]()
    if not warmup:
        return decay
    climb = schedulers.LinearLR(optimizer, 1 / warmup, total_iters=warmup - 1)
    return schedulers.SequentialLR(optimizer, [climb, decay], [warmup])


def path(problem, spec, batched, nudge=0.0):
    _, start, loss = PROBLEMS[problem]
    theta = torch.tensor(np.array(start) * (1 + nudge), requires_grad=True)
    optimizer = make_optimizer(spec, theta)
    scheduler = make_scheduler(spec, optimizer)
    points = [theta.tolist()]
    for step in range(STEPS):
        optimizer.zero_grad()
        loss(theta, BATCHES[step] if batched else slice(None)).backward()
        if "clip_norm" in spec:
            torch.nn.utils.clip_grad_norm_([theta], spec["clip_norm"])
        optimizer.step()
        scheduler.step()
        points.append(theta.tolist())
    return points


def cases():
    for name, (_, _, unusual) in TYPES.items():
        spec = {"type": name, "lr": 1.0 if name == "adadelta" else 0.03}
        changed = spec | unusual | {"weight_decay": 0.1, "clip_norm": 2.0}
        for batched in {"bgd": [False], "sgd": [True]}.get(name, [False, True]):
            yield "linear", spec, batched
            yield "logistic", changed, batched
        yield "curve", changed | {"schedule": SCHEDULES[-2]}, name != "bgd"
        yield "himmelblau", spec | {"lr": spec["lr"] / 10}, False
    for schedule in SCHEDULES:
        yield "linear", {"type": "sgdm", "lr": 0.03, "schedule": schedule}, True


def main():
    rows = []
    for problem, spec, batched in cases():
        points = path(problem, spec, batched)
        # A chaotic case would part from itself, and make a flaky test.
        np.testing.assert_allclose(path(problem, spec, batched, 1e-15), points, rtol=0, atol=1e-11)
        short = [[float(f"{value:.13g}") for value in point] for point in points]
        rows.append({"problem": problem, "optimizer": spec, "batched": batched, "params": short})
    header = {
        "made_with": {"torch": torch.__version__, "optax": optax.__version__},
        "problems": {
            name: {"problem": problem, "start": start}
            for name, (problem, start, _) in PROBLEMS.items()
        },
        "batches": BATCHES,
    }
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    Path(__file__).with_name("optimizers.json").write_text(
        f'{json.dumps(header)[:-1]}, "cases": [\n{lines}\n]}}\n'
    )


if __name__ == "__main__":
    main()
