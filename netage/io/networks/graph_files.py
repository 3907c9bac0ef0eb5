"""SIF and GraphML: the files that Cytoscape, Gephi and the graph libraries write."""

import re
from itertools import chain, islice
from xml.etree.ElementTree import ParseError

import pandas as pd

from netage.errors import InputError
from netage.io.cells import as_name, is_number
from netage.io.files import File
from netage.io.networks.edge_columns import SCORE_COLUMNS, paired_columns
from netage.io.networks.interactions import Filters, Interactions, holds, numbers
from netage.io.tables import read_ragged

_PHYSICAL = re.compile(r"ppi?|.*interact.*|in.complex.with|bind.*", re.IGNORECASE)
# Cytoscape's codes for protein–DNA, genetic and metabolic links, and Pathway Commons' for control and catalysis.
_NOT_PHYSICAL = re.compile(
    r"pd|pr|rc|cr|gl|gi|pm|mp|genetic.*|controls-.*|.*-controlled-by|catalysis-precedes|chemical-affects|"
    r"reacts-with|used-to-produce|neighbor-of",
    re.IGNORECASE,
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
    if not relations or scored or (".sif" not in file.path.name.lower() and 2 * len(known) <= len(relations)):
        return None
    first = next((row for row, cells in enumerate(top) if len(cells) > 2 and cells[1] in known), 0)
    first += bool(paired_columns(top[first][::2]))
    edges = [(cells[0], cells[1], partner) for cells in chain(top[first:], rows) for partner in cells[2:]]
    a, relation, b = (pd.Categorical([edge[column] for edge in edges]) for column in range(3))
    return Interactions(
        "SIF", file.source, (a, b), evidence=[relation], physical=~holds(_NOT_PHYSICAL.fullmatch, relation)
    )


def graphml(file: File, filters: Filters) -> Interactions | None:
    """A node is named by an attribute such as ``name`` if the nodes have one, and else by its id."""
    with file.open() as stream:
        if b"<graphml" not in stream.peek(4096)[:4096]:
            return None
        import networkx as nx

        try:
            graph = nx.parse_graphml(stream.read(), force_multigraph=True)
        except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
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
