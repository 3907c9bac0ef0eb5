"""One page that says what was found, whether to trust it, and what happens to any gene."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any

from netage.errors import InputError
from netage.io.files import FilePath, as_path
from netage.report.rendering import asset, render
from netage.result import Result
from netage.result.folder import REPORT, report_keys, report_mark
from netage.result.summary import inputs
from netage.result.supplement import read_supplements
from netage.result.writing import replacing
from netage.supplements.lists import checked_result, chosen_methods, short_label
from netage.version import __version__

_TERMS_LISTED = 15


def write_report(result: Result, path: FilePath, *, overwrite: bool = False) -> Path:
    """Write the result's page: one file that works offline.

    It takes in the supplements that the result has, and those that are stored beside the page.

    Args:
        path: The file, or a folder to put ``report.html`` in. A name with no extension is a folder.
        overwrite: Replace a file that is not a report of this result. One that is gets brought up to date.
    """
    file = as_path(path)
    if file.is_dir() or not file.suffix:
        file /= REPORT
    elif file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{file}: the report is a web page. Name it .html, and print it from a browser if need be.")
    stored = read_supplements(file.parent, checked_result(result).run["key"])
    result = result.including(*stored.values())
    added = {name: supplement.record["key"] for name, supplement in result.supplements.items()}
    keys = result.run["key"], hashlib.sha256(json.dumps([__version__, added], sort_keys=True).encode()).hexdigest()
    present = report_keys(file)
    if file.exists() and not overwrite and (present is None or present[0] != keys[0]):
        raise InputError(
            f"{file}: is not a report of this result. Use 'netage report DIR' with --out FILE for another name, "
            "or with --overwrite to replace it."
        )
    if overwrite or present != keys:
        page = report_mark(*keys) + _page(result)
        with replacing(file, overwrite=True) as aside:
            aside.write_text(page, encoding="utf-8")
    return file


def _page(result: Result) -> str:
    from netage.plot.catalogue import figures
    from netage.report.manuscript import methods_paragraph
    from netage.report.payload import payload
    from netage.report.verdict import headline, points

    pictures = defaultdict(list)
    for entry in figures(result):
        pictures[entry.section].append(entry)
    script = "\n".join(map(asset, ("data.js", "charts.js", "detail.js", "genes.js")))
    return render(
        "report.html",
        private=_without_folders(result),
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
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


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
        for name, checksum in _each_file(source["name"], source["sha256"])
    ]


def _each_file(names: str, checksums: str) -> Iterator[tuple[str, str]]:
    if names.count(" + ") != checksums.count(" + "):  # a path has a plus sign of its own
        return iter([(names, checksums)])
    return zip(names.split(" + "), checksums.split(" + "), strict=True)


def _without_folders(result: Result) -> Callable[[str], str]:
    """The page is for mailing, so a file goes by its name, without the folders that it was in."""
    paths = sorted({source["name"] for source in _sources(result)}, key=len, reverse=True)
    known = re.compile("|".join(map(re.escape, paths)) or "(?!)")
    return lambda words: known.sub(lambda found: PurePath(found[0]).name, words)
