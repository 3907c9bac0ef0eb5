"""The layouts of annotation files: GAF, NCBI's gene2go, a table of genes and terms, and GMT."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import column_key
from netage.io.files import File, FilePath
from netage.io.genes import gene_column
from netage.io.layout import read_ragged
from netage.io.rows import Row
from netage.io.species import species_in
from netage.source import Source

MAX_ANNOTATIONS = 20_000_000

_GO_ID = re.compile(r"GO:\d{7}", re.IGNORECASE)
_GO_IDS = re.compile(r"GO:\d{7}([;,| ]+GO:\d{7})*[;,]?", re.IGNORECASE)  # goatools and topGO list a gene's in one cell
_GO_ID_IN_NAME = re.compile(r"(.*?) *\((GO:\d{7})\)")  # as Enrichr's libraries write it
_LOOK_AHEAD = 200
_FIELDS = {
    "term": ("goid", "go", "goterm", "gotermaccession", "termid", "term"),
    "name": ("gotermname", "goname", "termname", "name1006", "goterm", "term", "name"),
    "evidence": ("evidence", "evidencecode", "gotermevidencecode"),
    "namespace": ("ontology", "namespace", "aspect", "category", "godomain", "namespace1003"),
    "qualifier": ("qualifier",),
    "taxon": ("taxid", "taxon"),
}


class Layout(NamedTuple):
    """Where each field stands in a row, and how many cells a whole row has at least."""

    kind: str
    columns: dict[str, int]
    width: int


_GAF = Layout("GAF", {"gene": 2, "qualifier": 3, "term": 4, "evidence": 6, "namespace": 8, "taxon": 12}, 15)
_GENE2GO = Layout(
    "gene2go", {"taxon": 0, "gene": 1, "term": 2, "evidence": 3, "qualifier": 4, "name": 5, "namespace": 7}, 8
)


def annotation_rows(path: FilePath, species: str | None) -> tuple[pd.DataFrame, Source]:
    """A row for each annotation of this species: ``gene``, ``term``, and what else the layout tells."""
    file = File(path)
    source, rows = file.source, (row for row in read_ragged(file) if not row.cells[0].startswith("!"))
    top = list(islice(rows, _LOOK_AHEAD))
    if not top:
        raise InputError(f"{source}: is empty. Check that it was saved or downloaded whole.")
    layout, skipped = _recognise(top, source)
    body = (row for row in chain(top[skipped:], rows) if not row.cells[0].startswith("#"))
    cells = _sets(body, source) if layout.kind == "GMT" else _fields(body, layout, species, source)
    table = pd.DataFrame(islice(cells, MAX_ANNOTATIONS + 1), columns=list(layout.columns), dtype=object)
    if len(table) > MAX_ANNOTATIONS:
        raise InputError(f"{source}: is over the limit of {MAX_ANNOTATIONS:,} annotations. Choose one --species.")
    if listed := {
        cell: _GO_ID.findall(cell) for cell in set(table["term"]) if len(cell) > 11 and _GO_IDS.fullmatch(cell.strip())
    }:
        table = table.assign(term=table["term"].map(lambda cell: listed.get(cell, cell))).explode(
            "term", ignore_index=True
        )
    # Entrez numbers belong to one species each, but symbols do not.
    if layout is _GAF and len(several := {species_in(cell) for cell in set(table["taxon"])}) > 1:
        raise InputError(f"{source}: has several species ({examples(sorted(several))}). Choose one with --species.")
    return table, source


def _recognise(top: list[Row], source: Source) -> tuple[Layout, int]:
    """The layout, and how many rows stand above its first annotation."""
    rows = [[cell.strip() for cell in row.cells] for row in top]
    for index, cells in enumerate(rows):
        if cells[0].startswith(("format-version:", "[Term]")):
            raise InputError(f"{source}: is an ontology, and names no genes. Give it as --ontology, beside a GAF file.")
        keys, filled = [column_key(cell) for cell in cells], sum(map(bool, cells))
        terms = [column for column, cell in enumerate(cells) if _GO_IDS.fullmatch(cell)]
        if not terms and filled > 1 and (headed := [keys.index(key) for key in _FIELDS["term"] if key in keys]):
            return _headed(keys, headed[0], source), index + 1
        if not terms:
            continue
        if terms[0] == 4 and len(cells) > 8 and cells[8].upper() in ("P", "F", "C"):
            return _GAF, index
        if terms[0] == 2 and len(cells) >= _GENE2GO.width and cells[0].isdecimal() and cells[1].isdecimal():
            return _GENE2GO, index
        if terms[0] < 2 and not any(any(later[2:]) for later in rows[index:]) and filled == 2:
            return Layout("table", {"term": terms[0], "gene": 1 - terms[0]}, 2), index
        if terms[0] > 1:
            raise InputError(
                f"{source}, line {top[index].line}: is not GAF, gene2go or GMT. If it is a table, head its columns "
                "'gene' and 'go_id'."
            )
        break
    first = next((index for index, cells in enumerate(rows) if any(cells[2:])), None)
    if first is None:
        raise InputError(f"{source}: holds no annotations. Give a GAF, gene2go or GMT file.")
    return Layout("GMT", {"term": 0, "name": 1, "gene": 2}, 3), first


def _headed(header: list[str], term: int, source: Source) -> Layout:
    columns = {"term": term}
    for field, keys in _FIELDS.items():
        if found := [header.index(key) for key in keys if key in header and header.index(key) != term]:
            columns.setdefault(field, found[0])
    others = ["" if column in columns.values() else key for column, key in enumerate(header)]
    columns["gene"] = gene_column(others, source)
    return Layout("table", columns, max(columns.values()) + 1)


def _fields(rows: Iterator[Row], layout: Layout, species: str | None, source: Source) -> Iterator[tuple[str, ...]]:
    fields, taxon = itemgetter(*layout.columns.values()), layout.columns.get("taxon")
    for line, cells in rows:
        if layout.kind == "table":  # an export may leave off the empty cells of a gene with no term
            cells.extend([""] * (layout.width - len(cells)))
        if len(cells) < layout.width:
            raise InputError(
                f"{source}, line {line}: has {len(cells)} cells where a {layout.kind} row has {layout.width}. "
                "The file may be cut short; download or save it again."
            )
        if species is None or taxon is None or species_in(cells[taxon]) == species:
            yield fields(cells)


def _sets(rows: Iterator[Row], source: Source) -> Iterator[tuple[str, ...]]:
    for line, cells in rows:
        if len(cells) < 2:
            raise InputError(f"{source}, line {line}: is not a GMT row, which has a name, a description and genes.")
        term, description = cells[0].strip(), cells[1].strip()
        if named := _GO_ID_IN_NAME.fullmatch(term):
            description, term = named.groups()
        elif _GO_ID.fullmatch(description):
            description, term = term, description
        elif description.lower().startswith(("http://", "https://")) or description.lower() == "na":
            description = ""
        yield from ((term, description, gene) for gene in cells[2:] if gene)
