"""A course's author is told what is wrong, and where."""

import os
import subprocess

import pytest

import lessons
from tests.support.own_courses import plan, starter, write
from tests.support.servers import BIN, ROOT

PLAN, TERMS = "course.toml", "glossary.toml"
CODE, TEXT, NOTES = "agreement/lesson.py", "agreement/text.md", "agreement/notes.toml"
CHANGES, SECTIONS = "prior/notes.toml", "prior/sections.md"
SEED = "seed = controls.Seed()"


def message(folder):
    with pytest.raises(ValueError) as raised:
        lessons.course(folder)
    return str(raised.value)


@pytest.mark.parametrize(
    ("file", "right", "wrong", "cause"),
    [
        (PLAN, "title =", "titel =", "unknown key 'titel'; there are title, parts, id, credit"),
        (PLAN, '"llr"', '"lrr"', "unknown lesson 'lrr'; there are agreement, prior, llr"),
        (PLAN, '"llr"', '"prior"', "'prior' is listed twice"),
        (PLAN, '"llr"', '"teach"', "cannot be named 'teach'"),
        (PLAN, '"llr"', '"Home"', "cannot be named 'home'"),
        (PLAN, '"llr"', '"week 1"', "may hold only a to z"),
        (PLAN, '["llr", "cleaning"]', '"llr"', "must be a list"),
        (PLAN, '["llr", "cleaning"]', "[]", "each heading a lesson"),
        (PLAN, "[parts]", "[parts", "at line 8"),
        (TERMS, "meaning =", "text =", "agreement.meaning is missing"),
        (TERMS, "1/2", r"\half", r"no command \half"),
        (TERMS, "1/2", "{{pair}}", "unknown {{number}} 'pair'"),
        (CODE, "def facts() ->", "def facts( ->", ", line 33: "),
        (CODE, "LESSON =", "LESON =", "must end with LESSON ="),
        (CODE, "import param", "import agreement", "line 3: ModuleNotFoundError: No module named 'agreement'. A les"),
        (CODE, "sweeps + 1", "sweeps / 0", "line 23: ZeroDivisionError"),
        (CODE, "*numbers(", "numbers(", "Is the * before numbers(...) missing?"),
        (CODE, "[mask], [chart]", "[mask]", "unknown figure or layer in an update: 'curve'; there are mask"),
        (CODE, '"main"', '"first"', "must be named 'main'"),
        (CODE, SEED, f"{SEED}; frame = controls.rows()", "cannot be named 'frame'"),
        (CODE, SEED, f"{SEED}; j = controls.rows()", "only in letter case"),
        (CODE, SEED, f"{SEED}; extra = param.Boolean()", "extra is a Boolean"),
        (CODE, SEED, f"{SEED}; extra = param.Number(0.5)", "extra needs both bounds"),
        (CODE, SEED, f"{SEED}; extra = param.Number(0.5, bounds=(0, 1))", "extra needs a step"),
        (CODE, '"pairs that agree"', '"", reveals=["j"]', "'curve' reveals: 'j'"),
        (CODE, "def sampling(J", "def sampling(H", "'H'; there are J, sweeps"),
        (CODE, "player=True", "controls=['sweep']", "control 'sweep'"),
        (CODE, "{{agree}} of", "{{agre}} of", "unknown {{number}} 'agre'"),
        (TEXT, "{{agree}}", "{{agre}}", "unknown {{number}} 'agre'; there are agree, pair"),
        (TEXT, "::: demo main", "::: demo first", "must start with '::: demo main'"),
        (TEXT, "## The idea", "::: demo local\n:::", "unknown demo 'local'; there are main"),
        (TEXT, "## The idea", "::: question pairs\n:::", "unknown question 'pairs'; there are pair"),
        (TEXT, "## The idea", "::: question pair", "needs one closing line"),
        (TEXT, "::: example", "::: sample", "'sample'; there are example"),
        (TEXT, "engine.mask_statistics", "engine.nothing", "'::: source engine.nothing' cannot be shown"),
        (TEXT, "$J$", r"$\frac{J}{2$", "braces do not pair up"),
        (TEXT, "$J$", "$J^$", "bad LaTeX in $J^$"),
        (TEXT, "glossary#coupling", "glossary#copling", "unknown term 'copling'"),
        (TEXT, "glossary#coupling", "critical", "unknown page 'critical'; there are prior, agreement"),
        (TEXT, "glossary#coupling", "prior?J=9", "from 0 to 2"),
        (TEXT, "glossary#coupling", "files/prior/a.csv", "unknown download 'a.csv'; there are mask.csv"),
        (NOTES, '"coupling"', '"copling"', "unknown term 'copling'"),
        (NOTES, "J = 0 }", "K = 0 }", "steps.coin: unknown setting 'K'; there are J, sweeps, seed"),
        (NOTES, "J = 0 }", "J = 7 }", "from 0 to 2"),
        (NOTES, "J = 0 }", 'J = "0,5" }', "write J = 0.5"),
        (NOTES, "correct = true, ", "", "questions.pair has no right option"),
        (NOTES, "correct = true", 'correct = "no"', "options[1].correct must be true or false"),
        (NOTES, 'text = "0.5"', 'text = "half"', "'half' must be a plain number or one of the facts (pair)"),
        (NOTES, "0.006", "-1", "0 or more"),
        (NOTES, "Relate $J$", r"Relate $\sigma$", "put LaTeX between single quotes"),
        (NOTES, "Relate $J$", r"Relate $\beta$", "put LaTeX between single quotes"),
        (NOTES, "Relate $J$", r"Relate $\tanh J$", "put LaTeX between single quotes"),
        (NOTES, "Relate $J$", r"Relate $\nu$", "put LaTeX between single quotes"),
        (NOTES, "Lesson 1.", "{{agree}}", "teaching.prerequisites: unknown {{number}} 'agree'; there are pair"),
        (CHANGES, '"checkerboard"', '"chess"', "'chess'; there are sparsity, conditional, checkerboard"),
        (CHANGES, 'questions = ["checkerboard"]', 'sections = ["Idea"]', "'Idea'; there are The idea"),
        (CHANGES, "[questions.flip]", "[question.flip]", "unknown key 'question'"),
        (SECTIONS, "{{clusters}}", "{{cluster}}", "unknown {{number}} 'cluster'"),
        (SECTIONS, "## Before you go on", "", "must start with a '## Heading'"),
        (SECTIONS, "Before you go on", "One antenna and its neighbours", "must keep '::: demo conditional'"),
    ],
)
def test_a_mistake_names_its_file_and_its_cause(tmp_path, file, right, wrong, cause):
    text = (starter(tmp_path) / file).read_text("utf-8")
    assert right in text
    said = message(write(tmp_path, {file: text.replace(right, wrong)}))
    assert [line for line in said.splitlines() if str(tmp_path / file) in line and cause in line], said


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("priors/notes.toml", "priors: it has no lesson.py, and is named after no built-in lesson (home, prior"),
        ("prior/text.md.txt", "unknown file 'text.md.txt'; there are notes.toml"),
        ("prior/text.md", "move sections.md into it"),
    ],
)
def test_a_misplaced_file_is_not_ignored(tmp_path, file, cause):
    assert cause in message(starter(tmp_path, {file: ""}))


def test_files_that_cannot_be_read(tmp_path):
    assert "lattice-tutor new DIR" in message(tmp_path)
    (starter(tmp_path) / TEXT).unlink()
    (tmp_path / TERMS).write_text("# Größe", "utf-16")
    said = message(tmp_path)
    assert "2 mistakes" in said and "text.md: No such file" in said and "glossary.toml: it is not UTF-8" in said


@pytest.mark.parametrize(
    "command", [["lattice-tutor", "serve"], ["panel", "serve", ROOT / "app/live.py", "--plugins", "app.plugin"]]
)
def test_a_server_stops_with_the_message_alone(tmp_path, command):
    environment = os.environ | {"LATTICE_TUTOR_COURSE": str(write(tmp_path, plan("priors")))}
    words = [BIN / command[0], *command[1:], "--port", "0"]
    ended = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=200)
    assert ended.returncode and "unknown lesson 'priors'" in ended.stderr and "Traceback" not in ended.stderr
