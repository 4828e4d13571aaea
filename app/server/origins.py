"""The hosts under which a page may open a socket."""

import re
from contextlib import suppress
from ipaddress import IPv6Address
from urllib.parse import urlsplit

from bokeh.server.tornado import BokehTornado
from bokeh.server.util import match_host
from bokeh.settings import settings

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def host_pattern(address: str) -> str:
    """A host or a whole pasted address as `name:port`, spelt as a browser would. With no port, any port matches."""
    try:
        with suppress(ValueError):
            address = f"[{IPv6Address(address)}]"
        parts = urlsplit(address if "//" in address else f"//{address}")
        name = parts.hostname or ""
        name = f"[{IPv6Address(name)}]" if ":" in name else name.encode("idna").decode()
        if re.fullmatch(r"[\w.*-]+|\[.+\]", name):
            return f"{name}:{parts.port or '*'}"
    except ValueError:
        pass
    raise ValueError(
        f"{address!r} is not a host to allow. Give --allow-websocket-origin or LATTICE_TUTOR_HOST "
        "a name such as tutor.example.edu or tutor.example.edu:8080."
    )


def allows(server: BokehTornado, origin: str, requested_host: str) -> bool:
    host = origin.lower().partition("//")[2]
    name = re.sub(r":\d+$", "", host)
    # A loopback page may always call its own address, whichever port Docker or ssh has mapped it to.
    if name in LOOPBACK and host == requested_host.lower():
        return True
    # `lattice-tutor serve` gives its own patterns, since Bokeh's list takes neither IPv6 nor "any port".
    patterns = server.settings.get("allowed_hosts") or settings.allowed_ws_origin() or server.websocket_origins
    spellings = [host] if host != name else [f"{name}:80", f"{name}:443"]  # Browsers leave these ports out.
    return any(match_host(spelling, pattern) for spelling in spellings for pattern in patterns)
