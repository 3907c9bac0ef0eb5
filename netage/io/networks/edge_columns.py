"""Finding, in a table of edges, the two columns of genes and whether they have a header."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any, TypeAlias

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import as_name, as_number, column_key, is_number
from netage.network import MISSING_NAMES
from netage.source import Source

Columns: TypeAlias = Sequence[str | int] | None

SCORE_COLUMNS = ("combined_score", "score", "confidence", "weight")
_END_MARKS = (("a", "b"), ("1", "2"), ("source", "target"), ("from", "to"), ("bait", "prey"), ("u", "v"))
_ROW_NUMBERS = ("index", "level0", "unnamed0")  # as pandas heads them
_NAMES_A_GENE = re.compile(r"gene|prot|node|symbol|interactor|name|vertex|entrez|ensembl|^id|id$|^v?$")


def gene_columns(header: list[Any], body: pd.DataFrame, columns: Columns, source: Source) -> tuple[int, int]:
    """The positions of the two columns that hold the genes."""
    if len(header) < 2:
        raise InputError(
            f"{source}: has one column, starting {examples(header)}. "
            "Give the two genes of each interaction on one row, separated by a tab or a comma."
        )
    if columns is not None:
        return _chosen_columns(header, columns, source)
    if len(header) == 2:
        return 0, 1
    named = paired_columns(header)
    if named:
        return next((pair for pair in named if "symbol" in column_key(header[pair[0]])), named[0])
    # The two ends of an edge are drawn from the same many genes, unlike scores, row numbers or kinds of evidence.
    candidates = [column for column in range(min(len(header), 20)) if not _numbers_rows(header[column])]
    contents = {column: set(body.iloc[:, column]) - set(MISSING_NAMES) for column in candidates}
    texts = [column for column in candidates if not _all_numbers(body.iloc[:, column])]
    pairs = [*combinations(texts, 2), *combinations(candidates[:2], 2)]
    variety = {(a, b): len(contents[a] | contents[b]) for a, b in pairs if contents[a] & contents[b]}
    for pair, count in variety.items():
        if count > 0.8 * max(variety.values()):
            return pair
    if len(texts) == 2:
        return texts[0], texts[1]
    if (
        not texts and len(header) == 3 and all(as_name(name).isdecimal() for name in header[:2])
    ):  # numbered, with a weight
        return 0, 1
    raise InputError(
        f"{source}: cannot tell which of the columns {examples(header, 6)} hold the two genes. "
        "Call them gene_a and gene_b, or choose them with --network-columns."
    )


def _numbers_rows(heading: Any) -> bool:
    return not as_name(heading) or column_key(heading) in _ROW_NUMBERS


def score_column(header: list[Any], body: pd.DataFrame, ends: list[int]) -> int | None:
    """The column that is called a score, or else the only other one of numbers."""
    keys = [column_key(name) for name in header]
    numeric = [
        column for column in range(len(header)) if column not in ends and keys[column] and _all_numbers(body[column])
    ]
    named = [keys.index(column_key(name)) for name in SCORE_COLUMNS if column_key(name) in keys]
    return named[0] if named else numeric[0] if len(numeric) == 1 else None


def is_header(header: list[str], body: pd.DataFrame, ends: list[int], columns: Columns) -> bool:
    """Whether a file's first row names its columns. One that is missed is a lone edge, and is dropped as such."""
    names = [header[column] for column in ends]
    # Genes may be called gene1 and gene2 too, but then they come up again.
    recurs = body[ends].isin(names).any(axis=1) & ~body[ends].eq(names).all(axis=1)
    above_numbers = any(
        as_number(name) is None and len(body) and _all_numbers(body[column]) for column, name in enumerate(header)
    )
    is_named = bool(paired_columns(names)) or all(isinstance(column, str) for column in columns or [0])
    return above_numbers or (is_named and not recurs.any())


def paired_columns(header: list[Any]) -> list[tuple[int, int]]:
    """Columns whose names differ only in the end of the edge they stand for, as gene_a and gene_b do."""
    keys = [column_key(name) for name in header]
    pairs = []
    for column, key in enumerate(keys):
        for mark, other_mark in _END_MARKS:
            if key.endswith(mark):
                stem = key.removesuffix(mark)
                partner = stem + other_mark
            else:
                stem = key.removeprefix(mark)
                partner = other_mark + stem
            if stem != key and not key.isdecimal() and partner in keys and _NAMES_A_GENE.search(stem):
                pairs.append((column, keys.index(partner)))
    return pairs


def _chosen_columns(header: list[Any], columns: Sequence[str | int], source: Source) -> tuple[int, int]:
    keys = [column_key(name) for name in header]
    positions = [
        keys.index(column_key(column)) if isinstance(column, str) and column_key(column) in keys else column
        for column in columns
    ]
    found = [position for position in positions if isinstance(position, int) and 0 <= position < len(keys)]
    if len(set(found)) != 2 or len(columns) != 2:
        raise InputError(
            f"{source}: {examples(columns)} are not two of its columns. Choose two of {examples(header, 12)}."
        )
    return found[0], found[1]


def _all_numbers(cells: "pd.Series[Any]") -> bool:
    top = cells.iloc[:1000]
    return all(as_number(cell) is not None for cell in top) and any(map(is_number, top))
