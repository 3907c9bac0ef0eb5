"""What was stored in each released format still opens whole. These files are never made again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import netage
from netage import cohort
from netage.cohort.models import KINDS
from netage.result.bundle import Bundle
from netage.result.tables import SUPPLEMENTS, supplement_files
from tests.test_result import assert_same

STORED = Path(__file__).parent / "stored"


def test_a_result_opens_with_every_supplement_and_can_be_taken_further(tmp_path):
    stored = netage.load_result(folder := STORED / "result-1")
    assert list(stored.predictions["gene"]) == list(pd.read_csv(folder / "predictions.tsv", sep="\t")["gene"]) != []
    for name in SUPPLEMENTS:
        for table, file in supplement_files(name).items():
            assert stored.supplements[name].tables[table].shape == pd.read_csv(folder / file, sep="\t").shape
    stored.save(tmp_path)
    assert_same(netage.load_result(tmp_path), stored)
    assert netage.novel_candidates(stored).genes["gene"].equals(stored.supplements["candidates"].genes["gene"])
    assert stored.genes("netwalk-star")[0] in netage.write_report(stored, tmp_path).read_text("utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_opens_with_all_that_it_held_and_a_later_one_is_named(kind, tmp_path):
    record = json.loads((STORED / f"{kind}-1.json").read_text())
    assert holds(cohort.load_model(STORED / f"{kind}-1.json").as_record(), record)
    (tmp_path / "model.json").write_text(json.dumps(record | {"format_version": 99}))
    with pytest.raises(netage.InputError, match="Upgrade netage"):
        cohort.load_model(tmp_path)


def holds(now, then):
    return all(holds(now[key], part) for key, part in then.items()) if isinstance(then, dict) else now == then


def test_a_leaderboard_opens_and_a_later_one_is_named(tmp_path):
    folder = shutil.copytree(STORED / "leaderboard-1", tmp_path / "board")
    assert set(Bundle(folder, "leaderboard", ()).table("draws.tsv", {})["method"]) == {
        "product",
        "expression",
        "degree",
    }
    record = json.loads((folder / "leaderboard.json").read_text())
    (folder / "leaderboard.json").write_text(json.dumps(record | {"format_version": 99}))
    with pytest.raises(netage.InputError, match="Upgrade netage"):
        netage.benchmark(against="product", out=folder, overwrite=True)
