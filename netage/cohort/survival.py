"""What the survival models share: follow-up with delayed entry, Kaplan–Meier and concordance."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netage.arrays import Bools, Floats, Ints
from netage.cohort import columns, outcomes
from netage.cohort.columns import problem, refuse_rows
from netage.errors import InputError
from netage.jit import kernel


class FollowUp(NamedTuple):
    """Each person is at risk after `entry` and up to `time`. `event` is 1, or 0 if they were censored then."""

    entry: Floats
    time: Floats
    event: Floats

    @property
    def known(self) -> Bools:
        """Whether each row has all three."""
        return np.asarray(~np.isnan(self.entry + self.time + self.event))

    def of(self, rows: Bools | Ints) -> "FollowUp":
        return FollowUp(self.entry[rows], self.time[rows], self.event[rows])


@dataclass(frozen=True)
class Outcome:
    """The columns that hold the follow-up. `event_values` mean an event; there are none for 0/1 and the like."""

    time: str
    event: str
    entry: str | None
    event_values: tuple[str, ...]

    @classmethod
    def of(cls, table: pd.DataFrame, time: str, event: str, entry: str | None, event_value: Any) -> "Outcome":
        time, event = columns.find(table, time), columns.find(table, event)
        entry = None if entry is None else columns.find(table, entry)
        if len({time, event, entry}) < 3:
            raise problem(table, "time, event and entry must be different columns.")
        return cls(time, event, entry, outcomes.as_values(event_value))

    @property
    def names(self) -> list[str]:
        return [self.time, self.event, *[self.entry or ""] * (self.entry is not None)]

    def entries(self, table: pd.DataFrame) -> Floats:
        """When each person came under observation."""
        return np.zeros(len(table)) if self.entry is None else read_times(table, self.entry)

    def read(self, table: pd.DataFrame) -> FollowUp:
        """That of every row, with NaN where a part is missing."""
        entry, time = self.entries(table), read_times(table, self.time)
        early = f", before its {self.entry!r}. Both must be on one scale, such as age."
        refuse_rows(table, time < entry, self.time, time, early)
        return FollowUp(entry, time, outcomes.flags(table, self.event, self.event_values or None))


def checked_horizon(horizon: Any) -> float:
    if not (isinstance(horizon, Real) and 0 < float(horizon) < np.inf):
        raise InputError(f"The horizon must be a positive number, not {horizon!r}.")
    return float(horizon)


def read_times(table: pd.DataFrame, name: str) -> Floats:
    found = columns.numbers(table, name)
    refuse_rows(table, found < 0, name, found, ", but a time cannot be negative. Correct it, or name it as missing.")
    return found


def check_events(table: pd.DataFrame, follow_up: FollowUp, outcome: Outcome, missing: dict[str, int]) -> None:
    """Refuse rows from which nothing can be learnt. `missing` counts the gaps by column."""
    if follow_up.event.any() and (follow_up.time > follow_up.entry).any():
        return
    worst = max(missing, key=missing.__getitem__, default=None)
    cause = f" {worst!r} is missing in {missing[worst]:,} rows." if worst else ""
    lack = "no time at risk" if follow_up.event.any() else f"no event in {outcome.event!r}"
    raise problem(table, f"there is {lack} among the {len(follow_up.time):,} complete rows.{cause}")


def _given(
    time: ArrayLike, event: ArrayLike, entry: ArrayLike | None, **more: ArrayLike
) -> tuple[pd.DataFrame, FollowUp]:
    parts = {"time": time, "event": event, **more} | ({} if entry is None else {"entry": entry})
    if len({np.shape(part) for part in parts.values()}) > 1 or np.ndim(time) != 1:
        raise InputError(f"{', '.join(parts)} must each have one value for every person.")
    table = pd.DataFrame({name: np.asarray(part) for name, part in parts.items()})
    follow_up = Outcome("time", "event", None if entry is None else "entry", ()).read(table)
    return table, follow_up


def kaplan_meier(time: ArrayLike, event: ArrayLike, *, entry: ArrayLike | None = None) -> pd.DataFrame:
    """``at_risk``, ``events``, ``survival`` and its Greenwood ``se`` at each time of an event.

    >>> kaplan_meier([1, 2, 3, 4], [1, 0, 1, 0])["survival"].round(3).tolist()
    [0.75, 0.375]
    """
    from statsmodels.duration.survfunc import SurvfuncRight

    _, whole = _given(time, event, entry)
    starts = whole.entry if whole.entry.any() else whole.entry - 1  # an event at time 0 counts too
    kept = whole.known & (whole.time > starts)
    if not whole.event[kept].any():
        return pd.DataFrame(columns=["at_risk", "events", "survival", "se"], dtype=float).rename_axis("time")
    with np.errstate(divide="ignore", invalid="ignore"):
        found = SurvfuncRight(whole.time[kept], whole.event[kept], entry=starts[kept])
    table = {"at_risk": found.n_risk, "events": found.n_events, "survival": found.surv_prob, "se": found.surv_prob_se}
    return pd.DataFrame(table, pd.Index(found.surv_times, name="time"))


def concordance(time: ArrayLike, event: ArrayLike, risk: ArrayLike, *, entry: ArrayLike | None = None) -> float:
    """Harrell's C: of the pairs in which one has the event while the other is at risk, the share that `risk` orders.

    Equal risks count as half. Two events at one time are no pair. Rows with a missing value are left out.

    >>> concordance([1, 2, 3], [1, 1, 0], risk=[9, 1, 5])
    0.666...
    """
    table, whole = _given(time, event, entry, risk=risk)
    risks = columns.numbers(table, "risk")
    kept = whole.known & ~np.isnan(risks) & ((whole.time > whole.entry) | (whole.time == 0))
    entries, times, events = whole.of(kept)
    ranks = np.unique(risks[kept], return_inverse=True)[1] + 1
    starts = np.where(entries > 0, entries, -1.0)
    right, pairs = _count_pairs(starts, times, events, ranks, np.argsort(starts), np.lexsort((-events, times)))
    if not pairs:
        raise InputError("There is no concordance, since nobody has an event while another is at risk.")
    return float(right / pairs)


@kernel
def _count_pairs(
    entry: Floats, time: Floats, event: Floats, rank: Ints, by_entry: Ints, by_time: Ints
) -> tuple[float, int]:
    """Forwards in time, with the ranks of those at risk in a Fenwick tree."""
    tree, people = np.zeros(len(rank) + 1, np.int64), len(rank)
    right, pairs, entered, left = 0.0, 0, 0, 0
    while left < people:
        first = left
        now, kind = time[by_time[first]], event[by_time[first]]
        while entered < people and entry[by_entry[entered]] < now:
            _add(tree, rank[by_entry[entered]], 1)
            entered += 1
        while left < people and time[by_time[left]] == now and event[by_time[left]] == kind:
            _add(tree, rank[by_time[left]], -1)
            left += 1
        if kind:
            for person in by_time[first:left]:
                right += (_up_to(tree, rank[person] - 1) + _up_to(tree, rank[person])) / 2
                pairs += entered - left
    return right, pairs


@kernel
def _add(tree: Ints, place: int, count: int) -> None:
    while place < len(tree):
        tree[place] += count
        place += place & -place


@kernel
def _up_to(tree: Ints, place: int) -> int:
    total = 0
    while place:
        total += tree[place]
        place -= place & -place
    return total
