"""What the text prints is true as printed: its sums add up, and rounding hides nothing."""

import random
import re
from decimal import Decimal, localcontext

import param
import pytest

from lessons.kit.formats import counted, percent, probability, significant, with_error
from tests.support.course import COURSE, LESSONS
from tests.support.results import Shown, last_place, read_numbers

LN_2 = Decimal(2).ln()


def sigmoid(x):
    return 1 / (1 + (-x).exp())


# Each equation of a lesson's text: the live number on its right, and its left side from the numbers that it names.
EQUATIONS = {
    "prior": [
        ("odds", lambda J, sum, h: 2 * J * sum + 2 * h),
        ("chance", lambda odds: sigmoid(odds)),
    ],
    "llr": [
        ("llr", lambda if_visible, if_hidden: (if_visible / if_hidden).ln()),
        ("chance", lambda llr, h: sigmoid(llr + 2 * h)),
        ("gain", lambda rho, T: rho / (1 + rho) * T),
        ("offset", lambda rho: (1 + rho).ln()),
        ("rayleigh_llr", lambda gain, offset: gain - offset),
        ("together", lambda own_llr, h, J, sum: sigmoid(own_llr + 2 * h + 2 * J * sum)),
    ],
    "cleaning": [
        ("local_field", lambda h, llr: h + llr / 2),
        ("total", lambda above, left, right, below: above + left + right + below),
        ("belief", lambda local_field, total: sigmoid(2 * local_field + 2 * total)),
    ],
    "free-energy": [
        ("free_energy", lambda log_z, sites: -log_z / sites),
        ("rate", lambda free_energy: (LN_2 - Decimal("0.5") + free_energy) / LN_2),
    ],
}
LARGEST = {"n1": 9, "n2": 9, "size": 8, "sweeps": 4}


def inputs_of(equation):
    return equation.__code__.co_varnames[: equation.__code__.co_argcount]


def typed_settings(lesson, chance):
    """Anywhere in each slider's range, with up to five decimals."""
    values = {"neighbours": f"{chance.randrange(16):04b}"}
    for key, parameter in lesson.parameters.items():
        if isinstance(parameter, param.Selector):
            values[key] = chance.choice(list(parameter.objects))
        elif isinstance(parameter, param.Integer):
            values[key] = chance.randint(parameter.bounds[0], LARGEST.get(key, parameter.bounds[1]))
        elif isinstance(parameter, param.Number):
            values[key] = round(chance.uniform(*parameter.bounds), chance.randrange(6))
    return values


def check_equations(slug, **values):
    shown = Shown(slug, **values)
    for result, equation in EQUATIONS[slug]:
        columns = [shown.texts(name) for name in (result, *inputs_of(equation))]
        for frame in range(len(columns[0])):
            [printed], *inputs = (read_numbers(texts[min(frame, len(texts) - 1)]) for texts in columns)
            with localcontext(prec=30 - min(last_place(printed).adjusted(), 0)):
                miss = abs(equation(*(each for [each] in inputs)) - printed)
                assert miss <= last_place(printed) * Decimal("0.500001"), (result, printed, inputs, values)
    for key in {"J", "h", "T"} & shown.state.keys():
        if shown.texts(key):
            assert shown.number(key) == shown.state[key]


@pytest.mark.parametrize("slug", EQUATIONS)
def test_every_printed_equation_follows_from_its_printed_numbers(slug):
    chance = random.Random(1)
    for _ in range(120):
        check_equations(slug, **typed_settings(LESSONS[slug], chance))


@pytest.mark.parametrize(
    "values", [{"T": 10}, {"T": 10, "snr_db": 4.77}, {"h": 0.125}, {"T": 20, "snr_db": 20, "h": 1}]
)
def test_the_sums_of_one_antenna(values):
    check_equations("llr", **values)


def test_a_ratio_of_three_is_printed_only_where_it_gives_the_result():
    assert [Shown("llr", T=10).text(name) for name in ("rho", "gain")] == ["3", "7.500"]
    assert [Shown("llr", T=10, snr_db=4.77).text(name) for name in ("rho", "gain")] == ["2.999", "7.499"]


@pytest.mark.parametrize("lesson", COURSE, ids=lambda lesson: lesson.slug)
def test_no_displayed_equation_with_live_numbers_goes_unchecked(lesson):
    checked = {name for result, equation in EQUATIONS.get(lesson.slug, []) for name in (result, *inputs_of(equation))}
    displayed = set(re.findall(r"\{\{(\w+)\}\}", "".join(lesson.text.split("$$")[1::2]))) - lesson.facts().keys()
    assert displayed - checked <= {"log_density"}  # A result of GBP, which enters no printed sum.


def plain(text):
    return text.replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (percent(12 / 256**2), "0.02 %"),
        (percent(1 - 1 / 256**2), "99.998 %"),
        (percent(0.004, 0), "0.4 %"),
        (percent(0), "0.0 %"),
        (percent(1), "100.0 %"),
        (probability(0), "0.500"),
        (probability(-8), "0.00034"),
        (probability(8), "0.99966"),
        (probability(20), "1 − 2.1 × 10⁻⁹"),
        (probability(-1000), "5.1 × 10⁻⁴³⁵"),
        (significant(6.144e-06, 3), "6.14 × 10⁻⁶"),
        (significant(-0.0), "0"),
        (with_error(0.999997, 0.000003, 4), "0.999997 ± 0.000003"),
        (with_error(1, 0, 4), "1.0000 ± 0.0000"),
        (counted(1, "antenna"), "1 antenna"),
        (counted(1024, "antenna"), "1,024 antennas"),
    ],
)
def test_formats(text, expected):
    assert plain(text) == expected


def test_a_few_wrong_bits_are_not_none():
    shown = Shown("channel", n1=256, n2=256, snr_db=10)
    assert 0 < shown.column("sweep_gbp")[-1] < 0.05
    assert shown.number("gbp") == pytest.approx(shown.column("sweep_gbp")[-1], rel=0.5)


def test_a_negative_free_energy_has_no_brackets():
    assert re.fullmatch(r"−0\.\d+", Shown("free-energy", snr_db=-10).text("free_energy"))


@pytest.mark.parametrize("lesson", COURSE, ids=lambda lesson: lesson.slug)
def test_no_count_that_can_be_one_stands_before_a_plural(lesson):
    texts = [lesson.text, *(figure.description for figure in lesson.figures)]
    counts = re.findall(r"\{\{(\w+)\}\}\** (?:antennas|clusters|steps|masks|bits|sweeps|lattices)\b", " ".join(texts))
    assert set(counts) - lesson.facts().keys() <= {"data_diameter", "model_diameter"}  # These have decimals.
