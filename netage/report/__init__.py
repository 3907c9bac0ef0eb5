"""One page that says what was found, whether to trust it, and what happens to any gene."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

from netage.errors import InputError
from netage.io.files import FilePath, as_path
from netage.result import Result
from netage.result.folder import REPORT, replacing, report_keys, report_mark
from netage.result.summary import inputs
from netage.supplements.lists import checked_result, chosen_methods, short_label
from netage.version import __version__

_TERMS_LISTED = 15


def write_report(result: Result, path: FilePath, *, overwrite: bool = False) -> Path:
    """Write the result's page: one file that works offline. It takes in the supplements that the result has.

    Args:
        path: The file, or a folder to put ``report.html`` in.
        overwrite: Replace a file that is not a report of this result. One that is gets brought up to date.
    """
    file = as_path(path) / REPORT if as_path(path).is_dir() else as_path(path)
    added = {name: supplement.record["key"] for name, supplement in checked_result(result).supplements.items()}
    keys = result.run["key"], hashlib.sha256(json.dumps([__version__, added], sort_keys=True).encode()).hexdigest()
    present = report_keys(file)
    if file.exists() and not overwrite and (present is None or present[0] != keys[0]):
        raise InputError(
            f"{file}: is not a report of this result. Use 'netage report DIR' with --out FILE for another name, "
            "or with --overwrite to replace it."
        )
    if overwrite or present != keys:
        with replacing(file, overwrite=True) as aside:
            aside.write_text(report_mark(*keys) + _page(result), encoding="utf-8")
    return file


def _page(result: Result) -> str:
    import jinja2

    from netage.plot.catalogue import figures
    from netage.report.manuscript import methods_paragraph
    from netage.report.payload import payload
    from netage.report.verdict import headline, points

    def asset(name: str) -> str:
        return files(__name__).joinpath("page", name).read_text(encoding="utf-8")

    pictures = defaultdict(list)
    for entry in figures(result):
        pictures[entry.section].append(
            {"caption": entry.caption, "svg": base64.b64encode(entry.render("svg")).decode()}
        )
    script = "\n".join(map(asset, ("data.js", "charts.js", "detail.js", "genes.js")))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"count": "{:,}".format, "figure": _figure, "private": _without_folders(result)}
    return environment.from_string(asset("report.html")).render(
        result=result,
        headline=headline(result),
        points=list(points(result)),
        first=(main := chosen_methods(result, None)[0], result.genes(main)[:10]),
        inputs=list(inputs(result)),
        sources=_sources(result),
        overlaps=[
            row | {"list": short_label((row["method"], row["subnetwork"]))}
            for row in result.overlaps.to_dict("records")
        ],
        terms=dict(_enriched(result)),
        pictures=pictures,
        methods=methods_paragraph(result),
        payload=payload(result),
        style=asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _figure(value: float) -> str:
    return "–" if value != value else f"{value:.2g}"


def _enriched(result: Result) -> Iterator[tuple[object, dict[str, Any]]]:
    for name, rows in result.enrichment.groupby("gene_set", sort=False):
        enriched = rows[rows["verdict"] == "enriched"]
        yield name, {"count": len(enriched), "rows": enriched.head(_TERMS_LISTED).to_dict("records")}


def _sources(result: Result) -> list[dict[str, str]]:
    """Each file that went in, with its role and checksum."""
    given = {role: source for role, source in result.run["inputs"].items() if role != "truth"}
    roles = [*given.items(), *result.run["inputs"]["truth"].items()]
    if "enrichment" in result.supplements:
        roles += result.supplements["enrichment"].record["inputs"].items()
    return [
        {"role": role, "name": name, "sha256": checksum}
        for role, source in roles
        if source and source["sha256"]
        for name, checksum in zip(source["name"].split(" + "), source["sha256"].split(" + "), strict=False)
    ]


def _without_folders(result: Result) -> Callable[[str], str]:
    """The page is for mailing, so a file goes by its name, without the folders that it was in."""
    paths = sorted({source["name"] for source in _sources(result)}, key=len, reverse=True)
    known = re.compile("|".join(map(re.escape, paths)) or "(?!)")
    return lambda words: known.sub(lambda found: PurePath(found[0]).name, words)
