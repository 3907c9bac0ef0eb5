"""SIF and GraphML: the files that Cytoscape, Gephi and the graph libraries write."""

import re
from functools import partial
from itertools import chain, islice
from xml.etree.ElementTree import ParseError

import pandas as pd

from netage.errors import InputError
from netage.io.cells import Cells, as_name, each_distinct, is_number
from netage.io.files import File
from netage.io.layout import read_ragged
from netage.io.networks.edge_columns import SCORE_COLUMNS, paired_columns
from netage.io.networks.interactions import Filters, Interactions, holds, numbers
from netage.io.tables import Table
from netage.source import Source

_PHYSICAL = re.compile(r"ppi?|.*interact.*|in.complex.with|bind.*", re.IGNORECASE)
# Cytoscape's codes for protein–DNA, genetic and metabolic links, and Pathway Commons' for control and catalysis.
_NOT_PHYSICAL = re.compile(
    r"pd|pr|rc|cr|gl|gi|pm|mp|genetic.*|controls-.*|.*-controlled-by|catalysis-precedes|chemical-affects|"
    r"reacts-with|used-to-produce|neighbor-of",
    re.IGNORECASE,
)
_EDGE_NAME = re.compile(r"(.+?) \((.+)\) (.+)")
_OTHER_GRAPH_FILE = re.compile(
    rb'\s*(graph\s*\[|Creator "|\*(Vertices|Network)|[{\[]|(<\?xml[^>]*>\s*)?<gexf)', re.IGNORECASE
)
_NAMES = ("symbol", "gene", "name", "shared name", "label")


def sif(file: File, _filters: Filters) -> Interactions | None:
    """Rows of a gene, a relation and any number of partners. A gene alone on its row has no edge."""
    rows = (
        [cell.strip() for cell in row.cells if cell.strip()] for row in read_ragged(file) if row.cells[0][:1] != "#"
    )
    top = list(islice(rows, 200))
    relations = [cells[1] for cells in top if len(cells) > 2]
    known = [relation for relation in relations if _PHYSICAL.fullmatch(relation) or _NOT_PHYSICAL.fullmatch(relation)]
    # A table with a kind of relation between its two genes may go on with scores, which are no partners.
    scored = any(len(cells) > 3 and is_number(cells[-1]) and not is_number(cells[2]) for cells in top)
    named = ".sif" in file.path.name.lower()
    if not relations or scored or (not named and 2 * len(known) <= len(relations)):
        return None
    first = next((row for row, cells in enumerate(top) if len(cells) > 2 and cells[1] in known), 0)
    headed = bool(paired_columns(top[first][::2]))
    # Under a header, or in rows of one width, what follows the third cell describes the edge.
    is_table = any(len(cells) > 3 for cells in top[: first + headed]) or (
        not named and len(set(map(len, top[first:]))) == 1 < len(top[first]) - 2
    )
    last = 3 if is_table else None
    edges = [(cells[0], cells[1], partner) for cells in chain(top[first + headed :], rows) for partner in cells[2:last]]
    a, relation, b = (pd.Categorical([edge[column] for edge in edges]) for column in range(3))
    return _related(a, relation, b, file.source)


def cytoscape_edges(table: Table, _filters: Filters) -> Interactions | None:
    """Cytoscape's edge table names each edge ``A (relation) B``, and has no columns for its ends."""
    place = table.place("sharedname", "name")
    named = [] if place is None else ["".join(row.cells[place : place + 1]).strip() for row in table.top]
    if place is None or not named or not all(map(_EDGE_NAME.fullmatch, named)):
        return None
    names = table.columns([place])[0]
    a, relation, b = (each_distinct(partial(_EDGE_NAME.sub, rf"\{part}"), names) for part in (1, 2, 3))
    return _related(a, relation, b, table.source)


def _related(a: Cells, relation: Cells, b: Cells, source: Source) -> Interactions:
    return Interactions("SIF", source, (a, b), evidence=[relation], physical=~holds(_NOT_PHYSICAL.fullmatch, relation))


def graphml(file: File, filters: Filters) -> Interactions | None:
    """A node is named by an attribute such as ``name`` if the nodes have one, and else by its id."""
    with file.open() as stream:
        beginning = stream.peek(4096)[:4096]
        if _OTHER_GRAPH_FILE.match(beginning):
            raise InputError(
                f"{file.source}: is GML, Pajek, GEXF or JSON. Export it as GraphML, SIF or a table of edges."
            )
        if b"<graphml" not in beginning:
            return None
        import networkx as nx

        try:
            graph = nx.parse_graphml(stream.read(), force_multigraph=True)
        except (ParseError, nx.NetworkXError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{file.source}: is cut short, or not valid GraphML ({error}). Save it again.") from None
    attributes = (nx.get_node_attributes(graph, name) for name in _NAMES)
    names = next((found for found in attributes if 2 * len(found) > len(graph)), {node: node for node in graph})
    edges = list(graph.edges(data=True))
    a, b = (pd.Categorical([as_name(names.get(edge[end])) for edge in edges]) for end in (0, 1))
    rows = Interactions("GraphML", file.source, (a, b))
    score = next((name for name in SCORE_COLUMNS if any(name in data for *_, data in edges)), None)
    if score and filters.min_score is not None:
        rows.score = numbers(pd.Categorical([as_name(data.get(score)) for *_, data in edges]), score, file.source)
    return rows
