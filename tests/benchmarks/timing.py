"""Side-by-side timing. Rivals take turns, so that a noisy machine slows them alike."""

import time


def best_seconds(*rivals, rounds=7):
    """The shortest time of each function, after one call to warm it."""
    for rival in rivals:
        rival()
    best = [float("inf")] * len(rivals)
    for _ in range(rounds):
        for index, rival in enumerate(rivals):
            start = time.perf_counter()
            rival()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def report(job, measured, target="", met=None):
    """Print one row of a Markdown table."""
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"| {job} | {measured} | {target} | {verdict} |", flush=True)
