"""How a lesson tells the student that it cannot do something. Any other exception is a bug, and is logged."""

from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(ValueError):
    """Its message is shown on the page."""


@contextmanager
def refusing() -> Iterator[None]:
    """Pass the engine's objections to the student's data on to the student."""
    try:
        yield
    except ValueError as objection:
        raise Refusal(str(objection)) from None
