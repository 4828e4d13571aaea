"""Numbers as the text shows them."""

import re


def percent(share: float, decimals: int = 1) -> str:
    return f"{100 * share:z.{decimals}f}\N{NO-BREAK SPACE}%"


def term(value: float, decimals: int = 3) -> str:
    """A number that follows an operator: in brackets if it is negative."""
    text = f"{value:z.{decimals}f}"
    return f"({text})" if text.startswith("-") else text


def true_minus(text: str) -> str:
    return re.sub(r"^(\(?)-(?=[\d.]+\b)", r"\1−", text)
