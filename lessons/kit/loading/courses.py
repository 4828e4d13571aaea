"""Puts a course together from its plan, its own folders and the built-in lessons."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lessons.kit.course import RESERVED_ROUTES, Course
from lessons.kit.glossary import Entry
from lessons.kit.lesson import slug_of
from lessons.kit.loading import changes, drafts
from lessons.kit.loading.mistakes import Mistakes, collecting, located, refuse, unknown
from lessons.kit.loading.modules import open_package
from lessons.kit.loading.proofreading import addresses, mistakes_in_markdown
from lessons.kit.loading.references import References
from lessons.kit.loading.tables import build, read_table
from lessons.kit.maths import NUMBER

HOME = "home"


@dataclass(frozen=True)
class Plan:
    """The contents of `course.toml`."""

    title: str
    parts: Mapping[str, Sequence[str]]
    id: str = ""
    credit: str = ""

    @property
    def slugs(self) -> list[str]:
        return [slug_of(name) for part in self.parts.values() for name in part]


@dataclass(frozen=True)
class Library:
    """The built-in course, on which every other draws."""

    folder: Path
    plan: Plan
    sources: Mapping[str, Sequence[str]]  # What each lesson follows, for the footer.

    @property
    def lessons(self) -> dict[str, Path]:
        return {slug_of(name): self.folder / name for part in self.plan.parts.values() for name in part}


def load_built_in(library: Library) -> Course:
    refuse(located(library.folder / "__init__.py", _mistakes_in_plan(library.plan, list(library.lessons))))
    return _assemble(library, library.plan, {}, None)


def load_folder(library: Library, folder: Path) -> Course:
    file = folder / "course.toml"
    if not file.is_file():
        raise Mistakes(f"There is no {file}. `lattice-tutor new DIR` writes a course to start from.")
    plan: Plan = build(Plan, read_table(file), file)
    folders = {
        slug_of(each.name): each
        for each in sorted(folder.glob("[!._]*"))
        if any((each / name).is_file() for name in ("lesson.py", *changes.FILES))
    }
    own = [slug for slug, each in folders.items() if _has_code(each) and slug != HOME]
    found = located(file, _mistakes_in_plan(plan, list(dict.fromkeys([*own, *library.lessons]))))
    for slug in sorted(folders.keys() - {*own, *library.lessons, HOME}):
        choices = ", ".join([HOME, *library.lessons])
        found.append(f"{folders[slug]}: it has no lesson.py, and is named after no built-in lesson ({choices})")
    refuse(found)
    return _assemble(library, replace(plan, id=plan.id or plan.title), folders, folder)


def _mistakes_in_plan(plan: Plan, available: Sequence[str]) -> Iterator[str]:
    if not plan.title.strip():
        yield "the title is empty"
    if not plan.parts or not all(plan.parts.values()):
        yield f"[parts] needs a heading, and each heading a lesson; there are {', '.join(available)}"
    for slug in dict.fromkeys(plan.slugs):
        if slug in RESERVED_ROUTES:
            yield f"a lesson cannot be named {slug!r}; the server itself uses {', '.join(RESERVED_ROUTES)}"
        elif not re.fullmatch(r"[a-z0-9][a-z0-9-]*", slug):
            yield f"{slug!r} becomes an address, so it may hold only a to z, digits, - and _"
        elif plan.slugs.count(slug) > 1:
            yield f"{slug!r} is listed twice"
        else:
            yield from unknown("lesson", [slug], available)


def _assemble(library: Library, plan: Plan, folders: Mapping[str, Path], root: Path | None) -> Course:
    borrowed = [slug for slug in plan.slugs if not (slug in folders and _has_code(folders[slug]))]
    references = References(library.lessons, {slug: plan.slugs.index(slug) + 1 for slug in borrowed})
    package = open_package(root) if root else ""
    originals = library.lessons | {HOME: library.folder / HOME}

    def draft(slug: str) -> drafts.Draft:
        if slug not in folders:
            return drafts.built_in(originals[slug], references)
        if _has_code(folders[slug]):
            return drafts.own(package, folders[slug])
        return drafts.changed(originals[slug], references, package, folders[slug])

    found: list[str] = []
    pages, own_terms = {}, {}
    for slug in (HOME, *plan.slugs):
        with collecting(found):
            pages[slug] = draft(slug)
    if root and (root / "glossary.toml").exists():
        with collecting(found):
            own_terms = _read_glossary(root / "glossary.toml")
    refuse(found)

    course = Course(
        plan.title,
        pages[HOME].lesson,
        {heading: [pages[slug_of(name)].lesson for name in part] for heading, part in plan.parts.items()},
        _read_glossary(library.folder / "glossary.toml") | own_terms,
        plan.id,
        " ".join([plan.credit, *references.credit(library.sources)]).strip(),
    )
    for page in pages.values():
        with collecting(found):
            found += page.mistakes(course)
    if root:
        found += located(root / "course.toml", _mistakes_outside_lessons("credit", plan.credit, course))
        for name, entry in own_terms.items():
            text = f"{entry.heading}\n\n{entry.meaning}"
            found += located(root / "glossary.toml", _mistakes_outside_lessons(name, text, course))
    refuse(found)

    texts = [text for page in pages.values() for _, text in page.texts()]
    return replace(course, glossary=_terms_in_use(course, own_terms, texts))


def _mistakes_outside_lessons(key: str, text: str, course: Course) -> Iterator[str]:
    causes = [*mistakes_in_markdown(text, course), *unknown("{{number}}", NUMBER.findall(text), ())]
    return (f"{key}: {cause}" for cause in causes)


def _terms_in_use(course: Course, own: Mapping[str, Entry], texts: Sequence[str]) -> dict[str, Entry]:
    """The course's own terms, and the built-in ones that it lists or links to, in alphabetical order."""
    texts = [*texts, course.credit, *(entry.meaning for entry in course.glossary.values())]
    linked = {address.removeprefix("glossary#") for text in texts for address in addresses(text) if "#" in address}
    used = {*own, *linked, *(term for lesson in course.pages.values() for term in lesson.notes.terms)}
    entries = sorted(course.glossary.items(), key=lambda item: item[1].heading.lower())
    return {name: entry for name, entry in entries if name in used}


def _read_glossary(file: Path) -> dict[str, Entry]:
    return build(Mapping[str, Entry], read_table(file), file)


def _has_code(folder: Path) -> bool:
    return (folder / "lesson.py").is_file()
