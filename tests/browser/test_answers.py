"""What a student answers is marked as meant, counted once, and kept."""

import csv
import html
import io
import json
from decimal import Decimal

from app.pages.html import prose
from tests.support.course import COURSE

# What release 0.1.0 saved for /prior. This literal never changes.
VERSION_1 = {
    "sparsity": {"answer": "1", "correct": True, "attempts": 2},
    "conditional": {"answer": "0,73", "correct": False, "attempts": 1},
}
# The same for version 2.
VERSION_2 = {
    "": {"conditional": {"answer": "88 %", "correct": True, "attempts": 2, "first": "0.73"}},
    "J=0.9&hide=J&hide=h&parts=questions": {"sparsity": {"answer": "2", "correct": False, "attempts": 1, "first": "2"}},
}

READ = """async ([texts, options]) => {
  const { readNumber } = await import(new URL("site/typed-answers.js", document.querySelector("[src$='site.js']").src));
  return Object.fromEntries(texts.map((text) => [text, readNumber(text, options)]));
}"""


def saving(key, value):
    return f"localStorage['lattice-tutor:{key}'] ??= {json.dumps(json.dumps(value))}"


def answer(page, question, given):
    """Types a text and presses Enter, or picks an option by its number and clicks. Returns the feedback."""
    form = page.locator(f"[data-question={question}]")
    if isinstance(given, str):
        form.get_by_role("textbox").fill(given)
        form.get_by_role("textbox").press("Enter")
    else:
        form.get_by_role("radio").nth(given - 1).check()
        form.get_by_role("button").click()
    return form.locator(".feedback:visible").inner_text()


def summary(page, *columns):
    rows = csv.DictReader(io.StringIO(page.download("Download my answers").decode("utf-8-sig")))
    return [tuple(row[column] for column in columns) for row in rows]


def framed(visit, server, paths, attributes=""):
    page = visit("glossary", wait=False)
    frames = (f'<iframe src="{server.url}{html.escape(path)}" height="900" {attributes}></iframe>' for path in paths)
    page.set_content("".join(frames))
    return page, [page.frame_locator("iframe").nth(index) for index in range(len(paths))]


def test_feedback_goes_when_the_answer_changes(visit):
    page = visit("prior?parts=questions", wait=False)
    assert "Right." in answer(page, "sparsity", 1) and "Right." in answer(page, "conditional", "0.88")
    page.get_by_label("The scattered one").check()
    assert page.locator(".feedback:visible").count() == 1
    page.get_by_role("textbox").press("5")
    assert page.locator(".feedback:visible").count() == 0


def test_only_a_new_readable_answer_is_an_attempt_and_the_first_is_kept(visit):
    page = visit("critical?parts=questions", wait=False)
    predict = page.locator("[data-question=predict]")
    predict.get_by_role("button").click()
    assert predict.locator(".feedback:visible").inner_text() == "Please choose an answer."
    predict.get_by_role("radio").first.check()
    predict.get_by_role("button").dblclick()
    for text in ("", "0.9 or 1", "0.91", "0,910", "0.96 dB", "96 %"):
        answer(page, "yang", text)
    page.reload()
    answer(page, "predict", 2)
    rows = summary(page, "first_answer", "first_result", "answer", "result", "attempts")
    assert rows[0][0].startswith("Both will show") and rows[0][2].startswith("One will fill")
    assert rows[0][1::2] == ("wrong", "right") and rows[0][4] == "2"
    assert rows[1:] == [("0.91", "wrong", "0.96", "right", "2"), ("", "not answered", "", "not answered", "0")]


def test_spellings(visit):
    page = visit("glossary", wait=False)

    def read(texts, **options):
        return page.evaluate(READ, [texts, options])

    spellings = {
        0.96: "0,96|.96|+0.96|0.96.|96 %|96%|96\u202f%|24/25|24 / 25|9.6 e-1|9,6E−1|9.6×10^-1|9.6·10⁻¹|≈ 0.96|~0.96"
        "|p = 0.96|about 0.96|０．９６|０。９６|９６％|\u200e0.96 ",
        -1: "-1|−1|–1|—1|‐1|‑1|‒1|－１|- 1|(−1)|-2/2|2/-2|y = −1",
        1.5: "3/2|1 1/2|1½|1,500",
    }
    for value, texts in spellings.items():
        assert read(texts.split("|")) == {text: {"value": value} for text in texts.split("|")}
    for unit, value, texts in (
        ("dB", 10, ["10", "10 dB", "10db", "≈ 10 ｄＢ", "1e1 dB"]),
        ("bits per symbol", 0.57, ["0.57 bit", "0,57 bits", "0.57 bit/symbol", "0.57 Bits per symbol."]),
        ("%", 96, ["96", "96 %"]),
    ):
        assert read(texts, unit=unit) == {text: {"value": value} for text in texts}

    unclear = ["", "-", "1+1", "0.9-1.0", "1 2", "1/0", "1/2/3", "1,234.5", "10²", "0x10", "1e999", "1e", "<1", "3 dB"]
    assert [text for text, result in read(unclear).items() if "problem" not in result] == []
    for result in read(["0.39 nats", "57 %", "0.57 bits per second"], unit="bits per symbol").values():
        assert result == {"problem": "Please type one number, in bits per symbol."}
    assert "1.250 or 1250" in read(["1,250"], hasThousands=True)["1,250"]["problem"]


def test_every_numeric_question_takes_its_unit_and_both_edges_of_its_tolerance(visit):
    page = visit("glossary", wait=False)
    for lesson in COURSE:
        page.open(f"{lesson.slug}?parts=questions", wait=False)
        for question in (each for each in lesson.notes.questions if each.tolerance):
            [right] = (Decimal(prose(lesson).plain(option.text)) for option in question.options if option.correct)
            for side in (-1, 1):
                edge = right + side * Decimal(str(question.tolerance))
                assert "Right." in answer(page, question.id, f"{edge} {question.unit}"), (lesson.slug, edge)
                assert "Not quite." in answer(page, question.id, str(edge + side * Decimal("1e-6")))


def test_check_works_in_a_sandbox_without_forms(visit, server):
    _, [lesson] = framed(visit, server, ["prior?embed=1&parts=questions"], 'sandbox="allow-scripts allow-same-origin"')
    assert "Right." in answer(lesson, "sparsity", 1) and "Right." in answer(lesson, "conditional", "0.88")
    lesson.get_by_label("Given the white squares").check()
    lesson.get_by_label("Given the white squares").press("Enter")
    assert lesson.locator(".feedback.right:visible").count() == 3


def test_each_embed_keeps_its_own_answers(visit, server):
    paths = [f"prior?embed=1&parts=questions&{values}" for values in ("J=0.9&hide=J,h", "J=0.2", "J=0.2")]
    page, (strong, weak, twin) = framed(visit, server, paths)
    answer(strong, "conditional", "0.88")
    answer(weak, "conditional", "0.73")
    answer(twin, "sparsity", 2)
    for path, attempts, typed in (
        ("prior?hide=h,J&j=0,90&seed=1&theme=dark&embed=1&parts=questions", ["0", "1", "0"], "0.88"),
        (paths[1], ["1", "1", "0"], "0.73"),
        ("prior?J=0.9&parts=questions", ["0", "0", "0"], ""),
    ):
        page.open(path, wait=False)
        assert [count for (count,) in summary(page, "attempts")] == attempts
        assert page.get_by_role("textbox").input_value() == typed

    answer(page, "sparsity", 1)
    assert page.open("prior?J=0.1").get_by_label("The disc").is_checked()
    assert "2 of 3 questions right" in page.open("").inner_text(".cards a[href=prior]")


def test_version_1_opens_whole_everywhere_and_then_each_place_goes_its_own_way(visit):
    page = visit("", script=saving("answers:1:prior", VERSION_1))
    assert "1 of 3 questions right" in page.inner_text(".cards a[href=prior]")
    for path in ("prior?", "prior?embed=1&J=0.9&", "prior?embed=1&J=0.2&"):
        page.open(f"{path}parts=questions", wait=False)
        assert page.get_by_label("The disc").is_checked() and page.get_by_role("textbox").input_value() == "0,73"
        assert page.locator(".feedback:visible").count() == 2
        answer(page, "conditional", "0.88")
        page.reload()
        assert summary(page, "answer", "attempts", "first_answer", "first_result")[:2] == [
            ("The disc", "2", "", "not recorded"),
            ("0.88", "2", "0.73", "wrong"),
        ]


def test_version_2_opens_whole(visit):
    page = visit("prior?parts=questions", wait=False, script=saving("answers:2:prior", VERSION_2))
    assert summary(page, "answer", "attempts", "first_answer")[:2] == [("", "0", ""), ("0.88", "2", "0.73")]
    page.open("prior?embed=1&parts=questions&hide=h,J&J=0.9", wait=False)
    assert summary(page, "answer", "result")[:2] == [("The scattered one", "wrong"), ("", "not answered")]
