"""A table of the genes that correspond between two species."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import as_name
from netage.io.files import File, FilePath
from netage.io.layout import read_table
from netage.io.tables import Table
from netage.network import MISSING_NAMES
from netage.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Orthologs:
    """Pairs of genes, either way round. Only those of `one_to_one` are used."""

    pairs: list[tuple[str, str]]
    source: Source

    def one_to_one(self) -> list[tuple[str, str]]:
        """The pairs in which neither gene has another partner."""
        firsts, seconds = (Counter(pair[side] for pair in self.pairs) for side in (0, 1))
        return [(first, second) for first, second in self.pairs if firsts[first] == seconds[second] == 1]

    def __repr__(self) -> str:
        return f"<Orthologs: {len(self.one_to_one()):,} one-to-one pairs of {len(self.pairs):,}>"


def read_orthologs(source: Orthologs | FilePath | Mapping[str, str]) -> Orthologs:
    """Read a table of two species' genes, an export of Ensembl's BioMart, or MGI's report of homology classes.

    >>> read_orthologs({"Trp53": "TP53", "Ins1": "INS", "Ins2": "INS"}).one_to_one()
    [('Trp53', 'TP53')]
    """
    if isinstance(source, Orthologs):
        return source
    if isinstance(source, str | os.PathLike):
        table = read_table(File(source), rows_have_names=False)
        pairs, origin = _pairs(table), table.source
    elif not isinstance(source, Mapping | pd.Series):
        raise InputError("orthologs must be a file or a dict. From a DataFrame, give dict(zip(one, other)).")
    else:
        pairs, origin = [(as_name(one), as_name(other)) for one, other in source.items()], Source("the orthologs")
    return Orthologs(sorted({pair for pair in pairs if not set(pair) & set(MISSING_NAMES)}), origin)


def _pairs(table: Table) -> list[tuple[str, str]]:
    places = [table.place("dbclasskey", "homologeneid"), table.place("ncbitaxonid"), table.place("symbol")]
    if None not in places:
        classes: dict[str, dict[str, list[str]]] = {}
        keys, species, symbols = table.columns([place or 0 for place in places])
        if len(species.categories) != 2:
            raise InputError(f"{table.source}: has {len(species.categories)} species. Keep the rows of two.")
        for key, own, symbol in zip(keys, species, symbols, strict=True):
            classes.setdefault(key, {each: [] for each in sorted(species.categories)})[own].append(symbol)
        return [(one, other) for members in classes.values() for one, other in product(*members.values())]
    named = [column for column, key in enumerate(table.keys) if key]
    symbols_of = [column for column in named if table.keys[column].endswith(("symbol", "genename"))]
    columns = named if len(named) == 2 else symbols_of
    if len(columns) != 2:
        raise InputError(
            f"{table.source}: cannot tell which two of the columns {examples(table.first.cells, 6)} hold the "
            "genes. Keep two, or head them like 'mouse symbol' and 'human symbol'."
        )
    # A header, if there is one, is a pair that no gene matches.
    return list(zip(*table.columns(columns, header=False), strict=True))
