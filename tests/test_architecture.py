"""The order of stages in the architecture's table is the one that the imports keep."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_stage_imports_only_from_those_above_it():
    table = (ROOT / "docs/architecture.md").read_text("utf-8").split("## Stages")[1].split("\n## ")[0]
    rows = re.findall(r"(?m)^\| (`.*?) \|", table)
    place = {name: number for number, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    upward = set()
    for file in (ROOT / "netage").rglob("*.py"):
        if (stage := file.relative_to(ROOT).parts[1].removesuffix(".py")).startswith("__"):
            continue
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom | ast.Import):
                assert not getattr(node, "level", 0), f"{file}: a relative import hides its stage"
                above = [node.module] if isinstance(node, ast.ImportFrom) else []
                for parts in (".".join([*above, each.name, "cli"]).split(".") for each in node.names):
                    if parts[0] == "netage" and place.get(parts[1], -1) > place[stage]:  # all of netage counts as last
                        upward.add(f"{file.relative_to(ROOT).as_posix()} imports {parts[1]}")
    assert sorted(upward) == []
