"""What a notebook has in memory: labelled pandas objects, and graphs whose nodes are numbers."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netage
from netage import export


@pytest.fixture(scope="module")
def numbered(simulation):
    number = {gene: 100_000 + place for place, gene in enumerate(simulation.network.genes)}
    graph = nx.relabel_nodes(export.to_networkx(simulation.network), number)
    values = simulation.expression.values.rename(index=number)
    return graph, netage.Study(graph, netage.read_expression(values, simulation.expression.samples))


def test_row_numbers_that_a_filter_left_are_no_genes(simulation, write):
    table = simulation.expression.values.set_axis(range(7000, 7135)).rename_axis("gene").reset_index()[5::2]
    for source in (table, write("saved.csv", table.to_csv())):
        found = netage.read_expression(source, simulation.expression.samples)
        assert list(found.values.index) == list(map(str, table["gene"]))


def test_ages_and_donors_are_matched_by_label(simulation):
    values, ages = simulation.expression.values[:3], simulation.expression.samples["age"]
    donors = pd.Series(np.arange(len(ages)) % 3, ages.index)
    wanted, shuffled = netage.trend_test(values, list(ages), donors=list(donors)), ages.sample(frac=1, random_state=0)
    for given in (shuffled, dict(shuffled)):
        pd.testing.assert_frame_equal(netage.trend_test(values, given, donors=donors[::-1]), wanted)
    assert netage.trend_test(values.iloc[0], shuffled, donors=donors)["r"].item() == pytest.approx(wanted["r"].iloc[0])
    with pytest.raises(netage.InputError, match="lacks 'S01'"):
        netage.trend_test(values, shuffled.rename({"S01": "S1"}))


@pytest.mark.parametrize(
    "form",
    [
        lambda graph, table: table.groupby(["source", "target"]).sum(),
        lambda graph, table: table.set_index("source"),
        lambda graph, table: table.set_axis(["u", "v", "score", "n"], axis=1).reset_index(),
        lambda graph, table: table.set_axis(["first", "second", "score", "n"], axis=1).reset_index(),
        lambda graph, table: graph.edges(data=True),
        lambda graph, table: nx.MultiGraph(graph).edges,
    ],
)
def test_edges_are_found_wherever_they_stand(numbered, form):
    graph, study = numbered
    table = nx.to_pandas_edgelist(graph).assign(score=lambda rows: rows.index % 4, n=2)
    assert netage.read_network(form(graph, table)).edges.equals(study.network.edges)


def test_a_gene_set_may_be_an_index_or_flags(numbered):
    graph, _ = numbered
    measures = netage.centralities(graph)
    hubs = measures["degree"] > 10
    wanted = {str(gene) for gene in graph if graph.degree[gene] > 10}
    for given in (measures[hubs], measures["degree"][hubs], hubs, dict(hubs), pd.Series(measures.index[hubs])):
        assert netage.read_genes(given) == wanted
    with pytest.raises(netage.InputError, match="Either the index or the numbers"):
        netage.read_genes(pd.Series([7157], ["TP53"]))


def test_a_method_and_attributes_may_use_the_graphs_own_nodes(numbered):
    graph, study = numbered
    by_node, by_place = (
        netage.propagate(study, netage.gene_method(function), thresholds=3)
        for function in (degree_of(dict(graph.degree)), degree_of(study.network.degree))
    )
    assert (by_node.entry == by_place.entry).all()
    for attributes in (netage.centralities(graph), netage.centralities(graph)["degree"].reset_index()):
        assert (
            export.to_networkx(study.network, attributes=attributes).nodes["100003"]["degree"] == graph.degree[100003]
        )
    with pytest.raises(netage.InputError, match="no genes here"):
        export.to_networkx(study.network, attributes=pd.DataFrame({"x": [1]}))


def degree_of(degrees):
    def degree_only(network, scores):
        return degrees

    return degree_only


def test_a_snapshot_has_the_same_centralities_in_networkx(result):
    snapshot = result.network("netwalk-star", 2).snapshot(50)
    pd.testing.assert_frame_equal(netage.centralities(export.to_networkx(snapshot)), netage.centralities(snapshot))


def test_a_supplement_goes_with_its_own_result(result, planted, tmp_path):
    found = netage.novel_candidates(result)
    result.including(found).save(tmp_path)
    assert (list(netage.load_result(tmp_path).supplements), result.supplements) == (["candidates"], {})
    with pytest.raises(netage.InputError, match="another result"):
        planted[1].including(found)


def test_what_only_looks_like_labels_or_edges_is_not_misread():
    assert netage.read_genes(pd.Series(["TP53"], pd.Index(["ENSG1"], name="gene"))) == {"TP53"}
    for flags in ({"A": 1, "B": 0}, pd.Series({"A": True, "B": False, "C": None})):
        assert netage.read_genes(flags) == {"A"}
    with pytest.raises(netage.InputError, match="only numbers the rows"):
        netage.read_genes(pd.Series([True, False]))
    with pytest.raises(netage.InputError, match="pairs of genes"):
        netage.read_network([("A", "pp", "B"), ("B", "pp", "C")])
    with pytest.raises(netage.InputError, match="lacks 'a'"):
        netage.trend_test(pd.DataFrame([[1, 2, 4, 3]], columns=list("abcd")), dict(zip("DCBA", range(4), strict=True)))
