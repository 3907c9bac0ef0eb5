"""Tables that bring every kind of gene identifier to the gene's symbol."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import as_name, each_distinct, without_gap_marks
from netage.io.files import File, FilePath
from netage.io.kinds import SYMBOL, bare_name, in_mouse_style, kind_of
from netage.io.layout import read_table
from netage.io.species import chosen_species, species_in
from netage.io.tables import Table
from netage.network import MISSING_NAMES, Network
from netage.source import Source

_SYMBOL_COLUMNS = (
    *("symbol", "approvedsymbol", "hgncsymbol", "genesymbol", "officialsymbol", "preferredname", "mgisymbol"),
    *("markersymbol", "externalgenename", "genename", "gene"),
)
# A name that several genes claim belongs to the one with the strongest claim.
_OWN, _IDENTIFIER, _PREVIOUS, _ALIAS = range(4)
_CLAIMS = (
    (_PREVIOUS, re.compile(r"prev(ious)?symbols?")),
    (_ALIAS, re.compile(r"(gene)?(alias(es|symbols?)?|synonyms?)")),
    (
        _IDENTIFIER,
        re.compile(
            r"(ensembl|entrez|ncbigene|uniprot|swissprot|(gene|transcript|protein)stableid).*|geneid|hgncid|dbxrefs|locustag"
        ),
    ),
)
_SEVERAL = re.compile(r"\s*(?:\||,|;|///)\s*")


class Translation(NamedTuple):
    """Each name's symbol, or the name itself; and the names that stand for several genes."""

    names: list[str]
    ambiguous: dict[str, tuple[str, ...]]

    def warning(self, source: object) -> list[str]:
        """A sentence on the ambiguous names, if there are any."""
        shown = examples(f"{name} ({' or '.join(genes)})" for name, genes in sorted(self.ambiguous.items()))
        count = len(self.ambiguous)
        return [f"{source}: {count:,} names stand for several genes, and were not mapped: {shown}."] * bool(count)


@dataclass(frozen=True, eq=False, repr=False)
class Identifiers:
    """The symbols that each name can stand for. `netage.read_identifiers` makes one."""

    symbols: Mapping[str, tuple[str, ...]]
    sources: tuple[Source, ...] = ()

    @cached_property
    def _in_any_case(self) -> tuple[dict[str, tuple[str, ...]], bool]:
        own = {name.casefold(): genes for name, genes in self.symbols.items() if genes == (name,)}
        folded = grouped((name.casefold(), gene) for name, genes in self.symbols.items() for gene in genes)
        style = in_mouse_style([genes[0] for genes in own.values()])
        return folded | own, style

    def translate(self, names: Sequence[str]) -> Translation:
        """A name that is unknown or ambiguous stays as it is. Case is ignored only within one species' style."""
        found = [self.symbols.get(name) or self.symbols.get(bare_name(name), ()) for name in names]
        if self.symbols and not all(found):
            folded, mouse_style = self._in_any_case
            if in_mouse_style(names) == mouse_style:
                found = [
                    genes or folded.get(bare_name(name).casefold(), ())
                    for name, genes in zip(names, found, strict=True)
                ]
        pairs = list(zip(names, found, strict=True))
        return Translation(
            [genes[0] if len(genes) == 1 else name for name, genes in pairs],
            {name: genes for name, genes in pairs if len(genes) > 1},
        )

    def rename(self, network: Network) -> Network:
        """The network by symbols. Nodes of one gene become one."""
        translation = self.translate(network.genes.tolist())
        if translation.names != network.genes.tolist():
            network = network.renamed(translation.names)
        already = any("stand for several genes" in note for note in network.notes)
        return network if already else replace(network, notes=(*network.notes, *translation.warning(network.source)))

    def __repr__(self) -> str:
        return f"<Identifiers: {len(self.symbols):,} names>"


IdentifiersLike: TypeAlias = Identifiers | FilePath | Sequence[FilePath] | Mapping[str, str]


def read_identifiers(source: IdentifiersLike, *, species: int | str | None = None) -> Identifiers:
    """Read what maps aliases and Entrez, Ensembl and UniProt identifiers to gene symbols.

    Args:
        source: HGNC's table, NCBI's gene_info, any table with a column ``symbol`` beside columns of identifiers,
            or a map of two columns. Or a list of such files, or a dict from name to symbol.
        species: The one to take from a gene_info file of several.

    >>> read_identifiers({"ENSG00000141510": "TP53"}).translate(["ENSG00000141510.18", "MDM2"]).names
    ['TP53', 'MDM2']
    """
    if isinstance(source, Identifiers):
        return source
    files: list[File] = []
    if isinstance(source, Mapping | pd.Series):
        names, symbols = ([as_name(pair[side]) for pair in source.items()] for side in (0, 1))
        parts = [_claim(names, symbols, _IDENTIFIER)]
    elif isinstance(source, pd.DataFrame):
        raise InputError("ids must be a file or a dict. From a DataFrame, give dict(zip(names, symbols)).")
    else:
        files = [File(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
        parts = [part for file in files for part in _claims(read_table(file), chosen_species(species))]
    claims = pd.concat(parts or [_claim([], [], _OWN)], ignore_index=True)
    claims = claims[~claims["name"].isin(MISSING_NAMES) & ~claims["gene"].isin(MISSING_NAMES)]
    claims = claims.assign(name=[bare_name(name) if "." in name or "-" in name else name for name in claims["name"]])
    claims = claims[claims["strength"] == claims.groupby("name", sort=False)["strength"].transform("min")]
    claims = claims.drop_duplicates(["name", "gene"])
    # One table may map to what another knows as an old symbol, or as an Entrez number.
    sure = claims.drop_duplicates("name", keep=False).set_index("name")["gene"]
    genes = [
        now if isinstance(now, str) else gene
        for gene, now in zip(claims["gene"], claims["gene"].map(sure), strict=True)
    ]
    by_name = grouped(zip(claims["name"].tolist(), genes, strict=True)) | {gene: (gene,) for gene in genes}
    return Identifiers(by_name, tuple(file.source for file in files))


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """Each name's distinct genes, in order."""
    genes: dict[str, tuple[str, ...]] = {}
    for name, gene in pairs:
        genes[name] = tuple(sorted({*genes[name], gene})) if name in genes else (gene,)
    return genes


def _claim(names: Any, genes: Any, strength: int) -> pd.DataFrame:
    return pd.DataFrame({"name": names, "gene": genes}, dtype=object).assign(strength=strength)


def _claims(table: Table, species: str | None) -> Iterator[pd.DataFrame]:
    """For each column: its names, their genes, and how strong its claim is."""
    symbol = table.place(*_SYMBOL_COLUMNS)
    strengths = {
        column: kind for column, key in enumerate(table.keys) for kind, words in _CLAIMS if words.fullmatch(key)
    }
    if symbol is None or not strengths.keys() - {symbol}:
        yield _two_columns(table, symbol)
        return
    taxon, status = table.place("taxid"), table.place("status")
    places = [symbol, *strengths, *(place for place in (taxon, status) if place is not None)]
    rows = pd.DataFrame(dict(zip(places, table.columns(places), strict=True)))
    if taxon is not None and len(rows):
        of_rows = pd.Series(each_distinct(species_in, rows[taxon]))
        shares = of_rows.value_counts(normalize=True)
        # A gene_info file of one species also has a few genes of its subspecies.
        if species is None and shares.iloc[0] < 0.9:
            raise InputError(f"{table.source}: has several species. Choose one with --species.")
        rows = rows[of_rows == (species if species in shares.index else shares.index[0])]
    if status is not None:
        rows = rows[~rows[status].str.contains("withdrawn", case=False)]
    genes = without_gap_marks(rows[symbol].astype(object), most=1).to_numpy()
    yield _claim(genes, genes, _OWN)
    for column, strength in strengths.items():
        split = _references if table.keys[column] == "dbxrefs" else _SEVERAL.split
        yield (
            _claim(list(map(split, without_gap_marks(rows[column].astype(object), most=1))), genes, strength)
            .explode("name")
            .dropna()
        )


def _references(cell: str) -> list[str]:
    references = (reference.partition(":") for reference in cell.split("|"))
    return [name for database, _, name in references if database in ("Ensembl", "HGNC", "MGI", "FLYBASE", "WormBase")]


def _two_columns(table: Table, symbol: int | None) -> pd.DataFrame:
    """The symbols are in the column that is headed so or that looks like them, or else in the second."""
    first = int(not table.keys[0])  # past R's row numbers
    places = [first, first + 1]
    if len(table.keys) < first + 2 or (
        symbol not in places and any(any(cells[first + 2 :]) for _, cells in (table.first, *table.top))
    ):
        raise InputError(
            f"{table.source}: cannot tell which of the columns {examples(table.first.cells, 6)} to map. Head one "
            "'symbol' and the others 'ensembl', 'entrez', 'uniprot' or 'alias', or give two columns."
        )
    read = table.columns(places, header=symbol is not None or bool(first))
    names, genes = (without_gap_marks(pd.Series(column, dtype=object), most=1).tolist() for column in read)
    if symbol == first or (symbol is None and kind_of(names) == SYMBOL != kind_of(genes)):
        names, genes = genes, names
    return _claim(names, list(map(_SEVERAL.split, genes)), _IDENTIFIER).explode("gene")
