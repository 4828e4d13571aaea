"""A message as bytes: one line of JSON, then its `payload`, if it has one. `transport/wire.js` is the other end."""

import json
from collections.abc import Mapping
from typing import Any


def encode(message: Mapping[str, Any]) -> bytes:
    head = {key: value for key, value in message.items() if key != "payload"}
    return b"\n".join([json.dumps(head).encode(), message.get("payload", b"")])


def decode(data: str | bytes) -> dict[str, Any]:
    """What is not a message becomes an empty one, which nothing answers."""
    try:
        head, _, payload = bytes(data).partition(b"\n")  # type: ignore[arg-type]
        return json.loads(head) | {"payload": payload}
    except (ValueError, TypeError, RecursionError):
        return {}
