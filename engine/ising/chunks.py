"""How a long run of frames is cut up for streaming."""

CHUNK_SITES = 400_000


def frames_per_chunk(sites: int) -> int:
    return max(1, CHUNK_SITES // sites)
