"""Finding a method by its name, and holding it to the contract.

A method is a function ``f(study, *, thresholds)`` that gives, for each group and edge, the threshold at which
the edge enters (0 for never). Later stages see nothing else of it.
"""

import copy
import inspect
import pkgutil
import re
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from netage.arrays import Ints
from netage.errors import InputError, chosen, examples, fraction, parted, whole_number
from netage.propagation import rivals
from netage.propagation.cuts import ENTRY_TYPE, MAX_THRESHOLDS
from netage.propagation.hotnet2 import HOTNET2_RESTART, hotnet2
from netage.propagation.induced import induced
from netage.propagation.netwalk import NETWALK_RESTART, netwalk
from netage.propagation.sweep import Sweep
from netage.study import Study

MethodLike = str | Callable[..., Any]
MethodsLike = MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike]

INDUCED = "induced"
METHODS: dict[str, Callable[..., Ints]] = {
    INDUCED: induced,
    "netwalk": partial(netwalk, star=False),
    "netwalk-star": partial(netwalk, star=True),
    "hotnet2": partial(hotnet2, star=False),
    "hotnet2-star": partial(hotnet2, star=True),
}
RIVALS: dict[str, Callable[..., Ints]] = {
    "random-walk": rivals.random_walk,
    "heat-diffusion": rivals.heat_diffusion,
    "product": rivals.product,
}
_BUILT_IN = METHODS | RIVALS
_RESTARTS = {
    **dict.fromkeys(("netwalk", "netwalk-star"), NETWALK_RESTART),
    **dict.fromkeys(("hotnet2", "hotnet2-star"), HOTNET2_RESTART),
    "random-walk": rivals.WALK_RESTART,
}
_ENTRY_POINTS = "netage.methods"
_RESERVED = {*_BUILT_IN, "union", "expression", "degree"}  # the last three name lists in the tables
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")  # it also names files, on any system


class Method(NamedTuple):
    """A method's function under its name."""

    name: str
    function: Callable[..., Any]

    @property
    def is_built_in(self) -> bool:
        return self.name in _BUILT_IN

    def sweep(self, study: Study, thresholds: int, restart: float | None = None) -> Sweep:
        """Run it, on the workers that are active."""
        thresholds = threshold_count(self.name, thresholds)
        options = {"thresholds": thresholds} | ({} if restart is None else {"restart": restart})
        try:
            # A user's function might scale the adjacency matrix in place, say.
            entry = self.function(study if self.is_built_in else copy.deepcopy(study), **options)
            return Sweep(study, self.name, thresholds, _checked_entry(entry, study, thresholds))
        except Exception as error:
            if self.is_built_in:
                raise
            raise InputError(f"The method {self.name} {_failure(error)}.") from error


def installed() -> list[str]:
    """The names of the methods that other packages offer."""
    return sorted(entry_points(group=_ENTRY_POINTS).names - _RESERVED)


def find_methods(given: MethodsLike) -> dict[str, Method]:
    """Each by its name. A mapping gives them names."""
    listed = [given] if isinstance(given, str) or callable(given) else given
    named = listed.items() if isinstance(listed, Mapping) else ((None, each) for each in parted(listed))
    methods: dict[str, Method] = {}
    for name, each in named:
        method = _find(each, name)
        if methods.setdefault(method.name, method) != method:
            raise InputError(f'Two methods are called {method.name}. Name them: methods={{"name": function, ...}}.')
    chosen("method", methods, methods or _BUILT_IN)
    return methods


def _find(given: MethodLike, name: str | None) -> Method:
    function = _load(given) if isinstance(given, str) else given
    if not callable(function):
        raise InputError(f"The method {examples([given])} is not a function.")
    if name is None:
        own = given.rpartition(":")[2] if isinstance(given, str) else getattr(given, "__name__", "")
        as_built_in = [known for known, each in _BUILT_IN.items() if each is function]
        name = as_built_in[0] if as_built_in else own.rpartition(".")[2].strip("_").lower().replace("_", "-")
    if name in _BUILT_IN and _BUILT_IN[name] is function:
        return Method(name, _BUILT_IN[name])
    if not _NAME.fullmatch(str(name)) or name in _RESERVED:
        raise InputError(
            f"A method cannot be called {examples([name])}. It needs a name of its own, of up to 40 small letters, "
            'digits and dashes. Rename the function, or give methods={"name": function}.'
        )
    try:
        inspect.signature(function, follow_wrapped=False).bind("study", thresholds=1)
    except TypeError:
        raise InputError(
            f"The method {name} does not take (study, *, thresholds). If it gives weights, put @netage.edge_method or "
            "@netage.gene_method above it."
        ) from None
    return Method(name, function)


def _load(name: str) -> Any:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    if ":" not in name and name not in installed():
        raise InputError(
            f"Unknown method {examples([name])}. Choose from {', '.join([*_BUILT_IN, *installed()])}, or name a "
            "function as package.module:function."
        )
    try:
        return pkgutil.resolve_name(name) if ":" in name else entry_points(group=_ENTRY_POINTS)[name].load()
    except Exception as error:
        raise InputError(f"The method {name} cannot be loaded ({type(error).__name__}: {error}).") from error


def _failure(error: Exception) -> str:
    """What went wrong, and at which line of the user's own code."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(__file__).parents[1] not in Path(frame.filename).parents]
    if isinstance(error, InputError) and not theirs:
        return str(error)
    place = f" at {Path(theirs[0].filename).name}, line {theirs[0].lineno}" if theirs else ""
    return f"failed{place} ({type(error).__name__}: {error})"


def _checked_entry(given: Any, study: Study, thresholds: int) -> Ints:
    entry, shape = np.asarray(given), (len(study.ages), len(study.network.pairs))
    if entry.shape != shape:
        raise InputError(f"gave {'nothing' if given is None else entry.shape}, where groups × edges are {shape}")
    if entry.dtype.kind not in "biuf" or not ((entry >= 0) & (entry <= thresholds) & (entry % 1 == 0)).all():
        raise InputError(
            f"gave NaN or other values that are not whole numbers from 0 to {thresholds}. For weights, use "
            "@netage.edge_method(all_at_once=True)"
        )
    return np.ascontiguousarray(entry, ENTRY_TYPE)


def threshold_count(method: str, thresholds: int) -> int:
    """How many thresholds the method's sweep has, when this many are asked for."""
    thresholds = whole_number("thresholds", thresholds, 1, MAX_THRESHOLDS)
    return 1 if method == INDUCED else thresholds


def checked_restart(methods: Sequence[str], restart: Mapping[str, float]) -> dict[str, float]:
    """The restart probability of each method that has one: the one given, or its default."""
    if not isinstance(restart, Mapping):
        raise InputError('restart must name its method, as in restart={"netwalk-star": 0.05}.')
    walks = [method for method in methods if method in _RESTARTS]
    others = [method for method in restart if method not in walks]
    if others:
        raise InputError(f"A restart is given for {examples(others)}, which is not a chosen method with a walk.")
    return {method: fraction("restart", restart.get(method, _RESTARTS[method])) for method in walks}
