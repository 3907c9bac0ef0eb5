"""Which gene each SNP is in, and the field that ties neighbouring genes together."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from netage.arrays import Ints
from netage.cohort.columns import problem
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError, chosen, examples
from netage.io import GraphLike, as_graph
from netage.io.cells import as_name, column_key

MapLike: TypeAlias = TableLike | Mapping[str, str]
UNMAPPED = {"refuse": "", "keep": "stand alone", "drop": "were dropped"}
_SNP_COLUMNS = "snp", "snps", "snpname", "snpnames", "snpid", "rsid", "rs", "variant", "marker"
_GENE_COLUMNS = "gene", "genes", "genename", "genenames", "genesymbol", "symbol", "hgncsymbol"


class Genes(NamedTuple):
    """`of_snp` is −1 for a SNP that is left out. `ties` is genes × genes, and no row of it sums to more than 1."""

    names: "pd.Index[str]"
    of_snp: Ints
    ties: sparse.csr_array
    notes: list[str]


def read_map(source: MapLike) -> pd.DataFrame:
    """The distinct pairs of ``snp`` and ``gene``."""
    if isinstance(source, Mapping):
        pairs = pd.DataFrame(list(source.items()), columns=["snp", "gene"])
    else:
        table = as_table(source)
        keys = [column_key(name) for name in table.columns]
        places = [
            next((keys.index(key) for key in wanted if key in keys), None) for wanted in (_SNP_COLUMNS, _GENE_COLUMNS)
        ]
        if None in places:
            raise problem(table, f"needs the columns 'snp' and 'gene'. It has {examples(table.columns, 6)}.")
        pairs = pd.DataFrame(
            {name: table.iloc[:, place or 0] for name, place in zip(("snp", "gene"), places, strict=True)}
        )
    pairs = pairs.astype(object).map(as_name).assign(gene=lambda pairs: pairs["gene"].str.upper())
    return pairs[pairs.ne("").all(axis=1) & pairs["gene"].ne("-")].drop_duplicates().sort_values(["snp", "gene"])


def place_snps(snps: "pd.Index[str]", pairs: pd.DataFrame | None, network: GraphLike, unmapped: str) -> Genes:
    """Without a map, each SNP stands alone."""
    (unmapped,), notes = chosen("rule for unmapped SNPs", [unmapped], UNMAPPED), []
    genes: pd.Series[Any]
    if pairs is None:
        if network is not None:
            raise InputError("A network needs a map from SNPs to genes (--map).")
        genes = pd.Series(snps, dtype=object)
    else:
        by_snp = pairs.set_index(pairs["snp"].str.casefold())["gene"]
        genes = pd.Series(by_snp[~by_snp.index.duplicated()].reindex(snps.str.casefold()).to_numpy())
        absent = snps[genes.isna().to_numpy()]
        if len(absent) == len(snps) or (len(absent) and unmapped == "refuse"):
            raise InputError(
                f"{len(absent):,} of the {len(snps):,} SNPs are not in the map: {examples(absent)}. Add them, or give "
                "--unmapped keep, to let each stand alone, or --unmapped drop."
            )
        if len(absent):
            notes.append(f"{len(absent):,} SNPs are not in the map, and {UNMAPPED[unmapped]}.")
            genes = genes.fillna(pd.Series(snps.to_numpy())) if unmapped == "keep" else genes
        if shared := snps.str.casefold().isin(by_snp.index[by_snp.index.duplicated()]).sum():
            notes.append(f"{shared:,} SNPs are in several genes, and count for the first in alphabetical order.")
    of_snp, names = pd.factorize(genes, sort=True)
    ties = sparse.csr_array((len(names), len(names))) if network is None else _ties(pd.Index(names), network)
    if network is not None:
        notes.append(
            f"{np.count_nonzero(np.diff(ties.indptr)):,} of the {len(names):,} genes have a neighbour among them."
        )
    return Genes(pd.Index(names), of_snp, ties, notes)


def _ties(genes: "pd.Index[str]", network: GraphLike) -> sparse.csr_array:
    """An edge weighs one over the larger degree of its ends, so a hub cannot switch its neighbours on."""
    graph = as_graph(network)
    place = genes.get_indexer(pd.Index([as_name(gene).upper() for gene in graph.genes]))
    if (place < 0).all():
        raise InputError(
            f"{graph.source}: has {examples(graph.genes)}, and none of the map's genes, {examples(genes)}."
        )
    ends = np.sort(place[graph.pairs], axis=1)
    first, second = np.unique(ends[(ends[:, 0] >= 0) & (ends[:, 0] != ends[:, 1])], axis=0).T
    degree = np.bincount(np.append(first, second), minlength=len(genes))
    half = sparse.csr_array((1 / np.maximum(degree[first], degree[second]), (first, second)), (len(genes),) * 2)
    return sparse.csr_array(half + half.T)
