from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy import stats

import netage
from netage import plot
from netage.plot.catalogue import figures
from tests.conftest import AWKWARD_GENES, AWKWARD_SET

METHOD = "netwalk-star"


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def full(complete):
    return netage.load_result(complete)


def test_the_catalogue_uses_every_figure_and_each_is_labelled(full):
    entries = list(figures(full))
    assert {entry.draw.func.__name__ for entry in entries} == set(plot.__all__) - {
        "gene",
        "neighbourhood",
        "leaderboard",
        "releases",
    }
    for entry in entries:
        ax = Figure().add_subplot()
        assert entry.draw(ax=ax) is ax
        assert ax.get_xlabel() or ax.get_xticklabels()[0].get_text() == "induced"
        assert ax.get_ylabel() or ax.get_yticklabels()[0].get_text()
    assert entries[0].render("pdf").startswith(b"%PDF")


def test_without_axes_a_figure_is_made(full):
    pyplot.switch_backend("agg")
    figure = plot.sweep_size(full).figure
    assert pyplot.gcf() is figure
    pyplot.close(figure)


def test_the_sweep_shows_the_tables_numbers_and_marks_the_pick(full, ax):
    everything, specific, pick = plot.sweep_predictions(full, METHOD, ax=ax).lines
    rows = full.sweep[full.sweep["method"] == METHOD].set_index("threshold")
    assert everything.get_ydata().tolist() == rows["predicted"].tolist()
    assert specific.get_ydata().tolist() == rows["predicted_specific"].tolist()
    ((threshold, height),) = pick.get_xydata()
    assert len(full.genes(METHOD, f"threshold-{threshold:.0f}")) == height
    assert (METHOD, f"threshold-{threshold:.0f}") in full.reported


def test_the_overlap_curves_are_the_tests_p_values(full, ax):
    matched, plain = plot.sweep_overlap(full, "known", ax=ax).lines[4:6]
    genes, known = set(full.genes(METHOD, "threshold-5")), set(full.truth["known"])
    wanted = stats.hypergeom.sf(len(genes & known) - 1, 300, len(known), len(genes))
    assert 10 ** -plain.get_ydata()[4] == pytest.approx(wanted, rel=1e-6, abs=0)
    wanted = netage.overlap(genes, known, full.study).matched_p
    assert 10 ** -matched.get_ydata()[4] == pytest.approx(wanted, rel=1e-6, abs=0)


def test_shared_genes_are_counted(full, ax):
    lists = [set(full.genes(*key)) for key in full.reported]
    cells = {text.get_position(): int(text.get_text()) for text in plot.shared_genes(full, ax=ax).texts}
    assert cells == {(a, b): len(lists[a] & lists[b]) for b in range(len(lists)) for a in range(b + 1)}


def test_a_control_marks_each_observed_value_on_its_own_draws(full, ax):
    *draws, observed = plot.shuffling(full.supplements["shuffling"], ax=ax).lines
    assert observed.get_xdata().tolist() == [len(full.genes(*key)) for key in full.reported]
    table = full.supplements["shuffling"].draws.set_index(["method", "subnetwork"]).sort_index()
    for key, line in zip(full.reported, draws, strict=True):
        assert sorted(line.get_xdata()) == sorted(table.loc[key, "predicted"])


def test_a_gene_and_its_neighbourhood(full, ax):
    gene = full.genes(METHOD)[0]
    line = plot.gene(full, gene, "coreness", ax=Figure().add_subplot()).lines[0]
    assert np.array_equal(line.get_ydata(), full.centrality("coreness", METHOD).loc[gene])
    plot.neighbourhood(full, gene, 50, ax=ax)
    solid = {
        name.get_text() for name, edge in zip(ax.texts, ax.lines[:-1:2], strict=True) if edge.get_linestyle() == "-"
    }
    assert solid == set(netage.export.to_networkx(full.network(METHOD).snapshot(50)).adj.get(gene, ()))


def test_names_are_not_read_as_formulas(awkward):
    entry = next(entry for entry in figures(awkward) if entry.name.startswith("accuracy"))
    assert f"Accuracy on {AWKWARD_SET}" in "".join(ElementTree.fromstring(entry.render("svg")).itertext())
    for gene in AWKWARD_GENES:
        plot.gene(awkward, gene, ax=Figure().add_subplot()).figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda result, ax: plot.topology(result, "edges", ax=ax), "netage topology"),
        (lambda result, ax: plot.gene(result, "ABSENT", ax=ax), "not in the network"),
        (lambda result, ax: plot.accuracy(result, "knwon", ax=ax), "known"),
        (lambda result, ax: plot.sweep_size(result.study, ax=ax), "netage.Result"),
    ],
)
def test_mistakes_are_named(planted, ax, draw, message):
    with pytest.raises(netage.InputError, match=message):
        draw(planted[1], ax)
