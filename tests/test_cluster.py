"""On a real Dask scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import distributed
import pytest
import threadpoolctl

import netage
from netage import cluster as clusters
from netage.analysis.store import CentralityStore
from netage.parallel import active_workers, run_tasks, workers
from tests.test_result import assert_same

SETTINGS = {"thresholds": 8, "permutations": 20_000}


class Processes(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.workers = folder, []
        self.scheduler = self.start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        file, deadline = folder / "scheduler.json", time.monotonic() + 60
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        process = self.enter_context(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        self.callback(process.kill)
        return process

    def fill(self, count=2):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < count:
            self.workers.append(self.start("worker", self.address, "--no-nanny", "--nthreads=1", "--local-directory=."))
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=60)
        return self


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def cluster(processes):
    return processes.fill()


@pytest.fixture
def analyze(study, simulation):
    truth = {"known": simulation.truth, "first": study.genes[:30]}
    return lambda **options: netage.analyze(study, truth=truth, **SETTINGS, **options)


def after_groups(monkeypatch, groups, action):
    write, written = CentralityStore.write, []

    def watched(*arguments):
        written.append(1)
        if len(written) == groups:
            action()
        return write(*arguments)

    monkeypatch.setattr(CentralityStore, "write", watched)


def test_the_tables_equal_those_of_one_machine(cluster, analyze, result):
    assert_same(analyze(scheduler=cluster.address), result)


def test_so_they_do_when_a_worker_is_killed_midway(cluster, analyze, result, monkeypatch):
    after_groups(monkeypatch, 18, cluster.workers[0].kill)
    assert_same(analyze(scheduler=cluster.address), result)
    assert cluster.workers[0].wait(10) != 0


def test_tasks_run_on_the_workers_and_a_shared_input_is_sent_once(cluster):
    sent = []

    class Input:
        def __reduce__(self):
            sent.append(1)
            return bytes, (b"input",)

    def where(value, _):
        import os
        import time

        time.sleep(0.03)
        return os.getpid(), value, active_workers()

    shared = (Input(),)
    with workers(None, cluster.address):
        list(run_tasks(where, [(0,)], shared))
        pickled = len(sent)
        found = set(run_tasks(where, ((number,) for number in range(60)), shared))
    assert len(sent) == pickled
    assert found == {(worker.pid, b"input", 1) for worker in cluster.workers}


def test_blas_keeps_to_one_thread_on_the_workers(cluster):
    with workers(None, cluster.address):
        (libraries,) = run_tasks(threadpoolctl.threadpool_info, [()])
    assert {each["num_threads"] for each in libraries if each["user_api"] == "blas"} == {1}


def test_a_tasks_own_error_comes_back(cluster):
    with pytest.raises(ZeroDivisionError), workers(None, cluster.address):
        list(run_tasks(divmod, [(1, 1), (1, 0)]))


def test_a_worker_of_another_version_is_refused(cluster, analyze, monkeypatch):
    monkeypatch.setattr(clusters, "__version__", "99")
    with pytest.raises(netage.InputError, match=f"needs netage 99, and has {netage.__version__}"):
        analyze(scheduler=cluster.address)


def test_a_task_that_ends_every_worker_is_an_error_and_no_hang(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    with Processes(tmp_path) as own, pytest.raises(netage.InputError, match="KilledWorker"):  # noqa: SIM117
        with workers(None, own.fill(1).address):
            list(run_tasks(os._exit, [(1,)]))


def test_a_lost_scheduler_is_named_and_the_run_goes_on_without_it(analyze, result, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "_PATIENCE", 3)
    with Processes(tmp_path) as own:
        after_groups(monkeypatch, 5, own.fill(1).scheduler.kill)
        with pytest.raises(netage.InputError, match="the scheduler has gone"):
            analyze(scheduler=own.address, out=tmp_path / "out")
        with pytest.raises(netage.InputError, match="no Dask scheduler"):
            analyze(scheduler=own.address, out=tmp_path / "out")
    assert_same(analyze(out=tmp_path / "out"), result)
