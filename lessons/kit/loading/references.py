"""Keeps what the built-in lessons say of each other true in a course that reorders them or leaves some out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessons.kit.loading.tables import read_table

LINK = re.compile(r"\[([^\[\]]*)\]\(((?:files/)?([\w-]+)[^()\s]*)\)")
NUMBERED = re.compile(r"\b([Ll])essons? (\d+(?:(?:, | and )\d+)*)\b")
NEIGHBOURS = {"next lesson": 1, "last lesson": -1, "previous lesson": -1}
ABSENT = "(not in this course)"


@dataclass(frozen=True)
class References:
    built_in: Mapping[str, Path]  # The folders by slug, in the order that their texts assume.
    places: Mapping[str, int]  # The number in this course of each built-in lesson that it uses.

    def mend(self, value: Any, slug: str) -> Any:
        """The text, or the table of texts, of the built-in lesson `slug`."""
        if isinstance(value, dict):
            return {key: self.mend(each, slug) for key, each in value.items()}
        if isinstance(value, list):
            return [self.mend(each, slug) for each in value]
        if isinstance(value, str):
            return LINK.sub(lambda link: self._link(link, slug), NUMBERED.sub(self._numbers, value))
        return value

    def credit(self, sources: Mapping[str, Sequence[str]]) -> list[str]:
        """A sentence for each source that a lesson of this course follows."""
        sentences = []
        for source, slugs in sources.items():
            if numbers := [self.places[slug] for slug in slugs if slug in self.places]:
                sentences.append(f"L{_lessons(numbers)[1:]} follow{'s' * (len(numbers) == 1)} {source}.")
        return sentences

    def _link(self, link: re.Match[str], slug: str) -> str:
        words, address, target = link.groups()
        if target not in self.built_in:
            return link[0]
        if words in NEIGHBOURS and self.places.get(target) != self.places.get(slug, 0) + NEIGHBOURS[words]:
            words = f"{target} lesson"
        return f"[{words}]({address})" if target in self.places else f"{words} {ABSENT}"

    def _numbers(self, phrase: re.Match[str]) -> str:
        by_number = {str(number): slug for number, slug in enumerate(self.built_in, 1)}
        slugs = [by_number.get(number, "") for number in re.findall(r"\d+", phrase[2])]
        if not all(slugs):
            return phrase[0]
        numbers = [self.places[slug] for slug in slugs if slug in self.places]
        titles = [read_table(self.built_in[slug] / "notes.toml")["title"] for slug in slugs if slug not in self.places]
        present = [phrase[1] + _lessons(numbers)[1:]] if numbers else []
        return _listed(present + [f"“{title}” {ABSENT}" for title in titles])


def _lessons(numbers: Sequence[int]) -> str:
    first, last = min(numbers), max(numbers)
    if len(numbers) == last - first + 1 > 2:
        return f"lessons {first} to {last}"
    return f"lesson{'s' * (len(numbers) > 1)} {_listed([str(number) for number in sorted(numbers)])}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
