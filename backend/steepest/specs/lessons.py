"""Lessons: an experiment, a question to predict, one thing to move, and why."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from steepest.specs.base import Reply
from steepest.specs.catalog import Slider
from steepest.specs.runs import RunsRequest


class Dial(Reply):
    """A number to slide."""

    type: Literal["dial"]
    title: str
    field: str
    """Its dotted path in the experiment, such as optimizers.0.lr or view.mesh."""
    slider: Slider
    integer: bool = False
    to: float
    """The value that the question asks about."""


class Option(Reply):
    label: str
    changes: dict[str, JsonValue]
    """Values by their dotted path in the experiment."""
    listing: str | None = None
    """Python to show beside this option."""


class Switch(Reply):
    """A choice between two states."""

    type: Literal["switch"]
    title: str
    options: Annotated[list[Option], Field(min_length=2, max_length=2)]
    """The experiment as it opens, and then as the question asks."""


class Lesson(Reply):
    name: str
    title: str
    summary: str
    """One line, for a list of lessons."""
    experiment: RunsRequest
    setup: str
    """What is on show before the move."""
    question: str
    choices: list[str]
    answer: int
    """A position in `choices`."""
    move: Annotated[Dial | Switch, Field(discriminator="type")]
    explanation: str


class LessonsReply(Reply):
    lessons: list[Lesson]
    """In teaching order."""
