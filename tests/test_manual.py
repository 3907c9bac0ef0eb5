"""Every command and every block of Python in the manual, run in order on simulated files.

Only the amount of work is turned down. A command that names another machine is parsed and not run; the tests of the
cluster and of the federation run its like on loopback.
"""

import re
import shlex
import sys
import tomllib
from configparser import ConfigParser
from pathlib import Path

import pytest
import typer
from matplotlib import pyplot

import netage
from netage.cli import app
from tests import manual_files
from tests.test_fetch import server  # noqa: F401

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/*.md")) if page.stem not in ("api", "tutorial"))]
FILES = {
    "README": (manual_files.of_the_main_job, manual_files.of_survival),
    **dict.fromkeys(("cohorts", "gompertz"), (manual_files.of_survival,)),
    "sources": (manual_files.of_the_main_job, manual_files.of_sites),
    "risk": (manual_files.of_risk,),
    "frailty": (manual_files.of_frailty,),
    "federated": (manual_files.of_sites,),
}
QUICK = {"permutations": 5000, "shuffles": 2, "rewirings": 2, "halves": 2, "simulations": 2, "splits": 2}
QUICK |= {"inference": "mle", "bootstraps": 5, "steps": 4000, "instances": 1}
INPUTS = {"--network": "network.tsv", "--expression": "expression.tsv.gz --samples samples.tsv"}
ELSEWHERE = re.compile(r"--scheduler|--keys")


def steps(page):
    """In a table or a sentence, only a command that is whole counts."""
    for language, block, inline in re.findall(
        r"(?s)```(\w+)\n(.*?)```|`(netage (?:fetch|run --\w+) (?!FILE|DIR)\w[^`]*)`", page
    ):
        if language == "sh" or inline:
            yield from (("sh", line) for line in (block.replace("\\\n", "") or inline).splitlines())
        elif language == "python" and not block.startswith("# "):
            yield language, block


def lay_out_examples(page):
    """The files that the page itself lists: a batch, and a package that offers a method."""
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", page):
        if block.startswith("# ") or language == "toml":
            Path(block.split()[1] if block.startswith("# ") else "study.toml").write_text(block)
    if Path("pyproject.toml").exists():  # what pip would leave
        project, about = tomllib.loads(Path("pyproject.toml").read_text())["project"], Path("theirs-1.0.dist-info")
        about.mkdir()
        (about / "METADATA").write_text("Name: theirs\nVersion: 1.0\n")
        entries = ConfigParser()
        entries.read_dict(project["entry-points"])
        with (about / "entry_points.txt").open("w") as stream:
            entries.write(stream)


def with_defaults(command, defaults):
    own = {each.name: defaults[each.name] for each in command.params if each.name in defaults}
    return own | {name: with_defaults(each, defaults) for name, each in getattr(command, "commands", {}).items()}


def run(line, mirror, number):
    program, *words = shlex.split(line.removeprefix(".venv/bin/").replace(" ...", " "), comments=True)
    if program != "netage":
        return check_other_program(program, words)
    if words[0] == "run":
        words += [word for option, files in INPUTS.items() if option not in words for word in (option, *files.split())]
    if words[0] in ("run", "fetch") and "--out" not in words:
        words += ["--out", f"step-{number}"]
    command = typer.main.get_command(app)
    if ELSEWHERE.search(line):
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        return command.make_context("netage", words)
    defaults = with_defaults(command, QUICK | {"mirror": mirror})
    defaults["benchmark"] |= {"against": ["product"], "thresholds": 2}
    defaults["run"] |= {"method": ["netwalk-star", "induced"]} if "out" in words else {"method": ["induced"]}
    assert not command.main(words, "netage", default_map=defaults, standalone_mode=False), line


def check_other_program(program, words):
    if program == "make":
        assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
    elif program == "pip":
        (settings := ConfigParser()).read(ROOT / "setup.cfg")
        assert set(re.findall(r"(?<=[\[,])\w+", words[-1])) <= set(settings["options.extras_require"])
    else:
        assert program == "dask"


@pytest.mark.parametrize(
    "page", [each for each in PAGES if any(steps(each.read_text("utf-8")))], ids=lambda each: each.stem
)
def test_what_a_page_shows_can_be_run(page, tmp_path, monkeypatch, server):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    pyplot.switch_backend("agg")
    for function in [getattr(module, name) for module in (netage, netage.cohort) for name in module.__all__]:
        for name in QUICK.keys() & (getattr(function, "__kwdefaults__", None) or {}):
            monkeypatch.setitem(function.__kwdefaults__, name, QUICK[name])
    for make in FILES.get(page.stem, (manual_files.of_the_main_job,)):
        make()
    server.files = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    text, names = page.read_text("utf-8"), {"netage": netage, "cohort": netage.cohort}
    lay_out_examples(text + (ROOT / "docs/batches.md").read_text("utf-8"))
    if page.stem in ("benchmark", "outputs", "results", "validation"):  # these go on from the README's run
        run("netage run --truth genage=genage_human.csv --out out", server.mirror, 0)
        names["result"] = netage.load_result("out")
    for number, (language, step) in enumerate(steps(text)):
        exec(step, names) if language == "python" else run(step, server.mirror, number)
    pyplot.close("all")
    for module in ("my_module", "neighbourly"):
        sys.modules.pop(module, None)
