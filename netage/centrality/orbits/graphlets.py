"""The 30 connected graphs of two to five vertices and their 73 orbits, in the order of Pržulj (2007).

Each line gives a graphlet's edges, then one vertex of each of its orbits.
"""

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from netage.arrays import Ints

Edges = frozenset[tuple[int, int]]


class Orbit(NamedTuple):
    """A graphlet and one of its vertices."""

    size: int
    edges: Edges
    root: int


ORBITS: list[Orbit] = []


def _graphlet(edges: str, roots: str) -> range:
    pairs = frozenset(("abcde".index(edge[0]), "abcde".index(edge[1])) for edge in edges.split())
    size = 1 + max(max(pair) for pair in pairs)
    ORBITS.extend(Orbit(size, pairs, "abcde".index(root)) for root in roots)
    return range(len(ORBITS) - len(roots), len(ORBITS))


(EDGE,) = _graphlet("ab", "a")

PATH3_END, PATH3_MIDDLE = _graphlet("ab bc", "ab")
(TRIANGLE,) = _graphlet("ab ac bc", "a")

PATH4_END, PATH4_INNER = _graphlet("ab bc cd", "ab")
CLAW_LEAF, CLAW_HUB = _graphlet("ab ac ad", "ba")
(SQUARE,) = _graphlet("ab bc cd ad", "a")
PAW_TAIL, PAW_SIDE, PAW_HUB = _graphlet("ab ac bc ad", "dba")
DIAMOND_TIP, DIAMOND_SPINE = _graphlet("ab ac bc ad bd", "ca")
(CLIQUE4,) = _graphlet("ab ac ad bc bd cd", "a")

PATH5_END, PATH5_INNER, PATH5_MIDDLE = _graphlet("ab bc cd de", "abc")
FORK_HANDLE, FORK_PRONG, FORK_NECK, FORK_HUB = _graphlet("ab bc cd ce", "adbc")
STAR_LEAF, STAR_HUB = _graphlet("ab ac ad ae", "ba")
BULL_HORN, BULL_CHIN, BULL_BROW = _graphlet("ab ac bc bd ce", "dab")
TADPOLE_TAIL, TADPOLE_NECK, TADPOLE_SIDE, TADPOLE_HUB = _graphlet("ab ac bc ad de", "edba")
CRICKET_LEAF, CRICKET_SIDE, CRICKET_HUB = _graphlet("ab ac bc ad ae", "dba")
(PENTAGON,) = _graphlet("ab bc cd de ae", "a")
BANNER_TAIL, BANNER_FAR, BANNER_SIDE, BANNER_HUB = _graphlet("ab bc cd ad ae", "ecba")
DART_TAIL, DART_TIP, DART_SPINE, DART_HUB = _graphlet("ab ac bc ad bd ae", "ecba")
BOWTIE_SIDE, BOWTIE_KNOT = _graphlet("ab ac bc ad ae de", "ba")
KITE_TAIL, KITE_FAR, KITE_NEAR, KITE_SPINE = _graphlet("ab ac bc ad bd ce", "edca")
# A theta is two poles joined by three paths of two edges; a braced theta also joins two of the waists.
THETA_WAIST, THETA_POLE = _graphlet("ac ad ae bc bd be", "ca")
HOUSE_FLOOR, HOUSE_ROOF, HOUSE_EAVE = _graphlet("ab bc cd ad ae be", "cea")
BOOK_PAGE, BOOK_SPINE = _graphlet("ab ac ad ae bc bd be", "ca")
LOLLIPOP_TAIL, LOLLIPOP_SIDE, LOLLIPOP_HUB = _graphlet("ab ac ad bc bd cd ae", "eba")
FAN_END, FAN_INNER, FAN_HUB = _graphlet("ab ac ad ae bc cd de", "bca")
BRACED_THETA_WAIST, BRACED_THETA_POLE, BRACED_THETA_BRACE = _graphlet("ac ad ae bc bd be cd", "eac")
ENVELOPE_FLAP, ENVELOPE_FLOOR, ENVELOPE_FOLD = _graphlet("ab ac ad bc bd cd ae be", "eca")
WHEEL_RIM, WHEEL_HUB = _graphlet("ab ac ad ae bc cd de be", "ba")
BIPYRAMID_APEX, BIPYRAMID_BASE = _graphlet("ab ac bc ad bd cd ae be ce", "da")
(CLIQUE5,) = _graphlet("ab ac ad ae bc bd be cd ce de", "a")

COUNT = len(ORBITS)


def orbits_within_orbits() -> Ints:
    """Entry (i, j): how often the root of orbit j touches orbit i within its own graphlet."""
    orbit_of = {
        _as_seen((orbit.root, *others), orbit.edges): number
        for number, orbit in enumerate(ORBITS)
        for others in permutations(_others(orbit))
    }
    counts = np.zeros((COUNT, COUNT), np.int64)
    for number, orbit in enumerate(ORBITS):
        for size in range(1, orbit.size):
            for others in combinations(_others(orbit), size):
                inner = orbit_of.get(_as_seen((orbit.root, *others), orbit.edges))
                if inner is not None:
                    counts[inner, number] += 1
    return counts


def _others(orbit: Orbit) -> list[int]:
    return [vertex for vertex in range(orbit.size) if vertex != orbit.root]


def _as_seen(vertices: tuple[int, ...], edges: Edges) -> tuple[bool, ...]:
    """Which pairs of the vertices, taken in this order, are joined."""
    return tuple((u, v) in edges or (v, u) in edges for u, v in combinations(vertices, 2))
