"""The error that netage raises for input it cannot use, and helpers that word it."""

from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral


class InputError(ValueError):
    """Input that netage cannot use. The message names the source, the place and the remedy."""


def examples(items: Iterable[object], limit: int = 3) -> str:
    """Quote the first few items, for a message.

    >>> examples(["a", "b", "c", "d"])
    "'a', 'b', 'c', ..."
    """
    shown = [repr(str(item)[:60]) for item in islice(items, limit + 1)]
    return ", ".join(shown[:limit] + ["..."] * (len(shown) > limit))


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return the option as an int, provided it is a whole number from `low` to `high`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def fraction(name: str, value: float) -> float:
    """Return the option as a float, provided it lies strictly between 0 and 1."""
    if not 0 < value < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}.")
    return float(value)


def chosen(kind: str, names: str | Iterable[str], known: Collection[str]) -> tuple[str, ...]:
    """Return the names without repeats, provided there is at least one and all are known."""
    listed = tuple(dict.fromkeys([names] if isinstance(names, str) else names))
    unknown = [name for name in listed if name not in known]
    if unknown or not listed:
        problem = f"Unknown {kind} {examples(unknown)}" if unknown else f"No {kind} was chosen"
        raise InputError(f"{problem}. Choose from {', '.join(known)}.")
    return listed
