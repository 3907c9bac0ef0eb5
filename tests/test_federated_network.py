"""A real coordinator and three site processes, on loopback."""

import json
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack

import httpx
import numpy as np
import pandas as pd
import pytest

import netage
from netage import cohort
from netage.cohort.federated.messages import decode

MADE = cohort.simulate_sites(people=300)


@pytest.fixture
def keys(command, tmp_path):
    assert (
        command(
            "cohort", "federated", "keys", "--host=127.0.0.1", "--site=north,south,east", f"--out={tmp_path / 'keys'}"
        )[0]
        == 0
    )
    return tmp_path / "keys"


@pytest.fixture
def start(keys, tmp_path):
    with ExitStack() as running:

        def start(name, port):
            MADE.tables[name].to_csv(table := tmp_path / f"{name}.csv", index=False)
            options = f"--keys={keys / name}", f"--coordinator=127.0.0.1:{port}", f"--log={tmp_path / name}.log"
            process = subprocess.Popen([sys.executable, "-m", "netage", "cohort", "federated", "site", table, *options])
            running.enter_context(process)
            running.callback(process.kill)
            return process

        yield start


def numbers_in(message):
    if isinstance(message, dict | list):
        return [
            number
            for each in (message.values() if isinstance(message, dict) else message)
            for number in numbers_in(each)
        ]
    return [] if message is None or isinstance(message, str) else np.ravel(message).tolist()


def test_results_equal_one_process_though_a_site_is_killed_and_no_message_holds_a_row(keys, start, tmp_path):
    received = []

    class Watched(cohort.Coordinator):
        def exchange(self, requests):
            for name, reply in super().exchange(requests):
                received.append(reply)
                if len(received) == 20:
                    sites["south"].kill()
                yield name, reply

    with Watched(keys / "coordinator", listen="127.0.0.1:0", patience=120) as coordinator:
        sites = {name: start(name, coordinator.port) for name in MADE.tables}
        coordinator.greet()
        coordinator.patience = 1
        with pytest.raises(netage.InputError, match="The site south has dropped out"):
            cohort.federated_study(coordinator, **MADE.options, out=tmp_path / "out")
        assert not (tmp_path / "out/model.json").exists()
        coordinator.patience, _ = 120, start("south", coordinator.port)
        found = cohort.federated_study(coordinator, **MADE.options, out=tmp_path / "out")

    wanted = cohort.federated_study({name: tmp_path / f"{name}.csv" for name in sites}, **MADE.options)
    for name, table in wanted.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table, rtol=1e-9)
    people = pd.concat(MADE.tables.values())
    private = set(people.select_dtypes(float).to_numpy().ravel()) - {12}  # where follow-up ends for all
    assert not private.intersection(numbers_in([decode(reply) for reply in received]))
    assert not any(f"{name}-".encode() in reply for name in sites for reply in received)
    logged = [json.loads(line) for line in (tmp_path / "north.log").read_text().splitlines()]
    assert [line["task"] for line in logged].count("describe") == 1


def test_an_unknown_key_and_a_false_coordinator_are_refused(keys, tmp_path):
    cohort.make_keys(tmp_path / "other", hosts="127.0.0.1", sites="north")
    (keys / "south/key.pem").write_bytes((tmp_path / "other/north/key.pem").read_bytes())
    site, stop = cohort.Site(MADE.tables["north"]), threading.Event()
    (timer := threading.Timer(30, stop.set)).start()
    with cohort.Coordinator(keys / "coordinator", listen="127.0.0.1:0", patience=0.1) as coordinator:
        address = f"127.0.0.1:{coordinator.port}"
        with pytest.raises(netage.InputError, match="refuses this site's key"):
            cohort.serve_site(site, keys=keys / "south", coordinator=address, stop=stop)
        with pytest.raises(netage.InputError, match="is not this federation's coordinator"):
            cohort.serve_site(site, keys=tmp_path / "other/north", coordinator=address, stop=stop)
        with pytest.raises(netage.InputError, match="has not connected"):
            coordinator.greet()
        trusting = ssl.create_default_context(cafile=keys / "north/authority.pem")
        assert (
            httpx.post(f"https://{address}/v1/control/start-run", verify=trusting, trust_env=False).status_code == 401
        )
    timer.cancel()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_keys_are_private_and_never_replaced(keys):
    assert {path.stat().st_mode & 0o077 for path in [keys, *keys.rglob("key.pem")]} == {0}
    with pytest.raises(netage.InputError, match="Choose a new folder"):
        cohort.make_keys(keys, hosts="127.0.0.1", sites="north")
