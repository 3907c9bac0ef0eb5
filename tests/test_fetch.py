"""Downloads, from a server on this machine that stands in for every source."""

import gzip
import hashlib
import json
import os
import runpy
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import netage
from tests.test_expression_formats import family
from tests.test_network_formats import EDGES, HINT, archived, biogrid, lines, string


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path.rpartition("/")[2])
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + self.server.missing))
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.asked, running.missing = {}, [], 0
        running.mirror = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


ZIP = "BIOGRID-MV-Physical-LATEST.tab3.zip"


def test_a_download_is_recorded_and_kept(server, tmp_path):
    def fetch(**options):
        return netage.fetch("BioGRID", out=tmp_path, mirror=server.mirror, **options)

    server.files[ZIP] = body = archived(biogrid(EDGES), "zip")
    assert len(netage.read_network(fetch()).genes) == 4
    record = json.loads((tmp_path / f"{ZIP}.json").read_text())
    assert (record["release"], record["terms"], record["sha256"]) == ("4.4.1", "MIT", hashlib.sha256(body).hexdigest())
    assert (fetch(), len(server.asked)) == ([tmp_path / ZIP], 1)

    server.files[ZIP] = "<html>Sign in</html>"
    with pytest.raises(netage.InputError, match="a web page"):
        fetch(refresh=True)
    assert fetch()[0].read_bytes() == body
    (tmp_path / ZIP).write_text("edited")
    with pytest.raises(netage.InputError, match="has changed since"):
        fetch()
    (tmp_path / f"{ZIP}.json").unlink()
    with pytest.raises(netage.InputError, match="netage did not download it"):
        fetch(refresh=True)


@pytest.mark.parametrize(
    ("body", "missing", "message"),
    [
        (None, 0, "the server answered 404"),
        (gzip.compress(b"^SERIES = GSE1\n"), 100, "the connection failed or was cut"),
        (gzip.compress(b"^SERIES = GSE1\n")[:-9], 0, "GSE1_family.soft.gz: is cut short"),
        (b"\n<!DOCTYPE html><title>Moved</title>", 0, "a web page in place of the file"),
        (b"", 0, "an empty file"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, body, missing, message):
    server.files["GSE1_family.soft.gz"], server.missing = body, missing
    with pytest.raises(netage.InputError, match=message):
        netage.fetch("GSE1", out=tmp_path, mirror=server.mirror)
    assert server.asked == ["/geo/series/GSEnnn/GSE1/soft/GSE1_family.soft.gz"]
    assert not list(tmp_path.iterdir())


def test_the_command_prints_the_paths_and_checks_the_names_first(server, tmp_path, command):
    names = ["9606.protein.physical.links.v12.0.txt.gz", "9606.protein.info.v12.0.txt.gz"]
    server.files = {name: gzip.compress(text.encode()) for name, text in zip(names, string(EDGES), strict=True)}
    options = ["--out", str(tmp_path), "--mirror", server.mirror]
    status, _, message = command("fetch", "string", "../GSE1", *options)
    assert (status, "Unknown source '../GSE1'" in message, server.asked) == (2, True, [])
    status, paths, message = command("fetch", "string", *options)
    assert (status, "release 12.0; terms: CC BY 4.0" in message) == (0, True)
    network = netage.read_network(paths.splitlines())
    assert (len(network.genes), network.notes) == (4, ())


@pytest.fixture
def downloads(server):
    """Puts a simulation on the server, in the formats of the sources."""
    simulation = netage.simulate(genes=80, ages=range(20, 90, 5), replicates=2, planted=10)
    values, ages, edges = (
        simulation.expression.values,
        simulation.expression.samples["age"],
        simulation.network.edges.to_numpy().tolist(),
    )
    ensembl = {gene: f"ENSG{number:011}" for number, gene in enumerate(simulation.network.genes)}
    soft = family(values, ages)
    for place, sample in enumerate(ages.index):
        about = [f"individual: {place // 2}, C", f"brain region: {('hippocampus', 'cortex')[place % 2]}"]
        soft = soft.replace(
            f"^SAMPLE = {sample}\n",
            f"^SAMPLE = {sample}\n" + "".join(f"!Sample_characteristics_ch1 = {each}\n" for each in about),
        )
    server.files = {
        "hgnc_complete_set.txt": lines([("symbol", "ensembl_gene_id"), *ensembl.items()]),
        "HomoSapiens_binary_hq.txt": lines(
            HINT + [("P1", "P2", *edge, "1:0018:HT:binary", 9606, True, "") for edge in edges[::2]]
        ),
        "HuRI.tsv": lines((ensembl[a], ensembl[b]) for a, b in edges[1::2]),
        "GSE11882_family.soft.gz": gzip.compress(soft.encode()),
        "human_genes.zip": archived(
            lines([("GenAge ID", "symbol"), *enumerate(sorted(simulation.truth), 5)], ","), "zip"
        ),
        "goa_human.gaf.gz": gzip.compress(
            lines((gene, f"GO:000000{place % 3}") for place, gene in enumerate(ensembl)).encode()
        ),
        "go.obo": "format-version: 1.2\ndata-version: releases/2024-01-17\n\n[Term]\nid: GO:0000001\nname: one\n",
    }
    return simulation


def test_the_papers_study_runs_from_downloads_to_tables(server, downloads, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts/paper_study.py"))
    script["SETTINGS"].update(thresholds=4, permutations=2000)
    script["main"](server.mirror)
    result = netage.load_result("paper-result")
    assert result.study.network.edges.equals(downloads.network.edges)
    assert list(result.supplements) == ["enrichment", "comparison", "candidates", "topology", "shuffling", "rewiring"]
    assert "from 14 donors" in capsys.readouterr().out
    assert json.loads(Path("data/ground_truth/go.obo.json").read_text())["release"] == "releases/2024-01-17"


@pytest.mark.skipif(not shutil.which("bash"), reason="the script needs bash")
def test_the_run_over_releases_goes_from_downloads_to_their_comparison(server, downloads, tmp_path):
    edges = list(map(tuple, downloads.network.edges.to_numpy()))
    names = ["9606.protein.physical.links.v12.0.txt.gz", "9606.protein.info.v12.0.txt.gz"]
    server.files |= {name: gzip.compress(text.encode()) for name, text in zip(names, string(edges), strict=True)}
    server.files["BIOGRID-MV-Physical-LATEST.tab3.zip"] = archived(biogrid(edges), "zip")
    scripts = shutil.copytree(Path(__file__).parents[1] / "scripts", tmp_path / "scripts")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        [scripts / "releases.sh"], env=os.environ | {"PATH": path, "NETAGE_MIRROR": server.mirror}, check=True
    )
    assert len((tmp_path / "releases-result/agreement.tsv").read_text().splitlines()) == 1 + 2 * 6
