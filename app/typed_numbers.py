"""Numbers as people type them."""

import re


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
