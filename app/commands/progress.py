"""Runs a lesson's streams behind a progress bar."""

from collections.abc import Iterable

from tqdm import tqdm

from lessons.kit.lesson import Stream
from lessons.kit.results import Run
from lessons.kit.updates import Progress


def compute(run: Run, streams: Iterable[Stream], label: str) -> None:
    """The bar of a stream that reports no progress shows only the time passing."""
    with tqdm(desc=label, total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False, miniters=0) as bar:
        for step in run.follow(streams):
            is_reported = any(isinstance(update, Progress) for update in step)
            bar.update(run.progress.fraction - bar.n if is_reported else 0)
