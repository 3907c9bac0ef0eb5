"""One set of conventions for every command, function and message."""

import ast
import inspect
import re
from pathlib import Path

import pytest
import typer

import netage
from netage.cli import app


def commands(command, path="netage"):
    for name, each in command.commands.items():
        yield from commands(each, f"{path} {name}") if hasattr(each, "commands") else [(f"{path} {name}", each)]


OPTIONS = {
    path: {name: each for each in command.params for name in (*each.opts, *each.secondary_opts) if name[:2] == "--"}
    for path, command in commands(typer.main.get_command(app))
}
PUBLIC = [getattr(module, name) for module in (netage, netage.cohort, netage.export) for name in module.__all__]
ARGUMENTS = {
    name
    for each in PUBLIC
    if inspect.isfunction(each) or each in (netage.Study, netage.cohort.Site)
    for name in inspect.signature(each).parameters
}


@pytest.mark.parametrize("path", OPTIONS)
def test_a_command_has_the_usual_options(path):
    options = OPTIONS[path]
    assert "--quiet" in options
    assert "--out" not in options or "--overwrite" in options or path.endswith(("fetch", "keys"))
    assert all(each.help for each in options.values())


def test_a_message_names_only_options_and_arguments_that_exist():
    for file in Path(netage.__file__).parent.rglob("*.py"):
        texts = [node.value for node in ast.walk(ast.parse(file.read_text("utf-8"))) if isinstance(node, ast.Constant)]
        for text in filter(lambda text: isinstance(text, str) and " " in text and "cli" not in file.parts, texts):
            for option in re.findall(r"(?<=[ ('])--[a-z][a-z-]+", text):
                assert any(option in options for options in OPTIONS.values()), file
                notes = "".join(getattr(netage.InputError(f" {option}"), "__notes__", []))
                assert set(re.findall(r"(\w+)=", notes)) <= ARGUMENTS, file
