"""The exact optimum of logistic regression, by Newton's method."""

import numpy as np

from steepest.core.compiler import Floats

_BLOCK = 16_384


def logistic_derivatives(
    table: Floats, penalty: Floats, params: Floats, basis: Floats | None = None
) -> tuple[float, Floats, Floats]:
    """The loss, gradient and Hessian; the last two along the columns of `basis`, if given."""
    basis = np.eye(len(params)) if basis is None else basis
    loss = penalty @ params**2 / 2
    gradient, hessian = (penalty * params) @ basis, basis.T * penalty @ basis
    for low in range(0, len(table), _BLOCK):
        x, side = table[low : low + _BLOCK, :-1], 1 - 2 * table[low : low + _BLOCK, -1]
        wrong = side * (x @ params)
        odds = np.exp(-np.abs(wrong))
        x = x @ basis
        loss += (np.maximum(wrong, 0) + np.log1p(odds)).sum() / len(table)
        gradient += (side * np.where(wrong > 0, 1, odds) / (1 + odds)) @ x / len(table)
        hessian += x.T * (odds / (1 + odds) ** 2) @ x / len(table)
    return float(loss), gradient, hessian


def fit_logistic(table: Floats, penalty: Floats, whitening: Floats) -> Floats | None:
    """None if the classes separate, wholly or in part, so that the loss falls for ever."""
    params = np.zeros(len(penalty))
    if not whitening.size:
        return params
    loss, gradient, hessian = logistic_derivatives(table, penalty, params, whitening)
    bounded = penalty.any() and np.ptp(table[:, -1]) > 0
    for _ in range(100):
        # Whitened, the Hessian starts as the identity. It vanishes only on the way to infinity.
        curvatures, directions = np.linalg.eigh(hessian)
        if curvatures[0] < 1e-11 and not bounded:
            return None
        newton = directions @ (gradient @ directions / np.maximum(curvatures, 1e-15))
        if np.abs(newton).max() < 1e-7:
            return np.asarray(params - whitening @ newton)
        for length in 0.5 ** np.arange(30):
            trial = params - length * (whitening @ newton)
            derivatives = logistic_derivatives(table, penalty, trial, whitening)
            if derivatives[0] <= loss * (1 + 1e-12):
                break
        params, (loss, gradient, hessian) = trial, derivatives
    return None
