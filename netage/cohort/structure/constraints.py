"""The learners that rest on tests of independence. They differ in how they find the skeleton."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

from netage.cohort.structure.evidence import NO_TEST, Evidence, Verdict, affordable
from netage.cohort.structure.pattern import Arc, Knowledge, Pattern


@dataclass(frozen=True)
class Learner:
    """Two variables count as independent if p is above `level`."""

    evidence: Evidence
    knowledge: Knowledge
    level: float

    def iamb(self) -> Pattern:
        """Tsamardinos, Aliferis and Statnikov (2003): the blanket grows by the most dependent variable."""
        return self._within_blankets(lambda _, dependent: min(dependent, key=dependent.__getitem__))

    def grow_shrink(self) -> Pattern:
        """Margaritis and Thrun (1999): it grows by the first dependent one, in the order of plain association."""
        plain = [
            dict(zip(self._others(x), self.evidence.weakest(x, self._others(x)), strict=True)) for x in self._nodes
        ]
        return self._within_blankets(lambda x, dependent: min(dependent, key=plain[x].__getitem__))

    def mmpc(self) -> Pattern:
        """Tsamardinos, Brown and Aliferis (2006): add the variable whose weakest association is strongest."""
        found = [self._max_min(x) for x in self._nodes]
        return self._oriented(
            (a, b)
            for a, b in self._pairs()
            if a in found[b]
            and b in found[a]
            and not self._separable(a, b, found[a])
            and not self._separable(a, b, found[b])
        )

    def pc(self) -> Pattern:
        """Spirtes and Glymour (1991), in the stable form of Colombo and Maathuis (2014)."""
        graph = Pattern(self.evidence.count, self._pairs())
        for size in self._nodes:
            pools = {
                (a, b): graph.neighbours[a] - {b} for a, b in graph.undirected() if not self.knowledge.must_join(a, b)
            }
            if not (pools := {pair: pool for pair, pool in pools.items() if size in affordable(len(pool))}):
                break
            for (a, b), pool in pools.items():
                if graph.joined(a, b) and self._separable(a, b, pool, [size]):
                    graph.cut(a, b)
        return self._oriented(graph.undirected())

    def ic(self) -> Pattern:
        """Verma and Pearl (1991): any set of the other variables may separate a pair."""
        return self._oriented((a, b) for a, b in self._pairs() if not self._separable(a, b, set(self._nodes)))

    @property
    def _nodes(self) -> range:
        return range(self.evidence.count)

    def _others(self, x: int, without: Iterable[int] = ()) -> list[int]:
        return sorted(set(self._nodes).difference(without, [x]))

    def _pairs(self) -> list[Arc]:
        return [pair for pair in combinations(self._nodes, 2) if self.knowledge.may_join(*pair)]

    def _separable(self, a: int, b: int, pool: set[int], sizes: Iterable[int] | None = None) -> bool:
        pool = pool - {a, b}
        return any(
            self.evidence.weakest(a, [b], among=pool, sizes=range(size, size + 1))[0].p > self.level
            for size in sizes or affordable(len(pool))
        )

    def _within_blankets(self, choose: Callable[[int, dict[int, Verdict]], int]) -> Pattern:
        found = [self._blanket(x, choose) for x in self._nodes]
        mutual = [{y for y in found[x] if x in found[y]} for x in self._nodes]

        def separable(a: int, b: int) -> bool:
            least = min(len(mutual[a]), len(mutual[b]))
            return any(self._separable(a, b, mutual[end]) for end in (a, b) if len(mutual[end]) == least)

        return self._oriented((a, b) for a, b in self._pairs() if b in mutual[a] and not separable(a, b))

    def _blanket(self, x: int, choose: Callable[[int, dict[int, Verdict]], int]) -> set[int]:
        known, added = [y for y in self._nodes if self.knowledge.must_join(x, y)], list[int]()
        while others := self._others(x, known + added):
            verdicts = zip(others, self.evidence.weakest(x, others, known + added), strict=True)
            if not (dependent := {y: verdict for y, verdict in verdicts if verdict.p <= self.level}):
                break
            added.append(choose(x, dependent))
        blanket = {*known, *added}
        for y in added:
            if self.evidence.weakest(x, [y], blanket - {y})[0].p > self.level:
                blanket.remove(y)
        return blanket

    def _max_min(self, x: int) -> set[int]:
        chosen: list[int] = []
        weakest = dict.fromkeys(self._others(x), NO_TEST)
        while weakest:  # only the subsets with the newest member are new
            found = self.evidence.weakest(x, list(weakest), chosen[-1:], chosen[:-1], affordable(len(chosen)))
            weakest = {
                y: max(old, new) for (y, old), new in zip(weakest.items(), found, strict=True) if new.p <= self.level
            }
            if weakest:
                chosen.append(min(weakest, key=weakest.__getitem__))
                del weakest[chosen[-1]]
        return set(chosen)

    def _oriented(self, edges: Iterable[Arc]) -> Pattern:
        """A middle node is a collider if the set that best separates the ends lacks it (Ramsey 2016)."""
        graph = Pattern(self.evidence.count, [*edges, *self.knowledge.required])
        colliders, passes = [], set()
        for a, middle, b in graph.unshielded():
            pools = [graph.neighbours[end] - {middle} for end in (a, b)]
            without, having = (
                max(self.evidence.weakest(a, [b], given, pool, affordable(len(pool)))[0].p for pool in pools)
                for given in ([], [middle])
            )
            if without > max(having, self.level):
                colliders += [(a, middle), (b, middle)]
            elif having > max(without, self.level):
                passes |= {(a, middle, b), (b, middle, a)}
        return graph.orient(self.knowledge, colliders, lambda *path: path in passes)
