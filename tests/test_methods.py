"""Methods of the user's own, and the rivals."""

import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import netage
from netage.propagation.cuts import entry_thresholds
from netage.propagation.methods import METHODS, RIVALS

QUICK = {"thresholds": 4, "permutations": 5000}


def kept(weights, thresholds):
    """By the definition: an edge enters once fewer than that threshold's share of the edges are heavier."""
    heavier = (weights[None, :] > weights[:, None] + 1e-9 * np.abs(weights[:, None])).sum(axis=1)
    return [next(k for k in range(1, thresholds + 1) if each * thresholds < k * len(weights)) for each in heavier]


def entry(study, method, thresholds=7):
    return netage.propagate(study, method, thresholds=thresholds).entry


@netage.edge_method
def summed(network, scores):
    return scores[network.pairs].sum(axis=1)


@pytest.mark.parametrize("name", [*METHODS, *RIVALS])
def test_every_built_in_method_keeps_the_contract_and_ignores_the_ages(study, name):
    function = (METHODS | RIVALS)[name]
    found = entry(study, name)
    assert np.array_equal(function(study, thresholds=7), found)
    backwards = study.with_samples(study.samples.index, ages=200 - study.samples["age"].to_numpy())
    assert np.array_equal(entry(backwards, name)[::-1], found)


def test_the_rivals_equal_their_definitions(study):
    graph, scores = netage.export.to_networkx(study.network), study.scores().iloc[:, 3]
    walk = nx.to_numpy_array(graph, study.genes) / study.network.degree
    visits = pd.Series(nx.pagerank(graph, 0.5, scores.to_dict(), tol=1e-15))[study.genes].to_numpy()
    heat, ends = expm(walk - np.eye(len(walk))) @ scores.to_numpy(), study.network.pairs
    weights = {
        "random-walk": visits[ends].min(axis=1),
        "heat-diffusion": heat[ends].min(axis=1),
        "product": scores.to_numpy()[ends].prod(axis=1),
    }
    for name, wanted in weights.items():
        assert entry(study, name, 20)[3].tolist() == kept(wanted, 20)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=30), st.integers(1, 9), st.sampled_from([1e-30, 1, 1e30]))
def test_only_the_order_of_weights_counts(weights, thresholds, scale):
    weights = np.array(weights, float)
    assert entry_thresholds(weights * scale, len(weights), thresholds, logarithmic=False).tolist() == kept(
        weights, thresholds
    )


def test_every_form_of_one_method_gives_the_same_sweep(study):
    def lower(network, scores):
        return scores[network.pairs].min(axis=1)

    def by_reversed_pair(network, scores):
        return dict(zip(map(tuple, network.edges.to_numpy()[::-1, ::-1]), lower(network, scores)[::-1], strict=True))

    forms = [
        netage.edge_method(lower),
        netage.edge_method(by_reversed_pair),
        netage.gene_method(lambda network, scores: scores),
        netage.gene_method(lambda network, scores: pd.Series(scores, network.genes).sort_values().to_dict()),
        netage.gene_method(all_at_once=True)(lambda study: study.scores()[::-1]),
        netage.edge_method(lambda study: lower(study.network, study.scores().to_numpy()), all_at_once=True),
    ]
    wanted = [kept(lower(study.network, scores), 7) for scores in study.scores().to_numpy().T]
    for form in forms:
        assert form(study, thresholds=7).tolist() == wanted


def test_netwalk_as_a_plug_in_gives_netwalks_result(study, simulation, tmp_path):
    methods = {"mine": netage.edge_method(netage.netwalk_weights, all_at_once=True), "netwalk-star": "netwalk-star"}
    result = netage.analyze(study, methods=methods, truth={"known": simulation.truth}, out=tmp_path, **QUICK)
    loaded = netage.load_result(tmp_path)
    assert loaded.genes("mine") == result.genes("netwalk-star") != []
    assert "inferred by mine" in netage.write_report(loaded, tmp_path).read_text()
    control = netage.stability_control(loaded, methods={"mine": methods["mine"]}, halves=2)
    assert control.genes["gene"][control.genes["subnetwork"] == "pooled"].tolist() == loaded.genes("mine")
    with pytest.raises(netage.InputError, match="no longer gives"):
        netage.stability_control(loaded, methods={"mine": summed}, halves=2)


def test_changed_code_is_another_result(study, tmp_path):
    netage.analyze(study, methods={"mine": summed}, out=tmp_path, **QUICK)
    netage.analyze(study, methods={"mine": summed}, out=tmp_path, **QUICK)
    with pytest.raises(netage.InputError, match="holds a result of other"):
        netage.analyze(study, methods={"mine": RIVALS["product"]}, out=tmp_path, **QUICK)


def test_a_method_cannot_spoil_the_study(study):
    @netage.gene_method
    def careless(network, scores):
        network.adjacency.data[:] = 0
        network.pairs[:] = 0
        return scores

    before = entry(study, "netwalk-star")
    entry(study, careless)
    assert np.array_equal(entry(study, "netwalk-star"), before)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (netage.edge_method(lambda network, scores: scores), r"gave \(150,\), where edges are"),
        (netage.gene_method(lambda network, scores: None), "gave nothing"),
        (netage.gene_method(lambda study: study.scores().to_numpy().T, all_at_once=True), "where genes × groups are"),
        (netage.gene_method(lambda study: study.means, all_at_once=True), "NaN or infinite"),
        (netage.gene_method(lambda network, scores: {"SIM001": 1}), "gave no weight to the gene 'SIM002'"),
        (netage.gene_method(lambda network, scores: 1 / 0), r"failed at test_methods.py, line \d+ \(ZeroDivisionError"),
        (lambda study, *, thresholds: np.ones((3, 3)), "where groups × edges are"),
        (lambda study, *, thresholds: netage.netwalk_weights(study).T, "not whole numbers from 0 to 4"),
        (lambda study, *, thresholds: entry(study, "product") * np.nan, "gave NaN"),
        (lambda network, scores: scores, "put @netage.edge_method"),
    ],
)
def test_a_faulty_method_is_named_before_any_work(study, tmp_path, method, message):
    with pytest.raises(netage.InputError, match=f"The method mine .*{message}"):
        netage.analyze(study, methods={"hotnet2": "hotnet2", "mine": method}, out=tmp_path / "out", **QUICK)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"../x": summed}, "cannot be called"),
        ({"netwalk": summed}, "cannot be called"),
        ([lambda study, *, thresholds: 0], "cannot be called"),
        ("absent.module:function", "cannot be loaded .*No module named 'absent'"),
        ("math:pi", "not a function"),
        ("netwlak", "Unknown method 'netwlak'. Choose from induced"),
        ([], "No method"),
    ],
)
def test_a_wrong_name_is_refused(study, methods, message):
    with pytest.raises(netage.InputError, match=message):
        netage.analyze(study, methods=methods)


def test_a_method_is_found_by_its_path_or_by_its_entry_point(study, tmp_path, monkeypatch):
    (tmp_path / "their_package.py").write_text("from tests.test_methods import summed as Own_Sum\n")
    (tmp_path / "theirs-1.0.dist-info").mkdir()
    (tmp_path / "theirs-1.0.dist-info/METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    (tmp_path / "theirs-1.0.dist-info/entry_points.txt").write_text(
        "[netage.methods]\ntheirs = their_package:Own_Sum\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    sweeps = [netage.propagate(study, name) for name in (summed, "their_package:Own_Sum", "theirs")]
    del sys.modules["their_package"]
    assert [sweep.method for sweep in sweeps] == ["summed", "own-sum", "theirs"]
    assert all(np.array_equal(sweep.entry, sweeps[0].entry) for sweep in sweeps)
