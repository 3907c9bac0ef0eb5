"""The libraries that are not always installed with netage."""

from importlib.util import find_spec

from netage.errors import InputError


def require(purpose: str, *libraries: str, extra: str | None = "cohort") -> None:
    """Say what to install, if one of these is not there: netage's `extra`, or with None the library itself."""
    if absent := [name for name in libraries if find_spec(name) is None]:
        remedy = f", from the {extra} extra. In netage's clone: pip install '.[{extra}]'"
        raise InputError(f"{purpose} needs {absent[0]}{remedy if extra else f': pip install {absent[0]}'}")
