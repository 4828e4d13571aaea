"""How many threads can compute at once. Every pool is sized from here."""

from functools import cache


@cache
def usable_cores() -> int:
    """The machine's cores, cut to this process's affinity and to its container's CPU quota."""
    import joblib  # Not at the top: it is slow to import, and most calls of the engine need no pool.

    return joblib.cpu_count()
