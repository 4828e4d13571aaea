"""What the student is told when a lesson raises."""

import logging

from lessons.kit import Refusal


def explain(failure: Exception) -> str:
    if isinstance(failure, Refusal):
        return str(failure)
    logging.getLogger(__name__).error("A lesson failed", exc_info=failure)
    return "The server could not compute this. Its log has the details."
