"""Lessons printed to PDF, and read back as a reader would see them."""

from itertools import groupby

import numpy as np
import pypdfium2
import pytest

from lessons.kit.charts import Chart
from tests.support.course import COURSE
from tests.support.pages import LAPTOP, PHONE

ACTIVE = (254, 232, 56)
SCALE = 3  # Pixels a point.
SCREEN_ONLY = ("Copy link", "Download picture", "Download my answers", "Reset", "Right.", "Not quite", "Glossary")


def printed(page):
    return pypdfium2.PdfDocument(page.pdf(format="A4"))


def found(phrases, document):
    def letters(text):  # A PDF has no reliable spaces, and Bokeh writes each label twice over.
        return "".join(letter for letter, _ in groupby("".join(text.split())))

    text = letters("".join(sheet.get_textpage().get_text_range() for sheet in document))
    return [phrase for phrase in phrases if letters(phrase) in text]


def pixels(sheet, left, bottom, right, top):
    image, height = np.asarray(sheet.render(SCALE).to_pil().convert("RGB")).astype(int), sheet.get_height()
    rows = slice(round(SCALE * (height - top)), round(SCALE * (height - bottom)))
    return image[rows, round(SCALE * left) : round(SCALE * right)]


def box_of(sheet, words):
    text = sheet.get_textpage()
    text.count_rects(*text.search(words, match_case=True).get_next())
    return text.get_rect(0)


@pytest.mark.parametrize(("theme", "viewport"), [("dark", LAPTOP), ("light", PHONE)])
def test_a_handout_has_whole_pictures_coloured_legends_and_dark_text(visit, theme, viewport):
    page = visit("cleaning?seed=123456789", color_scheme=theme, viewport=viewport)
    mask = page.mask("truth", (32, 32))
    document = printed(page)
    sheet = document[0]

    truth, *others = (image.get_bounds() for image in sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    picture = pixels(sheet, *truth)
    rows, columns = (((np.arange(32) + 0.5) * length / 32).astype(int) for length in picture.shape[:2])
    assert ((picture[np.ix_(rows, columns)][..., 0] > 128) == mask).all()
    assert len(others) >= 2 and truth[2] - truth[0] > 140

    left, bottom, _, top = box_of(sheet, "active")
    assert (np.abs(pixels(sheet, left - 14, bottom, left, top) - ACTIVE).sum(axis=2) < 20).mean() > 0.3
    for words in ("Cleaning the evidence", "123456789", "Loopy BP", "Wrong antennas"):
        ink = pixels(sheet, *box_of(sheet, words))
        assert ink.min() < 110 and ink.max() == 255, words
    assert found(["Any positive function"], document)  # From a fold.


def test_crosses_that_a_phone_has_no_room_for_are_printed(visit):
    page = visit("cleaning?n1=64&n2=64", viewport=PHONE)
    assert page.locator("[data-name=belief].crowded").count() == 1
    sheet = printed(page)[0]
    belief = list(sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))[2]
    red, green, _ = np.asarray(belief.get_bitmap().to_pil().convert("RGB")).astype(int).T
    assert (red - green > 80).sum() > 100


def test_printing_gives_no_answer_away_and_leaves_the_page_as_it_was(visit):
    page = visit("cleaning", color_scheme="dark")
    blank = [sheet.render().to_numpy() for sheet in printed(page)]
    page.get_by_label("To save time").check()
    page.locator(".typed input").fill("0.434")
    for button in page.get_by_role("button", name="Check", exact=True).all():
        button.click()
    page.get_by_text("The same in Python").click()
    page.evaluate("document.activeElement.blur()")

    def state():
        page.settle()
        return page.drawing(), page.evaluate("[scrollY, [...document.querySelectorAll('details')].map((d) => d.open)]")

    before = state()
    answered = [sheet.render().to_numpy() for sheet in printed(page)]
    assert len(blank) == len(answered) and all(map(np.array_equal, blank, answered))
    assert state() == before


@pytest.mark.parametrize("lesson", COURSE, ids=lambda lesson: lesson.slug)
def test_every_chart_is_printed_without_being_scrolled_to_and_no_button_is(visit, lesson):
    page = visit(lesson.slug, viewport=PHONE)
    page.wait_for_function("!document.querySelector('figure:not(.drawn)')")
    page.settle()
    labels = [figure.y_label for figure in lesson.figures if isinstance(figure, Chart)]
    assert found([*labels, *SCREEN_ONLY], printed(page)) == labels
