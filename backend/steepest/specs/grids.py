"""Loss grids, and maps over two settings."""

from typing import Annotated, Literal

from pydantic import Field

from steepest.specs.base import Count, Number, Point, Position, Reply, Rows, Spec
from steepest.specs.optimizers import OptimizerSpec
from steepest.specs.problems import ProblemRequest, Solution
from steepest.specs.runs import StartedRequest

_End = Annotated[float, Field(ge=-1e300, le=1e300)]


class GridAxis(Spec):
    param: Position | None = None
    """A position in `parameters`; by default 0 for x and 1 for y."""
    direction: Point | None = None
    """In place of `param`: the axis measures movement from `at` along this vector."""
    min: _End | None = None
    """Left out, from the problem's `bounds`."""
    max: _End | None = None
    count: Count = 64


class GridRequest(ProblemRequest):
    x: GridAxis = GridAxis()
    y: GridAxis | None = None
    """Left out, the grid has one row."""
    at: Point | None = None
    """Where the other parameters are held: by default the optimum, else the start."""
    batch: Rows | None = None
    """Use these rows alone."""
    sample_rows: Count | None = None
    """Estimate from at most this many rows, where the exact loss costs more with every row."""


class GridReply(Reply):
    x: list[float]
    y: list[float] | None
    loss: list[list[Number]]
    """loss[j][i] belongs to (x[i], y[j])."""
    at: list[float]
    sampled_rows: int | None
    """How many rows the estimate used; null if the grid is exact."""


class SweepAxis(Spec):
    field: str = Field(max_length=50)
    """The dotted path of a number in the optimizer spec, such as lr, start.0 or schedule.factor."""
    min: _End
    max: _End
    count: Count = 64
    scale: Literal["linear", "log"] = "linear"


class SweepRequest(StartedRequest):
    optimizer: OptimizerSpec
    """Give it a `stop_loss` to map the steps to a target."""
    x: SweepAxis
    y: SweepAxis | None = None
    record: list[Literal["params", "basin"]] = Field([], max_length=10)


class SweepReply(Reply):
    spec: OptimizerSpec
    """A cell is the run of this spec with the two fields replaced."""
    ignored: list[str]
    x: list[float]
    y: list[float] | None
    loss: list[list[Number]]
    """The final loss; null where the run overflowed or left the domain."""
    steps: list[list[int]]
    diverged: list[list[bool]]
    """The loss is null, or it ended above where it began."""
    boundary: list[tuple[float, float]] | None
    """Points (x, y) along the stability limit, where theory gives it exactly."""
    params: list[list[list[Number] | None]] | None = None
    basin: list[list[int]] | None = None
    """The position in `minima` of the minimum that each run ended near; -1 for none."""
    minima: list[Solution] | None = None
