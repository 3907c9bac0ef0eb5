"""The leaderboard: what it says of methods whose worth is known, and what its folder keeps."""

import re
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage.controls.stability import split_donors
from netage.leaderboard import trials

QUICK = {"thresholds": 3, "permutations": 20_000, "simulations": 2, "shuffles": 4, "splits": 2, "against": "product"}


@netage.gene_method(all_at_once=True)
def peeking(study):
    """Keeps only each gene's straight line through the ages, so that noise becomes a perfect trend."""
    scores, ages = study.scores().to_numpy(), study.ages - study.ages.mean()
    return np.outer((scores - scores.mean(axis=1, keepdims=True)) @ ages, ages)


@netage.gene_method
def blind(network, scores):
    return network.degree


@pytest.fixture(scope="module")
def data():
    simulation = netage.simulate(genes=200, replicates=2, planted=25)
    return {"study": simulation.study(), "truth": {"<b>known</b>": simulation.planted}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("leaderboard")


@pytest.fixture(scope="module")
def board(data, folder):
    return netage.benchmark(**data, methods=[peeking, blind], out=folder, **QUICK)


def value(board, method, measure):
    (found,) = board.table[(board.table["method"] == method) & (board.table["measure"] == measure)]["value"]
    return found


def test_the_regimes_tell_expression_from_the_network(board):
    assert value(board, "expression", "recovery_own") > 0.95
    assert value(board, "expression", "recovery_neighbours") < 0.1
    assert value(board, "product", "recovery_neighbours") > 0.2
    assert value(board, "degree", "recovery_own") < 0.2
    assert value(board, "blind", "recovery_own") == value(board, "blind", "calls") == 0


def test_known_genes_are_counted_against_chance(board):
    assert value(board, "expression", "overlap") > 3
    assert value(board, "degree", "overlap") == pytest.approx(1, abs=0.5)


def test_a_method_that_looks_at_the_ages_is_exposed(board):
    assert value(board, "peeking", "false_calls") > 20
    assert value(board, "product", "false_calls") < 1
    assert re.findall(r"(\S+) calls genes when age means nothing", board.summary()) == ["peeking"]
    assert "peeking replicates best" not in board.summary()


def test_replication_equals_a_direct_count(board, data):
    study, shares = data["study"], []
    halves = [study.with_samples(half) for half in split_donors(study, 0, 0)]
    trends = [stats.pearsonr(half.means.dropna(), np.atleast_2d(half.ages), axis=1) for half in halves]
    for found, other in (trends, trends[::-1]):
        top = np.argsort(-np.abs(found.statistic))[:20]
        shares.append(np.mean((found.statistic[top] * other.statistic[top] > 0) & (other.pvalue[top] < 0.05)))
    drawn = board.draws.query("method == 'expression' and measure == 'replication' and draw == 0")
    assert drawn["value"].item() == pytest.approx(np.mean(shares))


def test_intervals_are_those_of_scipy(board):
    drawn = board.draws.query("method == 'product' and measure == 'seconds'")["value"]
    row = board.table.query("method == 'product' and measure == 'seconds'")
    assert row["high"].item() == pytest.approx(stats.ttest_1samp(drawn, 0).confidence_interval().high)


def test_a_method_is_added_without_running_the_others_again(board, data, folder, tmp_path, monkeypatch):
    out, ran, whole = shutil.copytree(folder, tmp_path / "out"), [], trials.whole
    monkeypatch.setattr(trials, "whole", lambda method, *rest: ran.append(method.name) or whole(method, *rest))
    grown = netage.benchmark(**data, methods="induced", out=out, **QUICK)
    assert ran == ["induced"]
    pd.testing.assert_frame_equal(grown.draws[grown.draws["method"] != "induced"], board.draws)
    with pytest.raises(netage.InputError, match="an earlier form of 'peeking'"):
        netage.benchmark(**data, methods={"peeking": blind}, out=out, **QUICK)
    with pytest.raises(netage.InputError, match="other data or settings"):
        netage.benchmark(**data, seed=1, out=out, **QUICK)
    changed = netage.benchmark(**data, methods={"peeking": blind}, out=out, overwrite=True, **QUICK)
    assert (ran, value(changed, "peeking", "calls")) == (["induced", "peeking"], 0)


def test_the_page_has_every_method_and_the_warning(board, folder, open_page):
    page = open_page(folder / "report.html")
    assert "peeking calls genes when age means nothing" in page.locator("h1").inner_text()
    assert set(page.locator("#part-1 td:first-child").all_inner_texts()) == set(board.table["method"])
    assert "<b>known</b>: leading genes" in page.locator("#part-4 th").all_inner_texts()


def test_the_package_in_the_docs_appears_on_the_leaderboard(command, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[1] / "docs/benchmark.md").read_text("utf-8")
    code, project = (re.search(f"(?s)```{kind}\n(# \\S+\n.*?)```", manual)[1] for kind in ("python", "toml"))
    assert (code + project).count("\n") < 20
    module = tmp_path / code.split()[1]
    module.write_text(code)
    ((name, place),) = tomllib.loads(project)["project"]["entry-points"]["netage.methods"].items()
    (tmp_path / "theirs-1.dist-info").mkdir()
    (tmp_path / "theirs-1.dist-info/METADATA").write_text("Name: theirs\nVersion: 1\n")
    (tmp_path / "theirs-1.dist-info/entry_points.txt").write_text(f"[netage.methods]\n{name} = {place}\n")
    monkeypatch.syspath_prepend(tmp_path)
    options = [f"--{option}={setting}" for option, setting in QUICK.items()]
    status, printed, _ = command("benchmark", f"--out={tmp_path / 'out'}", "--quiet", *options)
    del sys.modules[module.stem]
    assert (status, bool(re.search(rf"{name} +\d+% \(", printed))) == (0, True)


def test_a_study_too_small_for_halves_is_refused_at_once():
    with pytest.raises(netage.InputError, match="a benchmark needs more"):
        netage.benchmark(netage.simulate(genes=50, ages=[20, 40, 60, 80]).study())


def test_in_the_neighbours_regime_planted_genes_stay_level():
    simulation = netage.simulate(planted=8, regime="neighbours", noise=0)
    values, edges = simulation.expression.values, simulation.network.edges.to_numpy()
    moving = set(values.index[np.ptp(values.to_numpy(), axis=1) > 0])
    beside = {gene for edge in edges if simulation.planted.intersection(edge) for gene in edge}
    assert moving == set(simulation.changing) <= beside - simulation.planted
    assert len(moving) > 8
