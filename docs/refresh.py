"""Rewrite what the docs take from the code: the API reference, and the tutorial's output and figures.

The tests fail if either page differs from what this would write.
"""

import inspect
import io
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import netage

DOCS = Path(__file__).parent
_STEP = re.compile(r"^(?:\$|>>>) (?:.*\\\n)*.*", re.MULTILINE)


def tutorial(folder):
    """The page, with the output of its steps as run in this empty folder."""
    from matplotlib import pyplot

    shutil.copytree(DOCS.parent / "data", folder / "data", ignore=_downloads)
    names = {}

    def run(step):
        prompt, code = step.split(" ", 1)
        if prompt == "$":
            words = shlex.split(code.replace("\\\n", ""))
            return subprocess.check_output([sys.executable, "-m", *words], encoding="utf-8")
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, "tutorial.md", "single"), names)
        return re.sub(" +\n", "\n", printed.getvalue())

    def block(found):
        return "".join([found[1], *(f"{step}\n{run(step)}" for step in _STEP.findall(found[2])), "```"])

    pyplot.switch_backend("agg")
    with chdir(folder):
        page = re.sub(r"(?s)(```(?:console|pycon)\n)(.*?)```", block, (DOCS / "tutorial.md").read_text("utf-8"))
    pyplot.close("all")
    return page


def _downloads(folder, names):
    return [name for name in names if Path(folder, name).is_file() and not name.startswith("simulated_")]


def api_reference():
    """Every public name, with its signature and docstring."""
    parts = ["# API reference\n\nMade from the docstrings by `make docs`."]
    for module in (netage, netage.plot, netage.export, netage.cohort, netage.cohort.plot):
        parts += [f"## {module.__name__}", *[inspect.getdoc(module)] * (module is not netage)]
        for name in sorted(module.__all__, key=str.lower):
            if callable(member := getattr(module, name)):
                parts += _entry(f"{module.__name__}.{name}", member, "###")
    return "\n\n".join(parts) + "\n"


def _entry(name, member, level):
    is_class = inspect.isclass(member)
    function = getattr(member, "fget", None) or getattr(member, "func", member)
    is_called = inspect.isfunction(member) or member is netage.Study  # other classes come from functions
    yield f"{level} `{name}`"
    if is_called:
        given = [each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()]
        yield f"`{name.rpartition('.')[2]}{inspect.Signature([each for each in given if each.name != 'self'])}`"
    yield from map(_markdown, (inspect.getdoc(function) or "").split("\n\n"))
    for inner, part in vars(member).items() if is_class else ():
        is_method = inspect.isfunction(part) or hasattr(part, "fget") or hasattr(part, "func")
        if inner[0] != "_" and is_method and part.__doc__:
            yield from _entry(f"{member.__name__}.{inner}", part, "####")


def _markdown(paragraph):
    if paragraph.startswith(">>>"):
        return f"```text\n{paragraph}\n```"
    if re.match(r"\w+:\n    ", paragraph):
        heading, items = paragraph.split("\n", 1)
        return heading + "\n\n" + re.sub(r"(?m)^    (\w[\w, ]*):", r"- `\1`:", items).replace("\n        ", "\n  ")
    return paragraph


if __name__ == "__main__":
    (DOCS / "api.md").write_text(api_reference(), "utf-8")
    with TemporaryDirectory() as temporary:
        (DOCS / "tutorial.md").write_text(tutorial(Path(temporary)), "utf-8")
        for figure in Path(temporary).glob("*.png"):
            shutil.copy(figure, DOCS / "figures")
