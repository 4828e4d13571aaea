import pytest

from lessons.kit.links import Link
from lessons.typed_numbers import parse_numbers
from tests.support.course import LESSONS

CLEANING = LESSONS["cleaning"]


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("J", "0,45", 0.45),
        ("j", " .5 ", 0.5),
        ("h", "−0.2", -0.2),
        ("N1", "16.0", 16),
        ("method", "Mean-Field", "mean-field"),
        ("snr_db", "+3", 3),
    ],
)
def test_values_are_read_as_people_type_them(key, text, value):
    link = Link.read(CLEANING, {key: text})
    assert link.problems == [] and {name.lower(): each for name, each in link.values.items()}[key.lower()] == value


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("n1", "100000", "a whole number from 1 to 256"),
        ("n1", "2.5", "a whole number"),
        ("seed", "1,000", "a whole number"),
        ("n1", "1e999", "a whole number"),
        ("J", "nan", "a number from 0 to 2"),
        ("J", "", "a number from 0 to 2"),
        ("method", "gibbs", "one of bp, mean-field, exact"),
        ("antenna", "0,3", "a row and a column"),
        ("painting", "32x32.AAAA", "copied whole"),
        ("n", "3", "no setting “n”"),
        ("name", "x", "no setting"),
        ("hide", "J,nothing", "no control “nothing”"),
        ("parts", "video", "no part “video”"),
        ("embed", "maybe", "1 or 0"),
    ],
)
def test_a_bad_value_is_named_and_the_good_ones_apply(key, text, cause):
    link = Link.read(CLEANING, {"h": "0.1", key: text, "n2": "7"})
    assert len(link.problems) == 1 and cause in link.problems[0]
    assert link.values == Link.read(CLEANING, {}).values | {"h": 0.1, "n2": 7}


def test_an_embed_shows_the_demo_unless_told_otherwise():
    assert Link.read(CLEANING, {"embed": "1", "utm_source": "mail"}).parts == ["demo"]
    link = Link.read(CLEANING, {"embed": "1", "parts": "Questions, text", "hide": "j,seed"})
    assert (link.parts, link.hidden, link.problems) == (["text", "questions"], ["J", "seed"], [])


@pytest.mark.parametrize("text", ["-10,0,8", "-10 0 8", "−10; 0; 8", "-10, 0, 8", "-10.0,0,8,"])
def test_lists_of_numbers(text):
    assert parse_numbers(text) == [-10, 0, 8]


def test_a_comma_that_could_be_decimal_is_not_guessed():
    with pytest.raises(ValueError, match=r"write 0\.5, or 0 5"):
        parse_numbers("0,5")
