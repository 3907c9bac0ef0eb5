"""What a site will not tell: a statistic of too few people, or one that would single a person out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError

ROW_BITS = np.uint64(16)
_PEOPLE_A_TERM, _DOMINANT = 3, 0.9


class Refusal(InputError):
    """Its words are safe to send: they hold no value of anyone's."""


@dataclass
class Guard:
    """With `wide`, sums of products may have more terms than a third of the people."""

    person: Ints  # each row's
    identity: Any  # of each row, outlasting edits of the table: a hash of its person, and then its number among theirs
    least: int
    wide: bool

    def __post_init__(self) -> None:
        self._told: dict[str, set[bytes]] = defaultdict(set)
        self.pending: list[tuple[list[str], bytes]] = []

    def people(self, rows: Bools) -> int:
        return len(np.unique(self.person[rows]))

    def enough(self, rows: Bools, what: str) -> None:
        if self.people(rows) < self.least:
            raise Refusal(f"{what} would rest on fewer than {self.least} people")

    def check_terms(self, rows: Bools, names: Sequence[str], values: Floats) -> None:
        """For statistics of these rows × terms."""
        self.enough(rows, "the statistic")
        centred, person = values - values.mean(axis=0), self.person[rows]
        for name, column, squares in zip(names, values.T, (centred**2).T, strict=True):
            distinct, counts = np.unique(column, return_counts=True)
            if 0 < len(np.unique(person[column != distinct[counts.argmax()]])) < self.least - 1 * (counts.max() == 1):
                raise Refusal(
                    f"fewer than {self.least} people differ from the rest in {name!r}, which would single them out"
                )
            if len(distinct) > 1 and np.bincount(person, squares).max() > _DOMINANT * squares.sum():
                raise Refusal(f"one person makes up nearly all the variance of {name!r}")
        if self.wide:
            return
        if _PEOPLE_A_TERM * len(names) > self.people(rows):
            raise Refusal(
                f"{len(names)} terms need {_PEOPLE_A_TERM * len(names)} people, or their rows could be worked out. Use "
                "fewer, unless the site allows it (--allow-wide)"
            )
        basis = linalg.orth(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300), 1e-9)
        if (1 / len(basis) + (basis**2).sum(axis=1)).max() > 1 - 1e-3:
            raise Refusal("a combination of these columns would single one person out")

    def check_sums(self, names: Iterable[str], groups: Sequence[Bools]) -> None:
        """Two sums of one column over nearly the same people would give away those who are in only one."""
        names = list(names)
        for new in {np.sort(self.identity[rows]).tobytes() for rows in (*groups, np.any(groups, axis=0))}:
            untold = [name for name in names if new not in self._told[name]]
            told = {earlier: name for name in untold for earlier in self._told[name]}
            for earlier, name in told.items():
                differing = np.setxor1d(np.frombuffer(new, np.uint64), np.frombuffer(earlier, np.uint64))
                if 0 < len(np.unique(differing >> ROW_BITS)) < self.least:
                    raise Refusal(
                        f"an earlier sum of {name!r} was over all but fewer than {self.least} of the same people, "
                        "whom the difference would give away. Use the same people as then, or a set that differs more"
                    )
            self.pending += [(untold, new)] * bool(untold)

    def remember(self, names: Iterable[str], identities: bytes) -> None:
        """Once a sum has been sent."""
        for name in names:
            self._told[name].add(identities)
