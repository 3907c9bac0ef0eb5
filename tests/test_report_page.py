"""The report, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

import netage
from netage.report import payload
from tests.conftest import AWKWARD_GENES, AWKWARD_SET

METHOD = "netwalk-star"


@pytest.fixture(scope="module")
def full(complete, tmp_path_factory):
    result = netage.load_result(complete)
    return result, netage.write_report(result, tmp_path_factory.mktemp("page"))


@pytest.fixture
def page(full, open_page):
    return ready(open_page(full[1]))


def ready(page):
    expect(page.locator("#explorer")).to_be_visible()
    return page


def listed(page):
    return page.locator("#table td:nth-child(2)").all_text_contents()


def look_up(page, gene):
    page.fill("#search", gene)
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text(gene)


def measured_rows(result, method=METHOD):
    return result.rows("predictions", method).query("measured")


def test_the_table_lists_pages_sorts_and_filters(full, page):
    rows = measured_rows(full[0])
    assert listed(page) == rows["gene"][:10].tolist()
    page.click("#next")
    assert listed(page) == rows["gene"][10:20].tolist()
    heading = page.locator("#table th").get_by_role("button", name="r", exact=True)
    heading.click()
    assert listed(page) == rows.sort_values("r", key=lambda r: r.round(4), kind="stable")["gene"][:10].tolist()
    page.locator("#table th button", has_text="Gene").click(click_count=2)
    assert listed(page) == sorted(rows["gene"], reverse=True)[:10]
    page.select_option("#filter", "down")
    assert listed(page) == sorted(rows.query("r < 0")["gene"], reverse=True)[:10]
    page.select_option("#list", index=0)
    assert listed(page) == sorted(measured_rows(full[0], "induced").query("r < 0")["gene"], reverse=True)[:10]


def test_a_search_reaches_every_gene_in_any_letter_case(full, page):
    genes = full[0].study.genes
    page.fill("#search", " sim29 ")
    assert sorted(listed(page)) == [gene for gene in genes if "SIM29" in gene]
    look_up(page, genes.difference(full[0].predictions["gene"])[0])
    expect(page.locator("#story")).to_contain_text("It is not predicted")
    page.fill("#search", "absent")
    expect(page.locator("#status")).to_contain_text("No gene of the network")


def test_unmeasured_genes_stand_apart_with_their_trending_neighbours(full, page):
    result = full[0]
    page.check("#unmeasured")
    genes = result.rows("predictions", METHOD).query("not measured")["gene"][:10].tolist()
    assert listed(page) == genes != []
    graph = netage.export.to_networkx(result.study.network)
    trending = set(result.expression_trends.query("expression_trend")["gene"])
    for gene, row in zip(genes, page.locator("#table tbody tr").all(), strict=True):
        named, movers = set(row.get_by_role("button").all_text_contents()[1:]), trending.intersection(graph[gene])
        assert named <= movers
        assert len(named) == min(4, len(movers))


def test_a_chosen_gene_shows_its_own_series(full, page):
    result = full[0]
    gene = listed(page)[3]
    page.locator("#table").get_by_role("button", name=gene).click()
    tables = [result.centrality(name, METHOD) for name in netage.CENTRALITIES] + [result.study.means]
    for table, figure in zip(tables, page.locator("#charts figure").all(), strict=True):
        heights = figure.locator(".dots circle").evaluate_all("dots => dots.map(dot => dot.cy.baseVal.value)")
        assert np.corrcoef(heights, table.loc[gene])[0, 1] < -0.9999
    r = result.rows("trends", METHOD).set_index(["gene", "centrality"]).loc[(gene, "degree"), "r"]
    expect(page.locator("#charts figcaption").first).to_contain_text(f"r = {r:+.2f}".replace("-", "−"))


@pytest.mark.parametrize("threshold", [3, 6])
def test_the_slider_shows_each_snapshots_edges_on_one_layout(full, page, threshold):
    result = full[0]
    gene = listed(page)[0]
    page.fill("#threshold", str(threshold))
    names, layouts, seen = page.locator("#star title").all_text_contents(), set(), set()
    for group, snapshot in enumerate(result.sweeps[METHOD][threshold]):
        page.fill("#age", str(group))
        lines = page.locator("#star line").evaluate_all(
            "lines => lines.map(line => [line.classList.contains('present'), line.x2.baseVal.value])"
        )
        drawn = frozenset(name for name, (present, _) in zip(names, lines, strict=True) if present)
        assert drawn == set(netage.export.to_networkx(snapshot).adj.get(gene, ())) & set(names)
        layouts.add(tuple(x for _, x in lines))
        seen.add(drawn)
    assert len(layouts) == 1 < len(seen)


def test_the_keyboard_reaches_every_control(page):
    page.focus("#search")
    second = listed(page)[1]
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == second:
            break
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text(second)
    page.keyboard.press("Tab")
    page.keyboard.press("End")
    expect(page.locator("#age-shown")).to_have_text("89")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#threshold-shown")).to_have_text("4")


def test_every_section_has_its_figures_and_fits_a_phone(full, open_page):
    page = ready(open_page(full[1], width=360))
    for section in ("sweep", "methods", "go", "topology", "controls"):
        widths = page.locator(f"#{section} img").evaluate_all("pictures => pictures.map(each => each.naturalWidth)")
        assert min(widths) > 0
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("#go")).to_contain_text("planted <b>genes</b>")


def test_names_stay_text(awkward, open_page, tmp_path):
    page = ready(open_page(netage.write_report(awkward, tmp_path)))
    for gene in AWKWARD_GENES:
        look_up(page, gene)
    expect(page.locator("#verdict")).to_contain_text(AWKWARD_SET)
    assert page.locator("script").count() == 2
    assert page.locator("b, img:not([src^=data])").count() == 0


def test_a_result_with_no_prediction_says_so_and_still_shows_any_gene(empty, open_page, tmp_path):
    page = ready(open_page(netage.write_report(empty, tmp_path)))
    expect(page.locator("h1")).to_contain_text("No gene's place")
    look_up(page, empty.study.genes[0])
    assert page.locator("#charts figure").count() == 7


def test_a_large_result_keeps_charts_for_its_strongest_genes(planted, open_page, tmp_path, monkeypatch):
    result = planted[1]
    monkeypatch.setattr(payload, "_MOST_SERIES_VALUES", 24 * 6 * 20)
    monkeypatch.setattr(payload, "_MOST_ENTRY_VALUES", 24 * 3 * 200)
    page = ready(open_page(netage.write_report(result, tmp_path)))
    assert page.locator("#charts figure").count() == 7
    expect(page.locator("#neighbourhood")).to_be_visible()
    look_up(page, result.genes(METHOD)[-1])
    expect(page.locator("#story")).to_contain_text("its centralities are left out")
