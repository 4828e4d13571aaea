"""Numbers as the text shows them. Rounding never turns "few" into "none", nor "nearly all" into "all"."""

import math
import re
from collections.abc import Callable, Sequence

from scipy.special import expit, log_expit

ALL_DIGITS = 17  # These tell any two floats apart.
LOWEST_PLAIN_POWER = -4  # As in Python's format "g", a smaller number is written with a power of ten.
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed(value: float, decimals: int = 3) -> str:
    return f"{value:z.{decimals}f}"


def significant(value: float, digits: int = 12) -> str:
    """With no trailing zeros. The default gives a setting as it was typed.

    >>> significant(0.125), significant(6.144e-06, 3)
    ('0.125', '6.14\\xa0×\\xa010⁻⁶')
    """
    mantissa, _, exponent = f"{value:z.{digits}g}".partition("e")
    return _scientific(mantissa, int(exponent)) if exponent else mantissa


def percent(share: float, decimals: int = 1) -> str:
    """With more decimals where these would give 0 or 100 for a share that is neither."""
    decimals = enough_digits(lambda shown: shown in (0, 100), [100 * share], decimals)
    return f"{fixed(100 * share, decimals)}\N{NO-BREAK SPACE}%"


def probability(log_odds: float, decimals: int = 3) -> str:
    """sigmoid(log_odds). Near 0 or 1 it shows two digits of the distance, which only the log-odds still hold."""
    if expit(-abs(log_odds)) >= 10**-decimals:
        return fixed(expit(log_odds), decimals)
    exponent, fraction = divmod(log_expit(-abs(log_odds)) / math.log(10), 1)
    if exponent >= LOWEST_PLAIN_POWER:
        return fixed(expit(log_odds), 1 - int(exponent))
    mantissa, _, carry = f"{10**fraction:.1e}".partition("e")
    distance = _scientific(mantissa, int(exponent) + int(carry))
    return distance if log_odds < 0 else f"1\N{NO-BREAK SPACE}−\N{NO-BREAK SPACE}{distance}"


def with_error(value: float, error: float, decimals: int) -> str:
    """With more decimals where these would hide the error. An error of NaN is left out."""
    if math.isnan(error):
        return fixed(value, decimals)
    decimals = enough_digits(lambda shown: shown == 0, [round(error, 9)], decimals)
    return f"{fixed(value, decimals)} ± {fixed(error, decimals)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def bracketed(text: str) -> str:
    """A number that follows an operator: in brackets if it is negative."""
    return f"({text})" if text.startswith("-") else text


def term(value: float, decimals: int = 3) -> str:
    return bracketed(fixed(value, decimals))


def enough_digits(result: Callable[..., object], inputs: Sequence[float], fewest: int, kind: str = "f") -> int:
    """The fewest decimals (significant digits if `kind` is "g") at which the inputs still give the same result.

    >>> enough_digits(lambda a, b: fixed(a + b, 1), [0.14, 0.14], fewest=1)  # 0.1 + 0.1 is not 0.3.
    2
    """
    true = result(*inputs)
    for digits in range(fewest, ALL_DIGITS):
        if result(*(float(f"{each:.{digits}{kind}}") for each in inputs)) == true:
            return digits
    return ALL_DIGITS


def true_minus(text: str) -> str:
    return re.sub(r"^(\(?)-(?=[\d.]+\b)", r"\1−", text)


def _scientific(mantissa: str, exponent: int) -> str:
    return f"{mantissa}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{str(exponent).translate(SUPERSCRIPTS)}"
