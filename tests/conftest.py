import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import netage
from netage import cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    folder = Path(os.environ.get("NETAGE_REFERENCE", Path(__file__).parents[2] / "shared"))
    if not (folder / "expected").is_dir():
        pytest.skip("the reference data is not here; set NETAGE_REFERENCE")
    return folder


@pytest.fixture(scope="session")
def simulation():
    return netage.simulate(genes=150, ages=range(20, 90, 5), planted=12, seed=1)


@pytest.fixture(scope="session")
def study(simulation):
    return simulation.study()


@pytest.fixture(scope="session")
def result(simulation, study):
    truth = {"known": simulation.truth, "first": study.genes[:30]}
    return netage.analyze(study, truth=truth, thresholds=8, permutations=20_000)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write_file


@pytest.fixture(scope="session")
def planted():
    """A study with enough power for picks, and its result with a ground-truth set and a negative control."""
    simulation = netage.simulate(genes=300, planted=25)
    study = simulation.study()
    result = netage.analyze(
        study,
        methods=["induced", "netwalk", "netwalk-star"],
        truth={"known": simulation.truth},
        negative_control={"control": sorted(simulation.planted)[:12] + list(study.genes[:20])},
        thresholds=10,
        permutations=20_000,
    )
    return simulation, result


@pytest.fixture(scope="session")
def complete(planted, tmp_path_factory):
    """The folder of that result, with every supplement."""
    simulation, result = planted
    folder = tmp_path_factory.mktemp("complete") / "out"
    result.save(folder)
    genes = list(result.study.genes)
    terms = {"planted <b>genes</b>": sorted(simulation.planted)} | {f"term {n}": genes[n::15] for n in range(15)}
    gmt = folder.with_name("terms.gmt")
    gmt.write_text("".join("\t".join([name, "", *members]) + "\n" for name, members in terms.items()))
    netage.enrich(result, gmt, out=folder)
    netage.compare_methods(result, out=folder)
    netage.novel_candidates(result, out=folder)
    netage.measure_topology(result, out=folder)
    netage.shuffling_control(result, shuffles=5, out=folder)
    netage.rewiring_control(result, rewirings=3, out=folder)
    netage.stability_control(result, halves=2, out=folder)
    return folder


AWKWARD_GENES = ["</script><script>window.hit=1</script>", "<img src=x onerror=window.hit=1>", "=1+1", "SEPT7", "1e5"]
AWKWARD_GENES += ["$\\frac{$", "a&b \"c\" 'd'", "{{ 7 * 7 }}", "β-Ω", "http://localhost/x"]
AWKWARD_SET = "../../<b>$x^$=A1"


@pytest.fixture(scope="session")
def awkward(planted):
    """A result whose strongest genes, and whose ground truth, have names that look like code."""
    simulation, plain = planted
    names = dict(zip(plain.genes("netwalk-star"), AWKWARD_GENES, strict=False))
    expression = netage.read_expression(
        simulation.expression.values.rename(index=names), simulation.expression.samples["age"]
    )
    study = netage.Study(simulation.network.edges.replace(names), expression)
    truth = {AWKWARD_SET: [names.get(gene, gene) for gene in simulation.truth]}
    return netage.analyze(study, methods="netwalk-star", truth=truth, thresholds=10, permutations=20_000)


@pytest.fixture(scope="session")
def empty():
    study = netage.simulate(genes=100, effect=0).study()
    return netage.analyze(study, truth={"first": study.genes[:20]}, thresholds=3, permutations=5_000)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=quiet) as chromium:
        yield chromium


@pytest.fixture
def open_page(browser):
    """Opens a file. The test fails if the page complains, runs a name as code, or asks for anything else."""
    context, faults = browser.new_context(offline=True), []

    def opened(file, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.set_default_timeout(10_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda asked: asked.url.startswith((file.as_uri(), "data:")) or faults.append(asked.url))
        page.goto(file.as_uri())
        return page

    yield opened
    assert not any(page.evaluate("window.hit") for page in context.pages)
    context.close()
    assert faults == []


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["netage", *arguments])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run
