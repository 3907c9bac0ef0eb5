import gzip
import hashlib
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import netage

DATA = Path(__file__).parents[1] / "data"
INPUTS = ["--network", "network.tsv", "--expression", "expression.tsv", "--samples", "samples.tsv", "--out", "out"]
QUICK = ["run", *INPUTS, "--thresholds", "4", "--permutations", "5000"]


@pytest.fixture(autouse=True)
def example(tmp_path, monkeypatch):
    for file in DATA.glob("*/simulated_*"):
        shutil.copy(file, tmp_path / file.name.removeprefix("simulated_"))
    monkeypatch.chdir(tmp_path)


def test_a_run_equals_the_python_interface(command):
    options = ["--method", "netwalk-star", "--method", "induced", "--centrality", "degree", "--seed", "3"]
    status, summary, progress = command(*QUICK, *options, "--truth", "genes.txt", "--truth", "again=genes.txt")
    assert status == 0
    assert "netwalk-star: centralities" in progress

    study = netage.Study("network.tsv", netage.read_expression("expression.tsv", samples="samples.tsv"))
    truth = dict.fromkeys(["genes", "again"], netage.read_genes("genes.txt"))
    wanted = netage.analyze(
        study,
        methods=["netwalk-star", "induced"],
        centralities="degree",
        truth=truth,
        thresholds=4,
        permutations=5000,
        seed=3,
    )
    found = netage.load_result("out")
    assert wanted.summary() in summary
    pd.testing.assert_frame_equal(found.overlaps, wanted.overlaps)
    assert found.run["inputs"]["network"]["sha256"] == hashlib.sha256(Path("network.tsv").read_bytes()).hexdigest()


def test_repeating_a_command_does_nothing_and_changing_it_needs_overwrite(command):
    arguments = [*QUICK, "--method", "induced", "--quiet"]
    first = command(*arguments)
    written = Path("out/run.json").stat().st_mtime_ns
    assert command(*arguments) == first
    assert command(*arguments, "--seed", "1")[0] == 2
    assert Path("out/run.json").stat().st_mtime_ns == written
    assert command(*arguments, "--seed", "1", "--overwrite")[0] == 0
    assert netage.load_result("out").run["seed"] == 1


def edit(name, change):
    change(pd.read_csv(name, sep="\t", index_col=0)).to_csv(name, sep="\t")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: Path("network.tsv").unlink(), ["network.tsv", "does not exist"]),
        (lambda: Path("genes.txt").write_text(""), ["genes.txt", "is empty"]),
        (lambda: Path("genes.txt").write_text("TP53"), ["genes.txt", "same kind of identifier"]),
        (
            lambda: edit("expression.tsv", lambda t: t.assign(S03=["low", *t["S03"][1:]])),
            ["expression.tsv", "line 2", "S03"],
        ),
        (lambda: edit("samples.tsv", lambda t: t.drop("S05")), ["samples.tsv", "no age", "S05"]),
        (lambda: edit("expression.tsv", lambda t: t.iloc[:, :3]), ["samples.tsv", "at least 4 snapshots"]),
        (lambda: edit("expression.tsv", lambda t: t.rename("x{}".format)), ["expression.tsv", "network.tsv", "only 0"]),
        (lambda: edit("expression.tsv", lambda t: t.sub(t.mean(axis=1), axis=0)), ["expression.tsv", "centred"]),
        (lambda: edit("expression.tsv", lambda t: t - t.mean()), ["expression.tsv", "centred"]),
        (lambda: Path("out/figures").mkdir(parents=True), ["out", "not a netage result", "figures"]),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(command, tmp_path, spoil, words):
    spoil()
    before = sorted(tmp_path.rglob("*"))
    status, printed, message = command(*QUICK, "--truth", "genes.txt")
    assert (status, printed, message.count("\n")) == (2, "", 1)
    assert all(word in message for word in words), message
    assert sorted(tmp_path.rglob("*")) == before


def test_the_options_for_reading_reach_the_readers(command):
    edit(
        "samples.tsv",
        lambda t: t.rename(columns={"age": "Day"}).assign(sex=["f", "f", "m"] * 8, batch=[1, 2] * 12, mouse=range(24)),
    )
    options = (
        "--age-column day --age-range 25: --age-transform rank --subset sex=F --adjust batch --donor mouse --scale log"
    )
    assert command(*QUICK, "--method", "induced", *options.split())[0] == 0
    expression = netage.read_expression(
        "expression.tsv",
        "samples.tsv",
        age_column="day",
        age_range=(25, None),
        subset={"sex": "f"},
        adjust="batch",
        donor="mouse",
    )
    wanted = netage.analyze(
        netage.Study("network.tsv", expression, age_transform="rank"), methods="induced", permutations=5000
    )
    assert (netage.load_result("out").run["key"], len(expression.samples)) == (wanted.run["key"], 14)
    for option, words in [
        ("--age-range=20-80", "like 20:100"),
        ("--subset=sex", "like 'tissue=cortex'"),
        ("--min-score=1", "no scores"),
    ]:
        assert words in command(*QUICK, option)[2]


def test_two_truth_files_of_one_name_are_refused(command):
    shutil.copy("genes.txt", "genes.csv")
    status, _, message = command(*QUICK, "--truth", "genes.txt", "--truth", "genes.csv")
    assert status == 2
    assert "also called 'genes'" in message


def test_the_demo_says_it_is_simulated_and_what_it_recovered(command):
    status, summary, _ = command("demo", "--out", "demo")
    recovered = netage.simulate().planted.intersection(netage.load_result("demo").genes("netwalk-star"))
    assert status == 0
    assert summary.startswith("The data is simulated")
    assert f"netwalk-star recovered {len(recovered)} of the 20 planted genes" in summary
    assert all(f"{method} recovered" in summary for method in netage.METHODS)


def test_each_further_command_adds_what_its_python_twin_gives(command):
    genes = sorted(netage.read_network("network.tsv").genes)
    Path("go.gmt").write_text("".join(f"T{first}\t\t" + "\t".join(genes[first::4]) + "\n" for first in range(4)))
    Path("control.txt").write_text("\n".join(genes[:20]))
    sets = ["--truth", "genes.txt", "--negative-control", "control.txt", "--go", "go.gmt"]
    status, summary, _ = command(*QUICK, *sets, "--method", "netwalk", "--method", "induced")
    assert (status, "Negative control control" in summary, "GO: 4 terms" in summary) == (0, True, True)
    result = netage.load_result("out")
    twins = {
        "enrich --go go.gmt": [netage.enrich(result, "go.gmt")],
        "gsea --go go.gmt --centrality degree --min-size 5": [
            netage.gsea(result, "go.gmt", centrality="degree", min_size=5)
        ],
        "compare --size 5": [netage.compare_methods(result, size=5)],
        "candidates": [netage.novel_candidates(result)],
        "topology --instances 1 --threshold 2": [netage.measure_topology(result, instances=1, threshold=2)],
        "controls --shuffles 3 --rewirings 2 --rewiring degree --halves 2": [
            netage.shuffling_control(result, shuffles=3),
            netage.rewiring_control(result, kinds="degree", rewirings=2),
            netage.stability_control(result, halves=2),
        ],
    }
    for line, supplements in twins.items():
        status, summary, _ = command(*line.split(), "out")
        assert status == 0
        for supplement in supplements:
            assert supplement.summary() in summary
            assert netage.load_result("out").supplements[supplement.name].record == supplement.record
    assert command("topology", "out")[0] == command("compare", "nowhere")[0] == 2
    assert "need annotations: --go" in command(*QUICK, "--ontology", "go.obo")[2]


def test_a_killed_run_leaves_no_result_and_can_be_started_again(command):
    with subprocess.Popen([sys.executable, "-m", "netage", "run", *INPUTS, "--quiet"]) as process:
        while process.poll() is None and not list(Path("out").glob(".netage-work/*/*")):
            time.sleep(0.02)
        process.kill()
    with pytest.raises(netage.InputError, match="no finished netage result"):
        netage.load_result("out")
    assert command(*QUICK, "--method", "induced")[0] == 0
    assert not Path("out/.netage-work").exists()


def test_help_loads_no_heavy_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "netage", "run", "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "numba", "joblib"}
    assert all(name in done.stdout for name in (*netage.METHODS, *netage.CENTRALITIES))


def test_the_python_examples_of_the_docs_run():
    shutil.copy("genes.txt", "genage_human.csv")
    pd.read_csv("expression.tsv", sep="\t").to_csv("expression.tsv.gz", sep="\t", index=False)
    example = (DATA.parent / "README.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    exec(example, {})
    assert netage.load_result("saved").genes("netwalk-star")
    Path("saved").rename("out")

    rows = (
        f"db\tid\t{gene}\t\tGO:000000{place % 2}\tref\tIDA\t\tP\t\t\tgene\ttaxon:1\tdate\tby\n"
        for place, gene in enumerate(netage.read_network("network.tsv").genes)
    )
    Path("goa_human.gaf.gz").write_bytes(gzip.compress("".join(rows).encode()))
    Path("go-basic.obo").write_text("[Term]\nid: GO:0000001\nname: odd\n")
    example = (DATA.parent / "docs/validation.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    exec(example, {"netage": netage})
    assert "odd" in set(netage.load_result("out").enrichment["name"])
