import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netage
from netage.result import storage
from netage.result.folder import Destination


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_same(loaded, result):
    for table in ("predictions", "trends", "expression_trends", "sweep", "overlaps"):
        pd.testing.assert_frame_equal(getattr(loaded, table), getattr(result, table), check_exact=True)
    assert (loaded.run, loaded.truth, loaded.summary()) == (result.run, result.truth, result.summary())
    assert loaded.study.groups == result.study.groups
    pd.testing.assert_frame_equal(loaded.study.scores(star=False), result.study.scores(star=False), check_exact=True)
    np.testing.assert_equal(loaded.called, result.called)
    np.testing.assert_equal(loaded.specific, result.specific)
    np.testing.assert_equal(loaded.reported, result.reported)
    for method, sweep in result.sweeps.items():
        np.testing.assert_array_equal(loaded.sweeps[method].entry, sweep.entry)


@pytest.fixture(scope="module")
def other(study):
    return netage.analyze(study, methods="induced", permutations=1000)


def test_a_saved_result_reads_back_whole(result, other, tmp_path):
    for name, saved in (("with truth é", result), ("without", other)):
        saved.save(tmp_path / name)
        assert_same(netage.load_result(tmp_path / name), saved)
    assert set(contents(tmp_path / "without")) == {*storage.FILES, "run.json"}


def test_odd_names_donors_and_detection_survive(simulation, tmp_path):
    odd = ["NA", "nan", "007", "1e3", 'a"b', "a\tb", "=1+1", "Ünï", "True", "#x", "a/b", "None"]
    names = dict(zip(sorted(simulation.planted), odd, strict=True))
    values = simulation.expression.values.rename(index=names, columns=lambda sample: sample[1:])
    samples = pd.DataFrame(
        {"age": simulation.expression.samples["age"].to_numpy(), "donor": values.columns}, values.columns
    )
    expression = netage.read_expression(values, samples, detection=(values < 7) * 0.5)
    study = netage.Study(simulation.network.edges.replace(names), expression)
    saved = netage.analyze(study, methods="netwalk-star", truth={"NA": odd, "1": odd[:3]}, thresholds=4, out=tmp_path)
    assert {"NA", "007"} & set(saved.predictions["gene"])
    assert_same(netage.load_result(tmp_path), saved)


def test_another_result_is_replaced_only_when_asked_and_user_files_stay(result, other, tmp_path):
    result.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    result.save(tmp_path)
    with pytest.raises(netage.InputError, match="holds a result of other inputs"):
        other.save(tmp_path)
    assert contents(tmp_path) == before
    other.save(tmp_path, overwrite=True)
    assert_same(netage.load_result(tmp_path), other)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["thesis.docx", "samples.tsv", "run.json"])
def test_a_folder_of_other_files_is_never_touched(other, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(netage.InputError, match="not a netage result"):
        other.save(tmp_path, overwrite=True)
    with pytest.raises(netage.InputError, match="is a file"):
        other.save(tmp_path / name)
    assert contents(tmp_path) == {name: b"{}"}


def test_a_failed_write_keeps_the_earlier_result(result, other, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    result.save(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(storage, "write_arrays", full_disk)
    with pytest.raises(netage.InputError, match="No space left"):
        other.save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_a_save_cut_off_midway_passes_for_no_result_and_can_be_repeated(result, other, tmp_path, monkeypatch):
    replace = Path.replace

    def interrupted(path, target):
        if path.name == "sweep.tsv":
            raise KeyboardInterrupt
        return replace(path, target)

    result.save(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            other.save(tmp_path, overwrite=True)
    with pytest.raises(netage.InputError, match="no finished netage result"):
        netage.load_result(tmp_path)
    other.save(tmp_path)
    assert_same(netage.load_result(tmp_path), other)


def test_two_runs_cannot_write_one_folder(other, tmp_path):
    with Destination(tmp_path, "key", storage.FILES, overwrite=False).claim() as work:
        with pytest.raises(netage.InputError, match="another run is writing here"):
            other.save(tmp_path)
        assert work.is_dir()


def test_any_change_of_input_or_parameter_is_another_result(simulation, study, other):
    def key(study=study, **options):
        return netage.analyze(study, **{"methods": "induced", "permutations": 1000, **options}).run["key"]

    values, samples = simulation.expression.values, simulation.expression.samples
    keys = [
        key(),
        key(seed=1),
        key(truth={"a": ["SIM001"]}),
        key(simulation.study(grouping="age")),
        key(netage.Study(simulation.network.edges.iloc[1:], simulation.expression)),
        key(netage.Study(simulation.network, netage.read_expression(values + 1e-9, samples))),
        key(netage.Study(simulation.network, netage.read_expression(values, samples + 1))),
    ]
    assert keys[0] == other.run["key"] == key(jobs=1)
    assert len(set(keys)) == len(keys)


def test_a_damaged_result_and_a_newer_format_get_a_clear_message(other, tmp_path):
    other.save(tmp_path)
    (tmp_path / "sweeps.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(netage.InputError, match="missing or damaged"):
        netage.load_result(tmp_path)
    (tmp_path / "run.json").write_text(json.dumps(other.run | {"format_version": 99}))
    with pytest.raises(netage.InputError, match=r"format 99.*Upgrade netage"):
        netage.load_result(tmp_path)


def test_an_edited_table_is_noticed(result, tmp_path):
    result.save(tmp_path)
    result.predictions[::-1].to_csv(tmp_path / "predictions.tsv", sep="\t", index=False)
    with pytest.raises(netage.InputError, match=r"predictions\.tsv has been changed"):
        netage.load_result(tmp_path)


def test_a_workflow_managers_files_and_deletions_are_coped_with(result, tmp_path):
    for name in (".snakemake_timestamp", "run.log"):
        (tmp_path / name).write_text("theirs")
    result.save(tmp_path)
    (tmp_path / "run.json").unlink()
    with pytest.raises(netage.InputError, match=r"without its run\.json"):
        result.save(tmp_path)
    result.save(tmp_path, overwrite=True)
    assert_same(netage.load_result(tmp_path), result)
    assert (tmp_path / "run.log").read_text() == "theirs"


def test_an_input_is_never_replaced_by_the_result(result, simulation, tmp_path):
    result.save(tmp_path)
    simulation.expression.samples.assign(mine=1).to_csv(sheet := tmp_path / "samples.tsv", sep="\t")
    study = netage.Study(simulation.network, netage.read_expression(simulation.expression.values, sheet))
    with pytest.raises(netage.InputError, match="is an input"):
        netage.analyze(study, out=tmp_path, overwrite=True)
    assert "mine" in sheet.read_text()
