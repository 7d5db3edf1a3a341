"""Everything a client needs in order to build its controls."""

from typing import Literal

from steepest.settings import Limits
from steepest.specs.base import Reply
from steepest.specs.problems import ProblemSpec, Solution
from steepest.specs.runs import RunsRequest


class Slider(Reply):
    """The useful part of a control's range."""

    min: float
    max: float
    scale: Literal["linear", "log"]


class Control(Reply):
    title: str
    description: str
    integer: bool
    default: float | None
    range: dict[str, float]
    """What is allowed, in JSON Schema's words: minimum, exclusiveMaximum and so on."""
    slider: Slider


class OptimizerEntry(Reply):
    type: str
    title: str
    description: str
    tex: str
    torch: str | None
    settings: dict[str, float]
    """The settings that this rule reads besides `lr`, with their defaults."""
    batch: Literal["all", "one", "chosen"]
    """Whether `batch_size` is fixed or can be chosen."""
    batch_size: int | None
    """The default; null is all rows."""
    weight_decay: float
    adaptive: bool


class ScheduleEntry(Reply):
    type: str
    description: str
    tex: str
    settings: dict[str, float | None]
    """The settings it reads, with defaults; a null period is the length of the run."""


class SurfaceEntry(Reply):
    name: str
    title: str
    description: str
    formula: str
    bounds: list[tuple[float, float]]
    start: list[float]
    lr: float
    minima: list[Solution]


class SourceEntry(Reply):
    source: str
    description: str
    controls: dict[str, Control]


class GalleryEntry(Reply):
    name: str
    title: str
    description: str
    group: Literal["Regression", "Curves", "Surfaces"]
    problem: ProblemSpec


class Preset(Reply):
    name: str
    title: str
    experiment: RunsRequest


class Controls(Reply):
    """The numeric fields of each part of a request, by name."""

    optimizer: dict[str, Control]
    schedule: dict[str, Control]
    problem: dict[str, Control]


class Catalog(Reply):
    optimizers: list[OptimizerEntry]
    schedules: list[ScheduleEntry]
    samplings: list[str]
    surfaces: list[SurfaceEntry]
    sources: list[SourceEntry]
    """The generated data sources."""
    functions: list[str]
    """Those a formula may call."""
    controls: Controls
    gallery: list[GalleryEntry]
    presets: list[Preset]
    """The opening comparison, then the five tutorial runs."""
    limits: Limits


class Health(Reply):
    status: Literal["ok"]
    version: str
