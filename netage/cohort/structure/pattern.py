"""A graph in which only some edges have a direction, and what follows from those that have."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

Arc = tuple[int, int]
Passes = Callable[[int, int, int], bool]  # whether the middle one of a path of three is known to be no collider


class Knowledge(NamedTuple):
    """A required arc's reverse is among the forbidden ones."""

    required: frozenset[Arc]
    forbidden: frozenset[Arc]

    def may_join(self, a: int, b: int) -> bool:
        return a != b and not ((a, b) in self.forbidden and (b, a) in self.forbidden)

    def must_join(self, a: int, b: int) -> bool:
        return (a, b) in self.required or (b, a) in self.required


class Pattern:
    """Each node's `parents`, its `children`, and the `neighbours` to which it is joined without a direction."""

    def __init__(self, count: int, edges: Iterable[Arc] = ()) -> None:
        self.parents, self.children, self.neighbours = ([set[int]() for _ in range(count)] for _ in range(3))
        for a, b in edges:
            self.join(a, b)

    def join(self, a: int, b: int) -> None:
        self.cut(a, b)
        self.neighbours[a].add(b)
        self.neighbours[b].add(a)

    def point(self, a: int, b: int) -> None:
        self.cut(a, b)
        self.children[a].add(b)
        self.parents[b].add(a)

    def cut(self, a: int, b: int) -> None:
        for sets in (self.parents, self.children, self.neighbours):
            sets[a].discard(b)
            sets[b].discard(a)

    def adjacent(self, node: int) -> set[int]:
        return self.parents[node] | self.children[node] | self.neighbours[node]

    def joined(self, a: int, b: int) -> bool:
        return b in self.neighbours[a] or b in self.parents[a] or b in self.children[a]

    def is_clique(self, nodes: Iterable[int]) -> bool:
        return all(self.joined(a, b) for a, b in combinations(nodes, 2))

    def arcs(self) -> list[Arc]:
        return [(a, b) for a, children in enumerate(self.children) for b in sorted(children)]

    def undirected(self) -> list[Arc]:
        """Each edge both ways."""
        return [(a, b) for a, neighbours in enumerate(self.neighbours) for b in sorted(neighbours)]

    def unshielded(self) -> Iterator[tuple[int, int, int]]:
        """The paths of three whose ends are not joined."""
        for middle in range(len(self.parents)):
            yield from (
                (a, middle, b) for a, b in combinations(sorted(self.adjacent(middle)), 2) if not self.joined(a, b)
            )

    def leads(self, start: int, end: int, *, avoiding: Iterable[int] | None = None) -> bool:
        """Whether arcs lead from one to the other. With nodes to avoid, edges without a direction count too."""
        seen, waiting = {start, *(avoiding or ())}, [start]
        while waiting:
            node = waiting.pop()
            onward = self.children[node] if avoiding is None else self.children[node] | self.neighbours[node]
            if end in onward:
                return True
            waiting += onward - seen
            seen |= onward
        return False

    def orient(self, knowledge: Knowledge, colliders: Iterable[Arc], passes: Passes) -> "Pattern":
        """Point what is known, then the colliders' arcs, then what Meek's (1995) rules give.

        Each round is applied at once, so no order matters. Arcs that contradict each other stay without a direction.
        """
        doubtful: set[Arc] = set()
        for a, b in knowledge.required:
            self.point(a, b)
        self._apply({(a, b) for a, b in self.undirected() if (b, a) in knowledge.forbidden}, doubtful)
        for a, b in [arc for arc in doubtful if arc in knowledge.forbidden and arc[::-1] not in knowledge.required]:
            self.cut(a, b)  # one way is forbidden, and the other closes a cycle
        self._apply({(a, b) for a, b in colliders if b in self.neighbours[a] and (a, b) not in doubtful}, doubtful)
        while claims := {arc for arc in self.undirected() if arc not in doubtful and self._follows(*arc, passes)}:
            self._apply(claims, doubtful)
        return self

    def _apply(self, claims: set[Arc], doubtful: set[Arc]) -> None:
        agreed = {(a, b) for a, b in claims if (b, a) not in claims}
        for a, b in agreed:
            self.point(a, b)
        for a, b in [(a, b) for a, b in claims if (a, b) not in agreed or self.leads(b, a)]:
            self.join(a, b)
            doubtful |= {(a, b), (b, a)}

    def _follows(self, a: int, b: int, passes: Passes) -> bool:
        """Whether b → a would make a new collider or a cycle."""

        def open_at_a(c: int, d: int) -> bool:
            return c != d and not self.joined(c, d) and passes(c, a, d)

        between = self.neighbours[a] & self.parents[b]
        return (
            any(open_at_a(c, b) for c in self.parents[a])
            or bool(self.children[a] & self.parents[b])
            or any(open_at_a(c, d) for c, d in combinations(between, 2))
            or any(open_at_a(c, b) for d in between for c in self.parents[d] & self.neighbours[a])
        )

    def extension(self, random: np.random.Generator | None = None) -> "Pattern":
        """All edges pointed, with no cycle and, if that can be, no new collider (Dor and Tarsi 1992)."""
        count = len(self.parents)
        whole, order = Pattern(count), list(range(count)) if random is None else random.permutation(count).tolist()
        left = set(order)
        while order:
            sinks = [node for node in order if not self.children[node] & left]
            last = next((node for node in sinks if self._may_be_last(node, left)), sinks[0])
            order.remove(last)
            left.remove(last)
            for other in self.adjacent(last) & left:
                whole.point(other, last)
        return whole

    def _may_be_last(self, node: int, left: set[int]) -> bool:
        around = self.adjacent(node) & left
        return all(self.joined(a, b) for a in self.neighbours[node] & left for b in around - {a})

    def equivalence_class(self, knowledge: Knowledge) -> "Pattern":
        """Of a network whose edges all have a direction: those alone keep theirs that all equivalent ones share."""
        colliders = [
            (end, middle) for a, middle, b in self.unshielded() if {a, b} <= self.parents[middle] for end in (a, b)
        ]
        return Pattern(len(self.parents), self.arcs()).orient(knowledge, colliders, lambda *_: True)
