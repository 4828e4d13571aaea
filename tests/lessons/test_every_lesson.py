"""What must hold for any lesson, including the next one."""

import itertools
import re

import numpy as np
import param
import pytest

import lessons
from app.pages import html as pages
from lessons.kit import Refusal
from lessons.kit.lesson import call
from lessons.kit.values import check
from tests.support.course import COURSE, GLOSSARY, LESSONS
from tests.support.results import Shown, last_place, read_numbers

every_lesson = pytest.mark.parametrize("lesson", COURSE, ids=lambda lesson: lesson.slug)


def html_of(lesson):
    return pages.lesson_page(lessons.course(), lesson, ()).body.decode()


def first_steps(lesson, values, count=3, rounds=1):
    state = lesson.state(values)
    for stream in (*lesson.streams, *lesson.studies):
        for step in itertools.islice(filter(None, call(stream, state)), count if stream in lesson.streams else rounds):
            yield from step


@every_lesson
def test_it_has_all_its_parts(lesson):
    notes = lesson.notes
    assert notes.objectives and notes.summary and notes.presets and len(notes.steps) >= 3
    assert not notes.presets.keys() & notes.steps.keys()
    assert notes.teaching.prerequisites and notes.teaching.misconceptions and notes.teaching.assignments
    assert all(f"::: {box}" in lesson.text for box in ("demo main", "example", "mistake", "fold"))
    assert sorted(key for demo in lesson.demos for key in lesson.controls_of(demo)) == sorted(lesson.parameters)


@every_lesson
def test_its_questions_have_one_right_answer_and_a_number_from_the_engine(lesson):
    questions, facts = lesson.notes.questions, lesson.facts()
    numeric = [question for question in questions if question.tolerance]
    assert len(questions) >= 3 and numeric
    for question in questions:
        assert sum(option.correct for option in question.options) == 1
        assert len({option.feedback for option in question.options}) == len(question.options)
    for question in numeric:
        assert next(option.text for option in question.options if option.correct).strip("{}") in facts
        values = sorted(float(pages.prose(lesson).plain(option.text)) for option in question.options)
        assert np.diff(values).min() > 2 * question.tolerance and question.hint


@every_lesson
def test_its_presets_are_valid_links(lesson):
    for preset in (lesson.notes.presets | lesson.notes.steps).values():
        assert check(lesson, preset.set) == (preset.set, []) and preset.demo in lesson.demos


@every_lesson
def test_every_live_number_is_filled_and_every_update_has_a_target(lesson):
    targets = {(update.slot, update.name) for update in first_steps(lesson, {}, count=1000, rounds=2)}
    wanted = set(re.findall(r'data-(?:number|query)="(\w+)"', html_of(lesson)))
    assert wanted == {name for slot, name in targets if slot == "number"}
    names = [each.name for each in (*lesson.figures, *lesson.layers)]
    assert len(set(names)) == len(names)
    assert {name for slot, name in targets if slot != "number"} <= {*names, ""}


@pytest.mark.parametrize("name", [*LESSONS, "glossary", "teach"])
def test_every_formula_is_typeset_and_every_link_leads_somewhere(name):
    html = html_of(LESSONS[name]) if name in LESSONS else pages.plain_page(lessons.course(), name).body.decode()
    text = re.sub(r"<(script|pre)\b.*?</\1>|<[^>]+>", "", html, flags=re.DOTALL)
    assert not re.findall(r"\$|\\[a-zA-Z]+|\{\{|:::", text)
    for page, term in re.findall(r'<a href="([\w-]+)(?:#([\w-]+))?"', html):
        assert page in (*LESSONS, "glossary", "teach") and (not term or term in GLOSSARY)


def test_every_term_of_the_glossary_belongs_to_a_lesson():
    assert {term for lesson in COURSE for term in lesson.notes.terms} == GLOSSARY.keys()


def corners(lesson):
    """Each slider at each end and each menu's choices, then a seeded sample of the joint corners."""
    ends = {
        key: list(parameter.objects if isinstance(parameter, param.Selector) else parameter.bounds)
        for key, parameter in lesson.linkable.items()
        if not isinstance(parameter, param.String)
    }
    yield from ({key: value} for key, values in ends.items() for value in values)
    random = np.random.default_rng(0)
    yield from ({key: values[end] for key, values in ends.items()} for end in (0, -1))
    yield from ({key: values[random.integers(len(values))] for key, values in ends.items()} for _ in range(8))


@every_lesson
def test_the_corners_of_the_sliders_give_finite_results(lesson):
    for values in corners(lesson):
        updates = []
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                updates.extend(first_steps(lesson, values))
        except Refusal as refusal:
            assert re.search("no finite fit|cannot tell J from h|exact posterior needs", str(refusal)), values
        for update in updates:
            assert not re.search(r"\b(nan|inf)\b", " ".join(getattr(update, "texts", []))), (values, update)
            assert not np.isinf(getattr(update, "y", 0)).any(), (values, update)


# The live numbers that each lesson's Python prints, in its order.
REPRODUCED = {
    "prior": ["share"],
    "llr": ["chance", "together"],
    "cleaning": ["wrong"],
    "critical": ["plus", "minus"],
    "estimation": ["final"],
    "calibration": ["fit_J", "fit_h"],
    "channel": ["bp", "lmmse", "factor", "gbp"],
    "free-energy": ["free_energy", "rate"],
    "information-rate": ["sir"],
    "shaping": ["rate", "ceiling"],
}


@every_lesson
def test_its_python_reproduces_the_numbers_on_the_page(lesson, capsys):
    menus = {key: list(each.objects) for key, each in lesson.parameters.items() if isinstance(each, param.Selector)}
    small = {"realisations": 10, "size": 8} if "realisations" in lesson.parameters else {}
    for values in [
        {"seed": 5},
        {"n1": 9, "n2": 14, "snr_db": -3, "h": 0.03},
        *({key: choice, "n1": 9} for key in menus for choice in menus[key][1:]),
    ]:
        shown = Shown(lesson.slug, [study.__name__ for study in lesson.studies] if small else [], **values, **small)
        exec(call(lesson.code, shown.state), {})
        on_the_page = [each for name in REPRODUCED[lesson.slug] for each in read_numbers(shown.text(name))]
        for ours, theirs in zip(on_the_page, read_numbers(capsys.readouterr().out), strict=True):
            # Both are roundings of one value, so with the same decimals they are equal.
            assert abs(ours - theirs) < (last_place(ours) + last_place(theirs)) / 2, values
