"""Wraps an update rule in the flat loop that applies it to every parameter of every lane."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import carray

from steepest.core import registers as reg
from steepest.core.compiler import callback, inlined
from steepest.core.rules import Step, Update

# Data is far smaller than this, so no loss over data can overflow until a parameter passes it.
WILD = 1e30


@cache
def compile_rule(rule: Callable[..., Update], state_size: int, has_betas: bool) -> Any:
    """The compiled rule updates the slots in place, and says whether a parameter went wild."""
    inlined(rule)

    def update(pointer: Any, count: int, t: int, rate_factor: float) -> bool:
        slots = carray(pointer, (reg.SLOTS, count))
        wild = 0  # a count, since sums vectorize better than "or"
        for i in range(count):
            beta1, beta2 = slots[reg.BETA1, i], slots[reg.BETA2, i]
            power1, power2 = slots[reg.BETA1_POWER, i] * beta1, slots[reg.BETA2_POWER, i] * beta2
            if has_betas:  # cut off before they turn subnormal, which is slow
                slots[reg.BETA1_POWER, i] = power1 if power1 > 1e-100 else 0.0
                slots[reg.BETA2_POWER, i] = power2 if power2 > 1e-100 else 0.0
            lr, gamma = slots[reg.LR, i] * rate_factor, slots[reg.GAMMA, i]
            step = Step(
                t, lr, gamma, beta1, beta2, slots[reg.RHO, i], slots[reg.EPS, i], power1, power2
            )
            state = (slots[reg.STATE, i], slots[reg.STATE + 1, i], slots[reg.STATE + 2, i])
            new = rule(step, slots[reg.THETA, i], slots[reg.GRADIENT, i], *state[:state_size])
            padded = (*new, *state)
            slots[reg.THETA, i] = new[0]
            if state_size > 0:  # spelt out, because a loop here stops the vectorizer
                slots[reg.STATE, i] = padded[1]
            if state_size > 1:
                slots[reg.STATE + 1, i] = padded[2]
            if state_size > 2:
                slots[reg.STATE + 2, i] = padded[3]
            wild += 0 if abs(new[0]) < WILD else 1
        return wild > 0

    # Numba names its cache files after the function; each rule needs its own.
    update.__qualname__ = f"update_{rule.__name__}"
    return callback(update)
