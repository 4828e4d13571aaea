"""How a lesson tells the student that it cannot do something. Any other exception is a bug, and is logged."""

import logging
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


def explain(failure: Exception) -> str:
    """What the student is told when a lesson raises."""
    if isinstance(failure, Refusal):
        return str(failure)
    logging.getLogger(__name__).error("A lesson failed", exc_info=failure)
    return "The tutor could not compute this. Its log has the details."
