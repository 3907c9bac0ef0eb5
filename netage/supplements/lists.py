"""A result's lists of predicted genes, as the supplements name and choose them."""

from collections.abc import Iterable

import numpy as np

from netage.errors import InputError, chosen
from netage.propagation.methods import INDUCED
from netage.result import Result
from netage.result.tables import POOLED, UNION
from netage.trends import Calls
from netage.validation.shuffled import Parts

PICKS = "picks"
Key = tuple[str, str]  # a method and a subnetwork


def checked_result(result: Result) -> Result:
    """The result, provided that it is one."""
    if not isinstance(result, Result):
        raise InputError("This takes a netage.Result, from netage.analyze or netage.load_result(folder).")
    return result


def label(key: Key) -> str:
    """``METHOD/SUBNETWORK``."""
    return "/".join(key)


def short_label(key: Key) -> str:
    """For a figure or a sentence: ``netwalk`` for the pooled list, and ``netwalk 25`` for a pick."""
    return key[0] if key[1] == POOLED else f"{key[0]} {key[1].removeprefix('threshold-')}"


def propagated(result: Result) -> dict[str, list[Key]]:
    """The propagation methods' reported subnetworks: the ``pooled`` ones, and the ``picks``."""
    keys = [key for key in result.reported if key[0] != INDUCED]
    return {POOLED: [key for key in keys if key[1] == POOLED], PICKS: [key for key in keys if key[1] != POOLED]}


def unions(result: Result) -> dict[Key, list[Key]]:
    """The lists that join several. That of the picks is the paper's NP-union."""
    return {(UNION, kind): keys for kind, keys in propagated(result).items() if len(keys) > 1}


def prediction_lists(result: Result) -> dict[Key, Calls]:
    """Those of the reported subnetworks, then their unions."""
    lists = {key: result.calls(*key) for key in result.reported}
    joined = {name: Calls(*np.any([lists[key] for key in keys], axis=0)) for name, keys in unions(result).items()}
    return lists | joined


def parts(result: Result, key: Key) -> Parts:
    """What a list or a union is made of."""
    return [(result.reported[part], len(result.genes(*part))) for part in unions(result).get(key, [key])]


def picked_by(result: Result, key: Key) -> set[str]:
    """The ground-truth sets that picked a list, or a part of a union."""
    rows = (result.rows("overlaps", *part) for part in unions(result).get(key, [key]))
    return {truth for each in rows for truth in each["truth"][each["picked"]]}


def has_truth(result: Result) -> bool:
    """Whether any set is more than a negative control."""
    return bool(result.truth.keys() - set(result.parameters.negative_controls))


def chosen_methods(result: Result, methods: str | Iterable[str] | None) -> tuple[str, ...]:
    """These of the result's methods. For None it is one: ``netwalk-star``, or else the first that propagates."""
    if methods is None:
        return (min(result.sweeps, key=lambda method: (method != "netwalk-star", method == INDUCED)),)
    return chosen("method", methods, result.sweeps)
