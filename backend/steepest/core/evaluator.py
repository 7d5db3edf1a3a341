"""The one evaluator of formulas: it runs a list of instructions over registers, lane by lane."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from steepest.core.compiler import Floats, called, inlined

OPERATIONS = (
    *("combine", "/", "^", "min", "max", "sin", "cos", "tan", "asin", "acos", "atan", "sinh"),
    *("cosh", "tanh", "asinh", "acosh", "atanh", "exp", "log", "sqrt", "abs", "sign", "sigmoid"),
)
(
    COMBINE, DIVIDE, POWER, MIN, MAX, SIN, COS, TAN, ASIN, ACOS, ATAN, SINH,
    COSH, TANH, ASINH, ACOSH, ATANH, EXP, LOG, SQRT, ABS, SIGN, SIGMOID,
) = range(len(OPERATIONS))  # fmt: skip

# Those that are defined everywhere, and do not blow a moderate number up.
TAME = frozenset((COMBINE, MIN, MAX, SIN, COS, ATAN, TANH, ASINH, ABS, SIGN, SIGMOID))

# COMBINE sets out = k·a·b + m·c, which is all of +, - and ×. The others set out = f(a, b).
INSTRUCTION = np.dtype(
    [(name, np.uint32) for name in ("code", "out", "a", "b", "c")] + [("k", float), ("m", float)],
    align=True,
)


class Code(NamedTuple):
    instructions: NDArray[Any]
    value_count: int  # how many of them the value alone needs


NO_CODE = Code(np.zeros(0, INSTRUCTION), 0)


@called
def elementary(code: int, a: float, b: float) -> float:
    # fmt: off
    if code == DIVIDE: value = a / b
    elif code == POWER: value = np.power(a, b)
    elif code == MIN: value = np.minimum(a, b)
    elif code == MAX: value = np.maximum(a, b)
    elif code == SIN: value = np.sin(a)
    elif code == COS: value = np.cos(a)
    elif code == TAN: value = np.tan(a)
    elif code == ASIN: value = np.arcsin(a)
    elif code == ACOS: value = np.arccos(a)
    elif code == ATAN: value = np.arctan(a)
    elif code == SINH: value = np.sinh(a)
    elif code == COSH: value = np.cosh(a)
    elif code == TANH: value = np.tanh(a)
    elif code == ASINH: value = np.arcsinh(a)
    elif code == ACOSH: value = np.arccosh(a)
    elif code == ATANH: value = np.arctanh(a)
    elif code == EXP: value = np.exp(a)
    elif code == LOG: value = np.log(a)
    elif code == SQRT: value = np.sqrt(a)
    elif code == ABS: value = np.abs(a)
    elif code == SIGN: value = np.sign(a)
    else: value = 1 / (1 + np.exp(-a))
    # fmt: on
    return value


@inlined
def execute(code: Code, with_gradient: bool, registers: Floats, lanes: int) -> None:
    for position in range(len(code.instructions) if with_gradient else code.value_count):
        step = code.instructions[position]
        out, a, b, c, k, m = step["out"], step["a"], step["b"], step["c"], step["k"], step["m"]
        if step["code"] == COMBINE:
            for lane in range(lanes):
                registers[out, lane] = (
                    k * registers[a, lane] * registers[b, lane] + m * registers[c, lane]
                )
        else:
            for lane in range(lanes):
                registers[out, lane] = elementary(
                    step["code"], registers[a, lane], registers[b, lane]
                )
