"""What a capable user would assemble without netage. Building each library's graph is not timed."""

from pathlib import Path
from tempfile import TemporaryDirectory

import gseapy
import igraph
import networkit
import numpy as np
from goatools.go_enrichment import GOEnrichmentStudy
from goatools.obo_parser import GODag
from orbitsi.orbit import EVOKEOrbitCounter
from orbitsi.orbit.orbit_converter import OrbitMatrixConverter

from benchmarks.measure import seconds, silenced


def _connected_part(snapshot):
    """The adjacency of the genes that have an edge, since the others need no work."""
    present = np.flatnonzero(snapshot.degree)
    adjacency = snapshot.adjacency[present][:, present]
    adjacency.sort_indices()
    return adjacency


def _edges(snapshot):
    return (np.cumsum(snapshot.degree > 0) - 1)[snapshot.pairs]


def evoke_seconds(snapshot, repeats=1):
    adjacency, converter = _connected_part(snapshot), OrbitMatrixConverter()

    def count():
        converter.noninduced_to_induced(EVOKEOrbitCounter.count_csr(adjacency.indptr, adjacency.indices, 5))

    with silenced():
        return seconds(count, repeats=repeats)


def igraph_distance_seconds(snapshot):
    graph = igraph.Graph(_edges(snapshot).tolist())
    return seconds(graph.closeness) + seconds(graph.eccentricity)


def networkit_distance_seconds(snapshot):
    """All distances once, as a matrix, which is networkit's fastest way to both measures."""
    networkit.setNumberOfThreads(1)
    edges = _edges(snapshot).astype(np.uint64)
    graph = networkit.Graph(int(edges.max()) + 1)
    graph.addEdges((edges[:, 0].copy(), edges[:, 1].copy()))
    return seconds(networkit.distance.APSP(graph).run)


def snapshot_seconds(snapshot):
    """All six centralities, by igraph and EVOKE."""
    graph = igraph.Graph(_edges(snapshot).tolist())
    local = seconds(graph.coreness) + seconds(graph.transitivity_local_undirected)
    return local + igraph_distance_seconds(snapshot) + evoke_seconds(snapshot)


def shuffle_seconds(series, groups, permutations):
    """The float32 products alone, in blocks that suit BLAS: drawing and counting would come on top."""
    random = np.random.default_rng(0)
    values, shuffles = random.random((series, groups), np.float32), random.random((groups, 1000), np.float32)
    products = np.empty((1000, 1000), np.float32)

    def multiply():
        for top in range(0, series, 1000):
            block = values[top : top + 1000]
            np.dot(block, shuffles, products[: len(block)])

    return np.median([seconds(multiply) for _ in range(20)]) * permutations / 1000


def dense_heat(network, restart=0.4):
    matrix = network.adjacency.toarray()
    matrix *= -(1 - restart) / network.degree
    matrix[np.diag_indices_from(matrix)] += 1
    return np.linalg.inv(matrix)


def gseapy_enrich(sets, terms, background):
    for genes in sets:
        gseapy.enrich(genes, dict(terms), background=background, no_plot=True)


def goatools_enrich_seconds(sets, terms, background):
    """One study serves all the sets. Its ontology has the terms and no ancestors, and reading it is not timed."""
    by_gene = {gene: set() for gene in background}
    for term, genes in terms.items():
        for gene in genes:
            by_gene[gene].add(term)
    with TemporaryDirectory() as folder:
        stanzas = (f"[Term]\nid: {term}\nname: {term}\nnamespace: biological_process\n\n" for term in terms)
        Path(folder, "go.obo").write_text("".join(stanzas))
        ontology = GODag(f"{folder}/go.obo", prt=None)
    options = {"propagate_counts": False, "methods": ["fdr_bh"], "alternative": "greater", "log": None}

    def enrich():
        study = GOEnrichmentStudy(background, by_gene, ontology, **options)
        for genes in sets:
            study.run_study(genes, prt=None)

    return seconds(enrich)


def rewiring_seconds(snapshot):
    """With igraph's own generator, which is its fastest and cannot be seeded."""
    igraph.set_random_number_generator(None)
    graph = igraph.Graph(_edges(snapshot).tolist())
    return seconds(graph.rewire, 10 * graph.ecount(), repeats=5)
