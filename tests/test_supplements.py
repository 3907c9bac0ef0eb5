"""What every supplement has in common: its place in the result's folder."""

import json
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import netage
from netage.result.tables import SUPPLEMENTS


def makers(study):
    terms = {"NA": study.genes[:20], "007": study.genes[10:]}
    return {
        "enrichment": partial(netage.enrich, annotations=terms),
        "gsea": partial(netage.gsea, annotations=terms, min_size=2),
        "comparison": netage.compare_methods,
        "candidates": netage.novel_candidates,
        "topology": partial(netage.measure_topology, instances=1),
        "shuffling": partial(netage.shuffling_control, shuffles=3),
        "rewiring": partial(netage.rewiring_control, rewirings=2),
        "stability": partial(netage.stability_control, halves=2),
    }


@pytest.fixture(scope="module")
def barren():
    """No ground truth, no prediction, and for induced no edge at some ages."""
    simulation = netage.simulate(genes=60, ages=range(10), effect=0)
    detection = (simulation.expression.values * 0).add([0, 1] * 5)
    expression = netage.read_expression(
        simulation.expression.values, simulation.expression.samples, detection=detection
    )
    study = netage.Study(simulation.network, expression)
    return netage.analyze(study, methods=["netwalk-star", "induced"], thresholds=3, permutations=50)


@pytest.fixture
def folder(result, tmp_path):
    result.save(tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("which", ["result", "barren"])
def test_every_supplement_reads_back_whole_and_travels_with_its_result(request, which, tmp_path):
    result = request.getfixturevalue(which)
    result.save(tmp_path / "out")
    made = {name: make(result, out=tmp_path / "out") for name, make in makers(result.study).items()}
    netage.load_result(tmp_path / "out").save(tmp_path / "copy")
    loaded = netage.load_result(tmp_path / "copy")
    assert list(loaded.supplements) == list(SUPPLEMENTS)
    for name, supplement in made.items():
        assert loaded.supplements[name].record == supplement.record
        assert supplement.summary() in loaded.summary()
        assert "nan" not in supplement.summary().split()
        for table, rows in supplement.tables.items():
            pd.testing.assert_frame_equal(getattr(loaded.supplements[name], table), rows, check_exact=True)
    pd.testing.assert_frame_equal(loaded.enrichment, made["enrichment"].terms)


def test_a_finished_one_is_not_made_again_and_another_needs_overwrite(result, folder):
    first = netage.compare_methods(result, out=folder)
    written = (folder / "comparison.tsv").stat().st_mtime_ns
    assert netage.compare_methods(result, out=folder).record == first.record
    with pytest.raises(netage.InputError, match=r"other inputs, parameters.*--overwrite"):
        netage.compare_methods(result, size=3, out=folder)
    assert (folder / "comparison.tsv").stat().st_mtime_ns == written
    netage.compare_methods(result, size=3, out=folder, overwrite=True)
    assert set(netage.load_result(folder).supplements["comparison"].differences["size"]) == {3}


def test_it_goes_only_beside_its_own_result_and_never_over_a_users_file(result, barren, folder):
    with pytest.raises(netage.InputError, match="does not hold the result"):
        netage.novel_candidates(barren, out=folder, overwrite=True)
    (folder / "candidates.tsv").write_text("mine")
    with pytest.raises(netage.InputError, match=r"did not write 'candidates\.tsv'"):
        netage.novel_candidates(result, out=folder, overwrite=True)
    barren.save(folder, overwrite=True)
    assert (folder / "candidates.tsv").read_text() == "mine"


def test_it_goes_when_its_result_is_replaced_by_another(result, barren, folder):
    netage.compare_methods(result, out=folder)
    result.save(folder, overwrite=True)
    assert list(netage.load_result(folder).supplements) == ["comparison"]
    barren.save(folder, overwrite=True)
    assert not list(folder.glob("comparison*"))


def test_saving_a_result_again_keeps_a_newer_one_and_a_shortened_table_is_noticed(result, folder):
    netage.compare_methods(result, out=folder)
    earlier = netage.load_result(folder)
    netage.compare_methods(result, size=3, out=folder, overwrite=True)
    earlier.save(folder, overwrite=True)
    assert netage.load_result(folder).supplements["comparison"].record["parameters"] == {"size": 3}
    (folder / "comparison.tsv").write_text("".join((folder / "comparison.tsv").read_text().splitlines(True)[:2]))
    with pytest.raises(netage.InputError, match=r"comparison\.tsv has been changed"):
        netage.compare_methods(result, size=3, out=folder)


def test_one_cut_off_midway_passes_for_nothing_and_can_be_repeated(result, folder, monkeypatch):
    replace = Path.replace

    def interrupted(path, target):
        if path.name == "comparison_sets.tsv":
            raise KeyboardInterrupt
        return replace(path, target)

    netage.compare_methods(result, out=folder)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            netage.compare_methods(result, size=3, out=folder, overwrite=True)
    assert not netage.load_result(folder).supplements
    netage.compare_methods(result, size=3, out=folder)
    assert netage.load_result(folder).supplements["comparison"].record["parameters"] == {"size": 3}


def test_a_damaged_or_later_one_does_not_keep_the_result_from_opening(result, folder, caplog):
    netage.compare_methods(result, out=folder)
    shutil.copy(folder / "sweeps.npz", folder / "comparison.tsv")
    record = netage.novel_candidates(result, out=folder).record
    (folder / "candidates.json").write_text(json.dumps(record | {"format_version": 99}))
    assert not netage.load_result(folder).supplements
    assert "its comparison has a missing or damaged file" in caplog.text
    assert "Upgrade netage" in caplog.text


def test_annotations_can_be_added_to_a_finished_run(study, tmp_path):
    run = partial(
        netage.analyze, study, methods="induced", truth={"a": study.genes[:20]}, permutations=1000, out=tmp_path
    )
    assert run().enrichment.empty
    written = (tmp_path / "run.json").stat().st_mtime_ns
    assert run(go={"first": study.genes[:20], "all": study.genes}).enrichment["term"].tolist()[-2:] == ["first", "all"]
    assert (tmp_path / "enrichment.tsv").is_file()
    assert (tmp_path / "run.json").stat().st_mtime_ns == written
