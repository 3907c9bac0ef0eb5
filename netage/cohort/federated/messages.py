"""What travels between the coordinator and a site: JSON, with arrays in base 64. Nothing in it is ever run."""

import base64
import io
import json
from typing import Any

import numpy as np

_ARRAY = "npy"


def encode(message: Any) -> bytes:
    return json.dumps(message, default=_plain, sort_keys=True).encode()


def decode(data: bytes) -> Any:
    return json.loads(data, object_hook=_restored)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    np.save(stream := io.BytesIO(), value, allow_pickle=False)
    return {_ARRAY: base64.b64encode(stream.getvalue()).decode()}


def _restored(record: dict[str, Any]) -> Any:
    if record.keys() != {_ARRAY}:
        return record
    return np.lib.format.read_array(io.BytesIO(base64.b64decode(record[_ARRAY])), allow_pickle=False)
