"""The error that netage raises for input it cannot use, and helpers that word it."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral
from typing import Any

_OPTION = re.compile(r"(?<=[ ('])--([a-z][a-z-]+)")
# An option's argument has its name, but for these. None is for the options that have no argument.
_ARGUMENTS = {
    **{"network-columns": "columns", "centrality": "centralities", "method": "methods", "marker": "markers"},
    **{"covariate": "covariates", "predictor": "predictors", "feature": "features", "map": "snp_genes"},
    **dict.fromkeys(("network", "expression", "control", "no-log", "study")),
}


class InputError(ValueError):
    """Input that netage cannot use. The message names the source, the place and the remedy.

    A remedy is worded for the command line, and a note in the traceback gives its form in Python.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        twins = {option: _ARGUMENTS.get(option, option.replace("-", "_")) for option in _OPTION.findall(message)}
        if named := [f"--{option} is {argument}=" for option, argument in twins.items() if argument]:
            self.add_note(f"In Python, {', '.join(named)}.")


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


def parted(names: str | Iterable[Any], known: Collection[str] = ()) -> list[Any]:
    """One name or several, as a list. A name is split at its commas, unless it is known as it stands."""
    listed = [names] if isinstance(names, str) else names
    return [
        part
        for name in listed
        for part in (
            [word.strip() for word in name.split(",") if word.strip()]
            if isinstance(name, str) and name not in known
            else [name]
        )
    ]


def chosen(kind: str, names: str | Iterable[str], known: Collection[str]) -> tuple[str, ...]:
    """Return the names without repeats, provided there is at least one and all are known. Commas may part them."""
    listed = tuple(dict.fromkeys(parted(names, known)))
    unknown = [name for name in listed if name not in known]
    if unknown or not listed:
        problem = f"Unknown {kind} {examples(unknown)}" if unknown else f"No {kind} was chosen"
        raise InputError(f"{problem}. Choose from {', '.join(known)}.")
    return listed
