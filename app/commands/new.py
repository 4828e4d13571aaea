"""`lattice-tutor new`."""

import secrets
from pathlib import Path

STARTER = Path(__file__).parents[1] / "starter-course"


def run(directory: Path) -> None:
    directory = directory.expanduser()
    if directory.is_file():
        raise ValueError(f"{directory} is a file. Name a new folder.")
    files = [file.relative_to(STARTER) for file in STARTER.rglob("*") if file.suffix in (".py", ".md", ".toml")]
    if taken := sorted({file.parts[0] for file in files if (directory / file.parts[0]).exists()}):
        raise ValueError(f"{directory} already has {', '.join(taken)}. Nothing was written. Name a new folder.")
    for file in files:
        (directory / file).parent.mkdir(parents=True, exist_ok=True)
        text = (STARTER / file).read_text(encoding="utf-8")
        (directory / file).write_text(text.replace("COURSE-ID", secrets.token_hex(4)), encoding="utf-8")
    folder = f'"{directory}"' if " " in str(directory) else directory
    print(f"""Wrote a course in {directory}:

  course.toml     its title, its parts and the order of its lessons
  home/           the words of the front page
  agreement/      a lesson of its own: code, text and questions
  prior/          changes to a built-in lesson
  glossary.toml   its own terms

Serve it, and restart after each edit:

  lattice-tutor serve --course {folder}""")
