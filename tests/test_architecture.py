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
            if isinstance(node, ast.ImportFrom):
                for parts in (f"{node.module}.{each.name}".split(".") for each in node.names):
                    if parts[0] == "netage" and place.get(parts[1], -1) > place[stage]:
                        upward.add(f"{file.relative_to(ROOT).as_posix()} imports {parts[1]}")
    assert sorted(upward) == []
