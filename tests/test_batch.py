"""Batches: the file, what is run and skipped, and the comparison against plain set arithmetic."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import netage
from netage.analysis.plan import Plan
from netage.result.writing import locked
from tests.test_result import assert_same, contents

FILE = """
methods = ["induced", "netwalk-star"]
[settings]
thresholds = 4
permutations = 2e4
[networks]
old = "old.tsv"
mid = { file = "mid.tsv", columns = [1, 2] }
new = "new.tsv"
[expression.tissue]
file = "expression.tsv"
samples = "samples.tsv"
[truth]
known = "known.txt"
"""


@pytest.fixture(scope="module")
def finished(simulation, tmp_path_factory):
    folder, edges = tmp_path_factory.mktemp("batch"), simulation.network.edges
    for seed, (name, share) in enumerate({"old": 0.6, "mid": 0.8, "new": 1}.items()):
        edges.sample(frac=share, random_state=seed).to_csv(folder / f"{name}.tsv", sep="\t", index=False, header=False)
    simulation.expression.values.to_csv(folder / "expression.tsv", sep="\t")
    simulation.expression.samples["age"].to_csv(folder / "samples.tsv", sep="\t")
    (folder / "known.txt").write_text("\n".join(sorted(simulation.truth)))
    (folder / "study.toml").write_text(FILE)
    return netage.run_batch(folder / "study.toml")


@pytest.fixture
def file(finished, tmp_path):
    return shutil.copytree(finished.folder.parent, tmp_path / "copy") / "study.toml"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_an_entry_is_the_result_of_analyze(finished, simulation):
    folder = finished.folder.parent
    expression = netage.read_expression(folder / "expression.tsv", folder / "samples.tsv")
    study = netage.Study(netage.read_network(folder / "mid.tsv"), expression)
    truth = {"known": netage.read_genes(folder / "known.txt")}
    alone = netage.analyze(study, methods="netwalk-star", truth=truth, thresholds=4, permutations=20_000)
    assert_same(netage.load_result(finished.folder / "mid/tissue/netwalk-star"), alone)
    assert list(finished.entries["status"]) == ["ran"] * 6


def test_the_comparison_equals_set_arithmetic(finished):
    results = {
        name: netage.load_result(finished.folder / name / "tissue/netwalk-star") for name in ("old", "mid", "new")
    }
    has = {name: set(result.study.genes) for name, result in results.items()}
    calls = {name: set(result.genes("netwalk-star")) for name, result in results.items()}
    tables = {name: table.query("method == 'netwalk-star'") for name, table in finished.tables.items()}
    assert len(tables["agreement"]) == 3
    for row in tables["agreement"].itertuples():
        shared = has[row.first] & has[row.second]
        a, b = calls[row.first] & shared, calls[row.second] & shared
        assert (row.genes, row.first_size, row.second_size, row.observed) == tuple(map(len, (shared, a, b, a & b)))
        assert row.of_union == pytest.approx(len(a & b) / len(a | b))
    by_gene = tables["calls"].set_index("gene")
    assert set(by_gene.index) == set.union(*calls.values())
    for name in results:
        assert set(by_gene.index[by_gene[name].isin(["specific", "drift"])]) == calls[name]
        assert set(by_gene.index[by_gene[name] == "absent"]) == set(by_gene.index) - has[name]
    votes = {gene: sum(gene in each for each in calls.values()) for gene in by_gene.index}
    assert set(tables["consensus"]["gene"]) == {gene for gene, count in votes.items() if count >= 2} != set()
    pooled = tables["overlaps"].query("subnetwork == 'pooled'").set_index("network")["observed"]
    assert pooled.to_dict() == {name: len(calls[name] & results[name].truth["known"]) for name in results}


def test_a_repeat_runs_nothing_and_gives_the_same_tables(finished, file, monkeypatch):
    monkeypatch.setattr(Plan, "run", None)
    again = netage.run_batch(file)
    assert set(again.entries["status"]) == {"skipped"}
    for name, table in finished.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table)


def test_changed_input_is_planned_refused_and_replaced_on_request(file, command):
    network = file.with_name("old.tsv")
    network.write_text("".join(network.read_text().splitlines(keepends=True)[9:]))
    before = contents(file.with_name("study-results") / "old/tissue/induced")
    assert list(netage.plan_batch(file)["status"]) == ["changed"] * 2 + ["done"] * 4
    assert "need --overwrite" in command("batch", str(file), "--plan")[1]
    status, _, said = command("batch", str(file), "--quiet")
    assert (status, said.count("holds a result of other inputs")) == (1, 2)
    assert contents(file.with_name("study-results") / "old/tissue/induced") == before
    assert list(netage.run_batch(file, overwrite=True).entries["status"]) == ["ran"] * 2 + ["skipped"] * 4


def test_a_failed_entry_is_listed_and_the_others_go_on(file, command):
    edit(file, 'old = "old.tsv"', 'lost = "absent.tsv"\nagain = "old.tsv"')
    status, summary, said = command("batch", str(file), "--quiet")
    assert status == 1
    assert all(words in summary for words in ("2 failed", "2 ran", "4 skipped"))
    assert "Entry 2, lost/tissue/netwalk-star: " in said
    assert "absent.tsv" in said
    assert list(pd.read_csv(file.with_name("study-results") / "calls.tsv", sep="\t"))[5:] == ["again", "mid", "new"]


def test_a_plan_writes_nothing(file):
    shutil.rmtree(file.with_name("study-results"))
    plan = netage.plan_batch(file)
    assert set(plan["status"]) == {"to do"}
    assert (plan[["seconds", "memory", "disk"]] > 0).all(axis=None)
    assert not file.with_name("study-results").exists()


def test_a_users_own_table_is_never_replaced(file):
    edit(file, "methods", 'out = "mine"\nmethods')
    file.with_name("mine").mkdir()
    (file.with_name("mine") / "calls.tsv").write_text("mine")
    with pytest.raises(netage.InputError, match=r"calls\.tsv' from elsewhere"):
        netage.run_batch(file)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("thresholds", "treshold", "settings.treshold is unknown. The nearest is thresholds"),
        ("[networks]", "[network]", "network is unknown. The nearest is networks"),
        ("samples =", "sample =", "expression.tissue.sample is unknown. The nearest is samples"),
        ("methods", "seed = 1\nmethods", r"seed belongs under \[settings\]"),
        ("thresholds = 4", 'thresholds = "four"', "settings.thresholds: Input should be a valid integer"),
        ('"induced"', '"inducd"', "Unknown method 'inducd'"),
        ("old =", '"../up" =', "cannot name a folder"),
        ("old =", "biogrid_3.5 =", "Write biogrid_3_5"),
        ("[expression.tissue]", "[expression]", "each needs a name"),
        ("known =", 'out = "here"\nknown =', "out belongs above the first table"),
        ("thresholds = 4", "level = 5", "settings.level: Input should be less than 1"),
        ("old =", "NEW =", "differ only in letter case"),
        ('"old.tsv"', "old.tsv", r"is not TOML in UTF-8 .*line 7"),
    ],
)
def test_a_slip_in_the_file_is_named_before_any_work(tmp_path, old, new, message):
    (tmp_path / "study.toml").write_text(FILE.replace(old, new))
    with pytest.raises(netage.InputError, match=message):
        netage.run_batch(tmp_path / "study.toml")
    assert os.listdir(tmp_path) == ["study.toml"]  # noqa: PTH208


@pytest.mark.skipif(not shutil.which("bash"), reason="the script needs bash")
def test_the_slurm_script_runs_its_own_entry_and_the_last_job_compares(file):
    out, script = file.with_name("study-results"), Path(__file__).parents[1] / "scripts/releases.slurm"
    shutil.rmtree(out / "mid")
    (out / "consensus.tsv").unlink()
    job = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "SLURM_CPUS_PER_TASK": "2"}
    subprocess.run(["bash", script, file], env=job | {"SLURM_ARRAY_TASK_ID": "4"}, check=True)
    assert [path.name for path in (out / "mid/tissue").iterdir()] == ["netwalk-star"]
    assert not (out / "consensus.tsv").exists()
    subprocess.run(["bash", script, file], env=job, check=True)
    assert (out / "consensus.tsv").exists()


def test_the_page_shows_the_consensus_and_no_path(finished, open_page):
    page = open_page(finished.folder / "report.html")
    assert page.locator("h1").inner_text() == "6 of 6 runs finished, on 3 releases."
    assert finished.tables["consensus"]["gene"].iloc[-1] in page.locator("#part-3").inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert str(finished.folder.parent) not in page.content()


def test_a_refused_entry_leaves_the_comparison_as_it_was(file):
    out, network = file.with_name("study-results"), file.with_name("old.tsv")
    network.write_text("".join(network.read_text().splitlines(keepends=True)[9:]))
    before = (out / "calls.tsv").read_bytes()
    assert "once the whole batch runs" in netage.run_batch(file).summary()
    assert (out / "calls.tsv").read_bytes() == before


def test_no_comparison_is_made_while_another_job_holds_an_entry(file):
    shutil.rmtree(out := file.with_name("study-results"))
    with locked(out / "mid/tissue/induced"):
        assert (len(netage.run_batch(file).failed), (out / "calls.tsv").exists()) == (1, False)
    assert list(netage.run_batch(file).tables["calls"])[5:] == ["old", "mid", "new"]


def test_a_file_in_the_place_of_the_folder_is_refused_once(file):
    edit(file, "methods", 'out = "known.txt"\nmethods')
    with pytest.raises(netage.InputError, match=r"known\.txt: is a file"):
        netage.run_batch(file)
