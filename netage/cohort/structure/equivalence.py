"""Greedy equivalence search (Chickering 2002), by BIC, within what is known."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from netage.cohort.structure.evidence import Evidence, affordable
from netage.cohort.structure.pattern import Knowledge, Pattern

Nodes = frozenset[int]
Score = Callable[[int, Nodes], float]


class _Move(NamedTuple):
    """Add or remove x → y. `turned` are the neighbours of y whose edges get a direction by it."""

    loss: float
    x: int
    y: int
    turned: tuple[int, ...]


def ges(evidence: Evidence, knowledge: Knowledge) -> Pattern:
    """Add edges while the score rises, and then remove edges while it does."""
    graph = Pattern(evidence.count).orient(knowledge, (), lambda *_: False).equivalence_class(knowledge)
    score: Score = cache(evidence.score)

    @cache  # a step changes the surroundings of few nodes
    def insertions(x: int, y: int, parents: Nodes, optional: Nodes) -> list[_Move]:
        moves = (_Move(_loss(score, x, y, parents.union(turned)), x, y, turned) for turned in _subsets(optional))
        return [move for move in moves if move.loss < 0]

    while move := _insertion(graph, knowledge, insertions):
        for node in (move.x, *move.turned):
            graph.point(node, move.y)
        graph = graph.extension().equivalence_class(knowledge)
    while move := min(_deletions(graph, knowledge, score), default=None):
        graph.cut(move.x, move.y)
        for node in move.turned:
            for end in graph.neighbours[node] & {move.x, move.y}:
                graph.point(end, node)
        graph = graph.extension().equivalence_class(knowledge)
    return graph


def _loss(score: Score, x: int, y: int, parents: Nodes) -> float:
    """Of adding x to the parents. Rounded, since equivalent moves differ in the last digits only."""
    return round(score(y, parents) - score(y, parents | {x}), 6)


def _subsets(nodes: Nodes | set[int]) -> Iterator[tuple[int, ...]]:
    return (subset for size in affordable(len(nodes)) for subset in combinations(sorted(nodes), size))


def _insertion(graph: Pattern, knowledge: Knowledge, insertions: Callable[..., list[_Move]]) -> _Move | None:
    adjacent, moves = [frozenset(graph.adjacent(node)) for node in range(len(graph.parents))], []
    for y, neighbours in enumerate(map(frozenset, graph.neighbours)):
        for x, beside_x in enumerate(adjacent):
            if x != y and y not in beside_x and (x, y) not in knowledge.forbidden:
                moves += insertions(x, y, neighbours & beside_x | graph.parents[y], neighbours - beside_x)
    for move in sorted(moves):
        blocking = graph.neighbours[move.y] & adjacent[move.x] | set(move.turned)
        if graph.is_clique(blocking) and not graph.leads(move.y, move.x, avoiding=blocking):
            return move
    return None


def _deletions(graph: Pattern, knowledge: Knowledge, score: Score) -> Iterator[_Move]:
    for x, y in graph.arcs() + graph.undirected():
        common = graph.neighbours[y] & graph.adjacent(x)
        for turned in () if knowledge.must_join(x, y) else _subsets(common):
            kept = common.difference(turned)
            if graph.is_clique(kept) and (loss := -_loss(score, x, y, frozenset(kept | graph.parents[y]) - {x})) < 0:
                yield _Move(loss, x, y, turned)
