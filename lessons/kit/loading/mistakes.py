"""How an author is told of a mistake: the file, the cause and the choices."""

import traceback
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Mistakes(ValueError):
    def __init__(self, *found: str) -> None:
        self.found = list(dict.fromkeys(found))
        several = "\n- ".join([f"The course has {len(self.found)} mistakes:", *self.found])
        super().__init__(self.found[0] if len(self.found) == 1 else several)


def unknown(what: str, used: Iterable[str], known: Collection[str]) -> Iterator[str]:
    return (f"unknown {what} {name!r}; there are {', '.join(known) or 'none'}" for name in used if name not in known)


def located(file: Path, causes: Iterable[str]) -> list[str]:
    return [f"{file}: {cause}" for cause in causes]


def refuse(found: Collection[str]) -> None:
    if found:
        raise Mistakes(*found)


@contextmanager
def collecting(found: list[str]) -> Iterator[None]:
    """Go on after a mistake, so that one start reports those of every file."""
    try:
        yield
    except Mistakes as mistakes:
        found += mistakes.found


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Report an exception in a lesson's code at the last line of that course's own that it passed."""
    try:
        yield
    except SyntaxError as error:
        raise Mistakes(f"{error.filename or file}, line {error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if _is_beside(Path(frame.filename), file)]
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else file
        raise Mistakes(f"{place}: {type(error).__name__}: {error}{_advice(error, file)}") from None


def _is_beside(source: Path, file: Path) -> bool:
    return source.is_relative_to(file.parent) or source.parent == file.parent.parent


def _advice(error: Exception, file: Path) -> str:
    name = (error.name or "").rpartition(".")[2] if isinstance(error, ModuleNotFoundError) else ""
    is_helper = name and (name == file.parent.name or (file.parent / f"{name}.py").exists())
    return ". A lesson imports its own modules with `from . import NAME`" if is_helper else ""
