import os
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


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["netage", *arguments])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run
