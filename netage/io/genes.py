"""Reading a set of genes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import as_name, column_key, with_labels
from netage.io.files import File, FilePath
from netage.io.layout import read_table
from netage.network import MISSING_NAMES
from netage.source import Source

# By preference. GenAge has both 'symbol' and 'name', and its 'name' is a description.
_GENE_COLUMNS = (
    *("symbol", "symbols", "genesymbol", "genesymbols", "hgncsymbol", "officialsymbol", "approvedsymbol"),
    *("gene", "genes", "genename", "genenames", "geneid", "ensemblgeneid", "entrezgeneid", "name", "id"),
)
_HEADERS_OF_R_AND_PANDAS = ("x", "v1", "0")


class GeneSet(frozenset[str]):
    """A set of gene names that remembers where it was read from."""

    source = Source("the gene set")


def read_genes(source: FilePath | pd.DataFrame | Iterable[Any]) -> GeneSet:
    """Read a set of genes, such as known aging genes.

    Args:
        source: A file with one gene a line, or a table with a column called ``symbol`` or ``gene``, as
            GenAge's CSV is; compressed or not. Or such a DataFrame, a Series or dict of flags by gene, or the
            names themselves.

    >>> sorted(read_genes(["TP53", " SIRT1 ", "TP53"]))
    ['SIRT1', 'TP53']
    """
    if isinstance(source, GeneSet):
        return source
    origin = GeneSet.source
    names: Iterable[Any]
    if isinstance(source, str | os.PathLike):
        table = read_table(File(source))
        origin, names = table.source, _from_cells(table.frame(), table.source)
    elif isinstance(source, pd.DataFrame):
        names = _from_frame(source)
    elif isinstance(source, pd.Series):
        names = _from_series(source)
    elif isinstance(source, Mapping):
        names = [name for name, flag in source.items() if flag == 1] if _are_flags(source.values()) else source
    elif isinstance(source, Iterable):
        names = source
    else:
        raise InputError(f"Genes must be a file, a DataFrame or a collection of names, not {examples([source])}.")
    genes = GeneSet(name for name in map(as_name, names) if name not in MISSING_NAMES)
    genes.source = origin
    if not genes and origin.sha256:
        raise InputError(f"{origin}: names no gene. Give one gene a line.")
    return genes


def _from_frame(frame: pd.DataFrame) -> Iterable[Any]:
    headed = any(column_key(name) in _GENE_COLUMNS for name in frame.index.names)
    table = with_labels(frame) if headed and not (frame.shape[1] == 1 and _is_text(frame.iloc[:, 0])) else frame
    return table.iloc[:, gene_column(list(table.columns), GeneSet.source)]


def _from_series(series: "pd.Series[Any]") -> Iterable[Any]:
    """Its values may be the genes, or say something of the genes in its index."""
    labelled = with_labels(series.to_frame())
    if labelled.shape[1] > 1 and _are_flags(series):
        return series.index[series.eq(1).to_numpy(bool, na_value=False)]
    if series.dtype.kind == "b" and len(series):
        raise InputError("This Series has flags, but its index only numbers the rows. Give the genes that they pick.")
    if labelled.shape[1] == 1 or _is_text(series):
        return series
    if not any(column_key(name) in _GENE_COLUMNS for name in labelled.columns):
        raise InputError("Either the index or the numbers of this Series could be the genes. Give .index or .tolist().")
    return _from_frame(labelled)


def _are_flags(values: Iterable[Any]) -> bool:
    present = [value for value in values if pd.isna(value) is not True]
    return bool(present) and all(np.isscalar(value) and value in (0, 1) for value in present)


def _is_text(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind not in "biuf"


def _from_cells(cells: pd.DataFrame, source: Source) -> list[str]:
    cells = cells.loc[:, cells.ne("").any()]
    header = cells.iloc[0].tolist()
    if cells.shape[1] == 1:
        names = cells.iloc[:, 0].tolist()
        while len(names) > 1 and " " in names[0] and column_key(names[0]) not in _GENE_COLUMNS:  # a title
            del names[0]
        return names[1:] if column_key(names[0]) in _GENE_COLUMNS + _HEADERS_OF_R_AND_PANDAS else names
    if len(cells) == 1 and not any(column_key(name) in _GENE_COLUMNS for name in header):
        return header
    return cells.iloc[1:, gene_column(header, source)].tolist()


def gene_column(header: list[Any], source: Source) -> int:
    keys = [column_key(name) for name in header]
    named = [column for column, key in enumerate(keys) if key]
    if len(named) == 1:
        return named[0]
    for wanted in _GENE_COLUMNS:
        if wanted in keys:
            return keys.index(wanted)
    raise InputError(
        f"{source}: cannot tell which of the columns {examples(header, 6)} holds the genes. "
        "Head it 'symbol' or 'gene', or give one gene a line."
    )
