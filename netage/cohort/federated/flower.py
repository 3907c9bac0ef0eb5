"""What the coordinator and the sites share of Flower. Importing this turns off its telemetry and update checks.

Flower's own programs let anyone who can connect submit an app, which every site then runs. So netage uses only its
Fleet API: the coordinator serves nothing else, and a site never fetches an app. That rests on Flower's inner modules,
which is why its version is pinned.
"""

import logging
import os
import time
from typing import Any
from uuid import uuid4

from netage.errors import InputError
from netage.extras import require

require("A federation across a network", "flwr", extra="federated")
os.environ |= {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}

from flwr.app import ConfigRecord, Message, Metadata, RecordDict  # noqa: E402
from flwr.proto.message_pb2 import ObjectTree  # noqa: E402

logging.getLogger("flwr").setLevel(logging.CRITICAL)
PORT = 9092
_WEEK = 7 * 86400


def wrapped(data: bytes, run: int, sender: int, receiver: int, reply_to: Any = None) -> tuple[Message, ObjectTree]:
    """One of netage's messages as one of Flower's."""
    now, name = time.time(), uuid4().hex + uuid4().hex
    lasts = _WEEK if reply_to is None else reply_to.created_at + reply_to.ttl - now - 1
    about = Metadata(
        run, name, sender, receiver, "" if reply_to is None else reply_to.message_id, "", now, lasts, "query"
    )
    return Message(content=RecordDict({"netage": ConfigRecord({"data": data})}), metadata=about), ObjectTree(
        object_id=name
    )


def unwrapped(message: Any) -> bytes:
    try:
        return bytes(message.content["netage"]["data"])
    except (KeyError, TypeError, ValueError):
        return b""


def host_and_port(address: str) -> tuple[str, int]:
    host, colon, port = address.rpartition(":")
    if not colon:
        return address, PORT
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"An address must be like coordinator.example.org:{PORT}, not {address!r}.")
    return host, int(port)
