"""The step loop's working memory: one row per quantity, one column (lane) per run.

Seven single rows come first, then slots of one row per parameter, then a formula's temporaries.
A slot is contiguous, so a rule can sweep all parameters of all lanes in one flat loop.
"""

LOSS, FLOOR, CLIP, ONE, X, VALUE, ODDS, FIRST_SLOT = range(8)

# Slots. STATE is the first of three; the settings repeat each lane's value for every parameter.
THETA, GRADIENT, PARTIAL, STATE = range(4)
MAX_STATE = 3
BETA1_POWER, BETA2_POWER, LR, GAMMA, BETA1, BETA2, RHO, EPS, DECAY, SLOTS = range(6, 16)


def first_temporary(size: int) -> int:
    return FIRST_SLOT + SLOTS * size
