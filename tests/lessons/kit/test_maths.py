from lessons.kit.maths import typeset


def test_words_in_a_formula_stay_text():
    html = typeset(r"\text{<b>R&D} < \alpha", {"display_mode": False})
    assert "<mtext>&lt;b&gt;R&amp;D</mtext><mo>&#x0003C;</mo><mi>&#x003B1;</mi>" in html
