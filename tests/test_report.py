"""What the report says, and when it is written."""

import shutil
from dataclasses import replace

import pytest

import netage
from netage.report.manuscript import methods_paragraph
from netage.report.verdict import headline, points


def claims(result):
    return {point.claim: point for point in points(result)}


def test_the_verdict_follows_the_overlaps(planted):
    result = planted[1]
    genes = result.predictions["gene"].nunique()
    assert headline(result).startswith(f"{genes} genes change")
    assert "more known aging genes than chance" in headline(result)
    assert claims(result)["More overlap than chance with the known genes of “known”."].tone == "good"

    failed = replace(result, overlaps=result.overlaps.assign(verdict="no evidence"))
    assert "There is no evidence" in headline(failed)
    assert "would have passed" in claims(failed)["No evidence of overlap with the known genes of “known”."].grounds


def test_overlap_with_a_negative_control_counts_against_a_result(planted):
    overlaps = planted[1].overlaps
    verdicts = overlaps["negative_control"].map({True: "overlap", False: "no evidence"})
    result = replace(planted[1], overlaps=overlaps.assign(verdict=verdicts))
    assert "There is no evidence" in headline(result)
    assert claims(result)["More overlap than chance with the negative control “control”."].tone == "caution"


def test_controls_are_said_to_be_missing_until_they_exist(planted, complete):
    assert any(claim.startswith("Not yet tested") for claim in claims(planted[1]))
    later = " ".join(claims(netage.load_result(complete)))
    assert "Not yet tested" not in later
    assert "5 shuffles of the ages are too few" in later
    assert "half of the donors" in later


def test_chance_is_ruled_out_only_for_the_lists_that_were_shuffled_enough(planted):
    control = netage.shuffling_control(planted[1], methods="netwalk-star")
    said = claims(replace(planted[1], supplements={"shuffling": control}))
    assert "induced" not in said["The lists tested are longer than chance gives."].grounds
    assert any("chance alone gives induced" in claim for claim in said)


def test_the_methods_paragraph_names_only_what_was_done(planted, complete):
    words = methods_paragraph(planted[1])
    for fact in (
        netage.__version__,
        "20,000 permutations",
        "10 nested",
        "Komurov",
        "restart 0.01",
        "q < 0.01",
        "control (a negative control)",
        "inverse ecc",
    ):
        assert fact in words
    assert "HotNet2" not in words
    assert "GO terms" not in words
    assert "5 shuffles of the ages, 3 rewirings" in methods_paragraph(netage.load_result(complete))


def test_the_command_takes_in_supplements_and_names_no_folder(planted, complete, command, tmp_path):
    folder = shutil.copytree(complete, tmp_path / "out")
    before = netage.write_report(planted[1], tmp_path / "alone").read_text()
    (tmp_path / "alone/report.html").rename(folder / "report.html")
    assert command("report", str(folder))[0] == 0
    after = (folder / "report.html").read_text()
    assert (before.count("Not run yet"), after.count("Not run yet")) == (3, 0)
    assert netage.write_report(planted[1], folder).read_text() == after  # an older object takes nothing away
    assert "terms.gmt" in after
    assert str(complete.parent) not in after


def test_a_users_file_is_kept_and_another_results_page_is_not(planted, empty, tmp_path):
    planted[1].save(tmp_path)
    page = tmp_path / "report.html"
    assert not page.exists()
    netage.write_report(planted[1], tmp_path)
    with pytest.raises(netage.InputError, match="not a report of this result"):
        netage.write_report(empty, page)
    empty.save(tmp_path, overwrite=True)
    assert not page.exists()

    page.write_text("mine")
    planted[1].save(tmp_path, overwrite=True)
    with pytest.raises(netage.InputError, match="not a report of this result"):
        netage.write_report(planted[1], tmp_path)
    assert page.read_text() == "mine"


def test_the_same_result_gives_the_same_bytes(empty, tmp_path):
    empty.save(tmp_path / "out")
    pages = (
        netage.write_report(empty, tmp_path / "a.html"),
        netage.write_report(netage.load_result(tmp_path / "out"), tmp_path / "b.html"),
    )
    assert pages[0].read_bytes() == pages[1].read_bytes()


def test_notebook_summaries_hold_the_facts_as_text(awkward, complete):
    shown = awkward._repr_html_()
    assert "&lt;/script&gt;" in shown
    assert "<script" not in shown
    assert "<b>" not in shown
    assert "300 genes" in awkward.study._repr_html_()
    assert "<th>edges</th>" in awkward.sweeps["netwalk-star"]._repr_html_()
    assert "<b>" not in netage.load_result(complete).supplements["enrichment"]._repr_html_()
