import re
from pathlib import Path

from docs import refresh

ROOT = Path(__file__).parents[1]


def test_the_tutorial_shows_what_its_steps_give(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    assert refresh.tutorial(tmp_path) == page, "run 'make docs', and check the words around what changed"
    assert {file.name for file in tmp_path.glob("*.png")} == set(re.findall(r"figures/(\w+\.png)", page))


def test_the_api_reference_is_that_of_the_docstrings():
    assert refresh.api_reference() == (ROOT / "docs/api.md").read_text("utf-8"), "run 'make docs'"


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
