"""The exact probability of one node of a discrete network, given whichever others are known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError

_CELLS = 10**7  # of a table that elimination makes, for all the rows that are done at once
_ROW = "row"


def posterior(families: Sequence[Sequence[int]], tables: Sequence[Floats], codes: Ints, target: int) -> Floats:
    """Rows × the target's states. A table's axes are its family: the parents, then the child. Missing codes are −1."""
    member = np.zeros((len(families), len(codes)), np.float32)
    for row, family in zip(member, families, strict=True):
        row[list(family)] = 1
    # Only unknown nodes that share a table with the target, or with another such node, need to be summed over.
    unknown, summed = codes.T < 0, np.tile(np.arange(len(codes)) == target, (codes.shape[1], 1))
    while ((grown := summed | (unknown & (summed @ (member.T @ member) > 0))) != summed).any():
        summed = grown
    packed = np.packbits(summed, axis=1)
    pattern = np.unique(packed.view(f"V{packed.shape[1]}"), return_inverse=True)[1].ravel()
    found, order = np.empty((len(summed), tables[target].shape[-1])), np.argsort(pattern, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(pattern[order])) + 1) if len(order) else ():
        relevant = np.flatnonzero(member @ summed[rows[0]]).tolist()
        found[rows] = _eliminated(
            [(families[each], tables[each]) for each in relevant], codes[:, rows], summed[rows[0]], target
        )
    return np.asarray(found / found.sum(axis=1, keepdims=True))


def _eliminated(factors: list[tuple[Sequence[int], Floats]], codes: Ints, summed: Bools, target: int) -> Floats:
    from opt_einsum import contract, contract_path

    def operands(part: Ints) -> list[Any]:
        listed: list[Any] = []
        for family, table in factors:
            known = [axis for axis, node in enumerate(family) if not summed[node]]
            left = np.moveaxis(table, known, range(len(known)))[None][
                (np.zeros(part.shape[1], int), *part[[family[axis] for axis in known]])
            ]
            largest = left.max(axis=tuple(range(1, left.ndim)), keepdims=True)  # or a long product could underflow
            listed += [left / largest, [_ROW, *(str(node) for node in family if summed[node])]]
        return [*listed, [_ROW, str(target)]]

    path, about = contract_path(*operands(codes[:, :1]), optimize="greedy")
    if (size := max(int(about.largest_intermediate), *(table.size for _, table in factors))) > _CELLS:
        raise InputError("A row lacks too many answers for exact inference in so dense a network. Give more of them.")
    starts = range(0, codes.shape[1], step := _CELLS // size)
    return np.concatenate([contract(*operands(codes[:, start : start + step]), optimize=path) for start in starts])
