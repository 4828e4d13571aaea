import numpy as np
import pytest

from lessons.typed_stencils import format_stencil, parse_stencil

BLUR = [[0, 0, 0], [0, 1, 0.5], [0, 0.5, 0.25]]
ROOT = 0.5**0.5


def one_row(*weights):
    return [[0, 0, 0], list(weights), [0, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "0 0 0; 0 1 0.5; 0 0.5 0.25",
        "[0, 0, 0; 0, 1, .5; 0, .5, .25];",
        "H = [1 0.5; ...\n     0.5 0.25]; % the head",
        "H =\n\n    1.0000    0.5000\n    0.5000    0.2500\n\n",
        "ans =\n   1.0e-03 *\n\n  1000 500\n  500 250",
        "[[1,0.5],[0.5,0.25]]",
        "taps = np.array([\n\t[1, 0.5],  # own row\n\t[0.5, 0.25],\n], dtype=np.float32)",
        "((1.0, 0.5), (0.5, 0.25))",
        "{{1, 1/2}, {1/2, 1 / 4}}",
        "[4 2; 2 1] / 4",
        "(1/4) * [4 2; 2 1]",
        "1\t0.5\r\n0.5\t0.25\r\n",
        "1\t0,5\n0,5\t0,25",
        "1;0,5\n0,5;0,25",
        "1,0.5\n0.5,0.25",
        "[1 0,5; 0,5 0,25]",
        " 1\xa05E-1;5e-1 +.25 ",
    ],
)
def test_one_stencil_reads_the_same_however_it_is_written(text):
    stencil = parse_stencil(text)
    assert np.array(stencil) == pytest.approx(np.array(BLUR))
    assert all(type(weight) is float for row in stencil for weight in row)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2", one_row(0, 2, 0)),
        ("1 −1", one_row(0, 1, -1)),
        ("[1,1]", one_row(0, 1, 1)),
        ("1,0,1", one_row(1, 0, 1)),
        ("0,5 1 0,5", one_row(0.5, 1, 0.5)),
        ("np.array([1, -1]) / np.sqrt(2)", one_row(0, ROOT, -ROOT)),
        ("1/√2 -1/sqrt(2)", one_row(0, ROOT, -ROOT)),
        ("1; -1", np.transpose(one_row(0, 1, -1))),
        ("1\n-1", np.transpose(one_row(0, 1, -1))),
        ("[1 -0.5i]", one_row(0, 1, -0.5j)),
        ("[1.0 -0.5j]", one_row(0, 1, -0.5j)),
        ("-i 1 1+2*j", one_row(-1j, 1, 1 + 2j)),
        ("1.0000 + 0.0000i   0.5000 - 0.2500i", one_row(0, 1, 0.5 - 0.25j)),
        ("[(1+0j), (0.5-0.25j)]", one_row(0, 1, 0.5 - 0.25j)),
    ],
)
def test_short_and_complex_stencils(text, expected):
    assert np.array(parse_stencil(text)) == pytest.approx(np.array(expected))


def test_whatever_numpy_or_the_tutor_prints_reads_back():
    random = np.random.default_rng(1)
    for trial in range(200):
        parts = random.normal(size=(2, 3, 3)).round(trial % 4) * (random.random((2, 3, 3)) < 0.7)
        stencil = (parts[0] + 1j * parts[1] if trial % 2 else parts[0]) * (1e-7 if trial % 5 == 0 else 1)
        assert np.array_equal(parse_stencil(format_stencil(stencil)), stencil)
        for text in (str(stencil), repr(stencil), str(stencil.tolist())):
            assert np.array(parse_stencil(text)) == pytest.approx(stencil, rel=1e-6, abs=0), text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "no weights"),
        ("1 2; 3", "equally long"),
        ("1 2 3 4 5 6 7 8 9", "is 1×9"),
        ("1 a", "'a' is not a number"),
        ("1 nan", "'nan' is not a number"),
        ("1 50%", "'50%' is not a number"),
        ("1 - 1", "'-' is not a number"),
        ("1 1/0", "finite"),
        ("1 1e999", "finite"),
        ("1,5", "could be"),
        ("0,5;1;0,5", "could be"),
        ("1\t\n\t1", "empty cell"),
        ("1,,1", "empty cell"),
        ("[[1, 2], [3, 4]", "brackets"),
        ("[1 2; 3 4]'", "transposed"),
        ("1 " * 1000, "1,000 characters"),
    ],
)
def test_a_bad_or_ambiguous_stencil_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_stencil(text)
