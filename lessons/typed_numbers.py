"""Numbers as people type them."""

import re
from collections.abc import Callable
from typing import Any


def parse_number(text: str, whole: bool = False) -> float:
    """Accepts a decimal comma and a typographic minus sign.

    A whole number such as 1,000 or 1.000 could mean one or a thousand, so it is refused.
    """
    plain = text.strip().replace("−", "-").replace("–", "-").replace(",", ".")
    value = float(plain)
    if not whole:
        return value
    if not value.is_integer() or re.search(r"\.\d{3}$", plain):
        raise ValueError(f"{text!r} is not a whole number in plain digits")
    return int(value)


def parse_numbers(text: str, parse: Callable[[str], Any] = parse_number) -> list[Any]:
    """One number, or several with spaces, semicolons or commas between them."""
    numbers = []
    for word in re.split(r",?[\s;]+", text.strip().rstrip(",")):
        if re.fullmatch(r"[-−+]?\d+,\d+", word):
            whole, rest = word.split(",")
            raise ValueError(f"{word} could be one number or two: write {whole}.{rest}, or {whole} {rest}")
        for piece in word.split(","):
            try:
                numbers.append(parse(piece))
            except ValueError:
                raise ValueError(f"{piece!r} is not a number") from None
    return numbers
