"""Scripts, styles and fonts: a fixed list, compressed once, under an address that changes with their content."""

import gzip
import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import bokeh

import static

STATIC = Path(static.__file__).parent
LIBRARIES = {"vendor/bokeh.js": Path(bokeh.__file__).parent / "server" / "static" / "js" / "bokeh.min.js"}
CONTENT_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
FILES = LIBRARIES | {
    path.relative_to(STATIC).as_posix(): path for path in sorted(STATIC.rglob("*")) if path.suffix in CONTENT_TYPES
}


@dataclass(frozen=True)
class Content:
    body: bytes
    type: str

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.body, compresslevel=6, mtime=0)


@cache
def asset(name: str) -> Content:
    path = FILES[name]
    return Content(path.read_bytes(), CONTENT_TYPES[path.suffix])


@cache
def version() -> str:
    return hashlib.sha256(b"".join(asset(name).body for name in FILES)).hexdigest()[:12]


def address(name: str) -> str:
    """Relative, like every address in a page, so that any path prefix works."""
    return f"assets/{version()}/{name}"
