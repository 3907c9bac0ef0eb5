"""Plain tables of edges, and the tables that name a network's numbered or coded genes."""

from typing import NamedTuple

from netage.errors import InputError, examples
from netage.io.cells import each_distinct, is_number
from netage.io.networks.edge_columns import Columns, gene_columns, is_header, score_column
from netage.io.networks.interactions import Filters, Interactions, holds, numbers
from netage.io.tables import Table
from netage.source import Source

_SAMPLED_ROWS = 20_000  # from which the columns of genes are chosen


class Index(NamedTuple):
    """The gene of each code in another file."""

    kind: str
    genes: dict[str, str]
    source: Source


def gene_index(table: Table) -> Index | None:
    """STRING's protein info, or HotNet2's index: consecutive numbers, each with its gene."""
    if table.keys[:2] in (["stringproteinid", "preferredname"], ["proteinexternalid", "preferredname"]):
        codes, genes = table.columns([0, 1])
        return Index("STRING", dict(zip(codes, genes, strict=True)), table.source)
    rows = [[cell.strip() for cell in row.cells] for row in (table.first, *table.top)]
    if len(rows) < 3 or not all(len(cells) > 1 and cells[0].isdecimal() for cells in rows):
        return None
    numeric = [list(map(is_number, cells)) for cells in rows]
    distinct = len({cells[0] for cells in rows}) == len(rows)
    if not distinct or not all(all(row[2:]) for row in numeric) or 2 * sum(row[1] for row in numeric) > len(rows):
        return None
    codes, genes = table.columns([0, 1], header=False)
    return Index("HotNet2", dict(zip(codes, genes, strict=True)), table.source)


def edge_list(table: Table, filters: Filters, columns: Columns) -> Interactions:
    """Any table with one interaction a row."""
    sample = table.frame(_SAMPLED_ROWS)
    header, body = sample.iloc[0].tolist(), sample.iloc[1:]
    if len(body) > 2 and body[0].tolist()[:50] == header[1:51] and all(map(is_number, body.iloc[0, 1:])):
        raise InputError(f"{table.source}: is an adjacency matrix. Give one interaction a row, or save it as GraphML.")
    ends = list(gene_columns(header, body, columns, table.source))
    score = None if filters.min_score is None else score_column(header, body, ends)
    headed = table.commented_header or is_header(header, body, ends, columns)
    a, b, *scores = table.columns(ends if score is None else [*ends, score], header=headed)
    if headed:  # files that were joined repeat it
        again = holds(header[ends[0]].__eq__, a) & holds(header[ends[1]].__eq__, b)
        a, b, *scores = (
            column[~again].remove_unused_categories() if again.any() else column for column in (a, b, *scores)
        )
    rows = Interactions("table", table.source, (a, b), dropped={"title rows": table.titles} if table.titles else {})
    rows.score = None if score is None else numbers(scores[0], header[score], table.source)
    return rows


def apply_index(rows: Interactions, index: Index) -> None:
    """Name the ends of the rows by their genes. A STRING protein that has none keeps its id; a bare number cannot."""
    if absent := sorted({code for column in rows.ends for code in column.categories} - index.genes.keys()):
        problem = f"{rows.source}: {len(absent):,} of its nodes ({examples(absent)}) are not in {index.source}."
        if index.kind != "STRING":
            raise InputError(f"{problem} Give the whole index that belongs to it.")
        rows.notes.append(f"{problem} They keep their ids; check that the two files are whole and of one release.")
    a, b = (each_distinct(lambda code: index.genes.get(code, code), column) for column in rows.ends)
    rows.ends = a, b


def is_numbered(rows: Interactions) -> bool:
    """Whether the ends are all whole numbers."""
    return all(code.isdecimal() for column in rows.ends for code in column.categories)
