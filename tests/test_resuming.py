"""A run that is stopped goes on from its finished pieces, to the same result."""

import random
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest

import netage
from netage.analysis import scan
from tests.test_result import assert_same, contents

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def run():
    simulation = netage.simulate(genes=120, ages=range(20, 90, 7), planted=15, noise=0.2)
    study, truth = simulation.study(), {"known": simulation.planted}
    settings = {"methods": ["netwalk-star", "induced"], "truth": truth, "thresholds": 6, "permutations": 4000}
    return lambda **options: netage.analyze(study, **settings | options)


@pytest.fixture(scope="module")
def unbroken(run):
    result = run()
    assert len(result.reported) > 2  # there is a pick
    return result


@pytest.fixture
def stop_at(monkeypatch):
    """Make the move of a file into its place fail, after so many have been moved."""
    replace = Path.replace

    def arrange(moves, error=KeyboardInterrupt):
        moved = count()

        def failing(path, target):
            if next(moved) == moves:
                raise error
            return replace(path, target)

        monkeypatch.setattr(Path, "replace", failing)

    return arrange


@pytest.fixture
def groups_computed(monkeypatch):
    calls, compute = [], scan.sweep_centralities
    monkeypatch.setattr(scan, "sweep_centralities", lambda *arguments: calls.append(1) or compute(*arguments))
    return calls


def test_a_stop_at_any_piece_ends_in_the_same_result(run, unbroken, stop_at, tmp_path):
    for moves in count(0, 2):
        stop_at(moves)
        try:
            run(out=tmp_path / str(moves), jobs=2)
            break
        except KeyboardInterrupt:
            with pytest.raises(netage.InputError):
                netage.load_result(tmp_path / str(moves))
        run(out=tmp_path / str(moves), jobs=1)
        assert_same(netage.load_result(tmp_path / str(moves)), unbroken)
        assert not (tmp_path / str(moves) / ".netage-work").exists()
    assert moves > 60


def test_a_full_disk_is_named_and_no_finished_piece_is_done_again(run, unbroken, stop_at, groups_computed, tmp_path):
    stop_at(1 + 2 * 7, OSError(28, "No space left on device"))
    with pytest.raises(netage.InputError, match=r"No space left.*finished pieces are kept"):
        run(out=tmp_path, jobs=1)
    groups_computed.clear()
    assert_same(run(out=tmp_path), unbroken)
    assert len(groups_computed) == 2 * 10 - 7


@pytest.mark.parametrize("damage", [lambda data: bytes(len(data)), lambda data: data[:-9]])
def test_pieces_that_a_power_cut_spoiled_are_made_again(run, unbroken, stop_at, tmp_path, damage):
    stop_at(22)
    with pytest.raises(KeyboardInterrupt):
        run(out=tmp_path, jobs=1)
    for pattern in ("*.sweep.npz", "group-2.float64", "mean-5.npz", "calls-0.npz"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
    assert_same(run(out=tmp_path), unbroken)


def test_other_parameters_reuse_nothing(run, stop_at, groups_computed, tmp_path):
    stop_at(30)
    with pytest.raises(KeyboardInterrupt):
        run(out=tmp_path)
    wanted = run(restart={"netwalk-star": 0.3})
    groups_computed.clear()
    assert_same(run(out=tmp_path, restart={"netwalk-star": 0.3}), wanted)
    assert len(groups_computed) == 20
    assert not (tmp_path / ".netage-work").exists()


def test_the_earlier_result_and_the_new_pieces_both_outlive_a_stop(run, unbroken, stop_at, groups_computed, tmp_path):
    run(out=tmp_path, seed=1)
    stop_at(30)
    with pytest.raises(KeyboardInterrupt):
        run(out=tmp_path, overwrite=True)
    netage.novel_candidates(netage.load_result(tmp_path), out=tmp_path)
    groups_computed.clear()
    assert_same(run(out=tmp_path, overwrite=True), unbroken)
    assert len(groups_computed) <= 10


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
def test_the_command_survives_kills_and_ctrl_c(command, tmp_path, request):
    # A shell's background jobs ignore Ctrl-C, and would hand that down.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    files = {name: next(DATA.glob(f"ppi/simulated_{name}.tsv")) for name in ("network", "expression", "samples")}
    arguments = ["run", *(f"--{name}={file}" for name, file in files.items()), "--thresholds=40", "--quiet", "--out"]
    out, chance = tmp_path / "broken", random.Random(0)
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        started = time.time_ns()
        with subprocess.Popen([sys.executable, "-m", "netage", *arguments, out], stderr=subprocess.PIPE) as process:
            while process.poll() is None and not _has_a_piece_since(out, started):
                time.sleep(0.02)
            time.sleep(0.3 * chance.random())
            process.send_signal(stop)
            said = process.stderr.read().decode()
        assert process.returncode == (130 if stop == signal.SIGINT else -stop)
        assert stop != signal.SIGINT or said.strip().endswith("the same command goes on from them.")
    assert command(*arguments, str(out))[0] == command(*arguments, str(tmp_path / "whole"))[0] == 0
    broken, whole = contents(out), contents(tmp_path / "whole")
    assert broken.keys() == whole.keys()
    assert [name for name in whole if broken[name] != whole[name] and not name.endswith(".npz")] == []


def _has_a_piece_since(out, moment):
    return any(folder.stat().st_mtime_ns > moment for folder in out.glob(".netage-work/pieces-*"))
