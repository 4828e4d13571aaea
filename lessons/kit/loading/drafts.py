"""One lesson on its way into a course: its code, its words, and the files to name if they have mistakes."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from lessons.kit.course import Course
from lessons.kit.lesson import Lesson
from lessons.kit.loading import changes, modules
from lessons.kit.loading.mistakes import blaming, located, unknown
from lessons.kit.loading.proofreading import mistakes_in_markdown
from lessons.kit.loading.references import References
from lessons.kit.loading.tables import Table, build, read_table, read_text, strings
from lessons.kit.maths import NUMBER
from lessons.kit.notes import Notes, Question
from lessons.kit.validation import mistakes_in_notes, mistakes_in_placing
from lessons.kit.values import check

PLAIN_TEXT = re.compile(r"title|lead|\w+\.[^.]+\.(id|label|demo|unit|set\..*)")  # Keys that hold no Markdown.


@dataclass(frozen=True)
class Draft:
    lesson: Lesson
    text_file: Path
    notes_file: Path
    known_numbers: frozenset[str] | None  # Those of the built-in text. None if the course changed nothing.

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each piece of Markdown, after the place to name for it."""
        yield str(self.text_file), self.lesson.text
        notes = asdict(self.lesson.notes)
        for key, text in strings(notes | {"questions": {each["id"]: each for each in notes["questions"]}}):
            if not PLAIN_TEXT.fullmatch(key):
                yield f"{self.notes_file}: {key}", text
        for figure in self.lesson.figures:
            yield f"{self.lesson.module}: {figure.name}", f"{figure.title}\n\n{figure.description}"

    def mistakes(self, course: Course) -> Iterator[str]:
        yield from located(self.text_file, mistakes_in_placing(self.lesson))
        yield from located(self.notes_file, mistakes_in_notes(self.lesson, course.glossary))
        yield from located(self.notes_file, self._bad_values())
        for place, text in self.texts():
            yield from (f"{place}: {cause}" for cause in mistakes_in_markdown(text, course))
        if self.known_numbers is not None:  # This runs the lesson. The tests have done so for the built-in ones.
            with blaming(Path(self.lesson.module)):
                facts = dict(self.lesson.facts())
            yield from self._bad_numbers(facts, {*facts, *self.known_numbers})

    def _bad_values(self) -> Iterator[str]:
        for group, presets in (("presets", self.lesson.notes.presets), ("steps", self.lesson.notes.steps)):
            for name, preset in presets.items():
                given = {key: value for key, value in preset.set.items() if key in self.lesson.linkable}
                good, problems = check(self.lesson, given)
                # The page takes a preset as it stands, without the cleaning that a link gets.
                problems += [f"write {key} = {value!r}" for key, value in good.items() if value != given[key]]
                problems += unknown("setting", preset.set, self.lesson.linkable)
                yield from (f"{group}.{name}: {problem}" for problem in problems)

    def _bad_numbers(self, facts: Mapping[str, str], known: set[str]) -> Iterator[str]:
        if others := [name for name, fact in facts.items() if not isinstance(fact, str)]:
            yield f"{self.lesson.module}: facts must be strings, unlike {', '.join(others)}"
            return
        used = [(place, NUMBER.findall(text)) for place, text in self.texts()]
        if wanted := {name for _, names in used for name in names} - known:
            known |= modules.live_numbers(self.lesson, wanted)
        for place, names in used:
            choices = facts if place.startswith(f"{self.notes_file}: teaching") else known  # /teach runs no lesson.
            yield from (f"{place}: {cause}" for cause in unknown("{{number}}", names, sorted(choices)))
        for question in self.lesson.notes.questions:
            for option in question.options if question.tolerance is not None else ():
                if not _is_number(NUMBER.sub(lambda match: facts.get(match[1], ""), option.text)):
                    cause = f"{option.text!r} must be a plain number or one of the facts ({', '.join(facts) or 'none'})"
                    yield f"{self.notes_file}: questions.{question.id} has a tolerance, so {cause}"


def own(package: str, folder: Path) -> Draft:
    """A lesson that the course brings."""
    lesson = modules.import_lesson(package, folder)
    modules.try_out(lesson)
    lesson = with_own_words(lesson)
    lesson = replace(lesson, text=_with_full_sources(lesson.text, package, folder))
    return Draft(lesson, folder / "text.md", folder / "notes.toml", frozenset())


def with_own_words(lesson: Lesson) -> Lesson:
    """The lesson with the text and the notes that lie beside its code."""
    notes_file = lesson.folder / "notes.toml"
    table = read_table(notes_file)
    return _worded(lesson, read_text(lesson.folder / "text.md"), table, notes_file, authored=table)


def built_in(folder: Path, references: References) -> Draft:
    lesson = modules.import_lesson("lessons", folder)
    text_file, notes_file = folder / "text.md", folder / "notes.toml"
    text, table = references.mend([read_text(text_file), read_table(notes_file)], lesson.slug)
    text = _with_full_sources(text, "lessons", folder)
    return Draft(_worded(lesson, text, table, notes_file, authored={}), text_file, notes_file, None)


def changed(folder: Path, references: References, package: str, changes_folder: Path) -> Draft:
    """A built-in lesson in the course's words."""
    changes.check_files(changes_folder)
    base = built_in(folder, references)
    text, text_file, notes_file = base.lesson.text, base.text_file, base.notes_file
    table, authored = references.mend(read_table(notes_file), base.lesson.slug), {}
    if (file := changes_folder / "notes.toml").exists():
        authored, notes_file = read_table(file), file
        removals: changes.Removals = build(changes.Removals, authored.pop("remove", {}), file, "remove")
        table = changes.change_notes(table, authored, removals, file)
        text = changes.remove_from_text(text, removals, file)
        text_file = file if removals.sections else text_file
    if (file := changes_folder / "text.md").exists():
        text, text_file = read_text(file), file
    if (file := changes_folder / "sections.md").exists():
        text, text_file = changes.change_sections(text, read_text(file), file), file
    lesson = _worded(base.lesson, _with_full_sources(text, package, changes_folder), table, notes_file, authored)
    known = frozenset(name for _, piece in base.texts() for name in NUMBER.findall(piece))
    return Draft(lesson, text_file, notes_file, known)


def _worded(lesson: Lesson, text: str, table: Table, notes_file: Path, authored: Table) -> Lesson:
    lesson = replace(lesson, text=text)
    notes: Notes = build(Notes, table | {"questions": []}, notes_file)
    by_name: Mapping[str, Question] = build(Mapping[str, Question], table.get("questions", {}), notes_file, "questions")
    placed = [name for kind, name, _ in lesson.blocks if kind == "question"]
    editions = {name: _edition(by_name[name]) for name in authored.get("questions", {})}
    questions = [
        replace(question, id=name, inline=name in placed, edition=editions.get(name, ""))
        for name, question in by_name.items()
    ]
    return replace(lesson, notes=replace(notes, questions=questions))


def _edition(question: Question) -> str:
    """It changes with all that gives a saved answer its meaning, and not with the feedback or the hint."""
    options = [(option.text, option.correct) for option in question.options]
    return hashlib.sha256(ascii((question.ask, options, question.tolerance, question.unit)).encode()).hexdigest()[:8]


def _with_full_sources(text: str, package: str, folder: Path) -> str:
    """`::: source .NAME` means a module in the lesson's folder."""
    return re.sub(r"^(:{3,} *source +)\.", lambda box: f"{box[1]}{package}.{folder.name}.", text, flags=re.MULTILINE)


def _is_number(text: str) -> bool:
    """Plain digits only: 1,000 could be one or a thousand."""
    return bool(re.fullmatch(r"[-−+]?\d*\.?\d+(e[-+]?\d+)?", text.strip()))
