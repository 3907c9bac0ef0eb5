"""Several exports of a result into one folder."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from netage.errors import InputError, chosen
from netage.export import networks, tables
from netage.io.files import FilePath, as_path
from netage.result import Result
from netage.result.tables import POOLED
from netage.result.writing import replacing
from netage.supplements.lists import checked_result, chosen_methods

FORMS = ("edges", "graphml", "gexf", "gmt", "rnk", "xlsx", "pdf", "svg")


def write_all(
    result: Result,
    folder: FilePath,
    *,
    forms: str | Iterable[str] = FORMS,
    method: str | None = None,
    threshold: int | None = None,
    age: float | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write these forms into a folder, as ``netage export`` does. No file's name comes from the data unchecked.

    Args:
        forms: ``edges``, ``graphml`` and ``gexf`` for a network; ``gmt`` and ``rnk`` for predictions; ``xlsx`` for all
            tables; ``pdf`` and ``svg`` for the report's figures.
        method: That of the network and the ranking; by default ``netwalk-star``, or else the first that propagates.
        threshold: That of the network; by default the one that stands in for ``pooled``. Genes are then marked
            by this threshold's calls, and not by the pooled ones. The ranking is ``pooled`` unless this is a pick.
        age: Export only the snapshot nearest to this age, and not the whole dynamic network.
    """
    wanted, method = chosen("form", forms, FORMS), chosen_methods(checked_result(result), method)[0]
    subnetwork = POOLED if threshold is None else f"threshold-{result.sweeps[method][threshold].threshold}"
    dynamic, attributes = result.network(method, subnetwork), networks.gene_attributes(result, method, subnetwork)
    network: networks.Exportable = dynamic if age is None else dynamic.snapshot(age)
    stem = f"{method}{'-pooled' * (threshold is None)}-threshold-{dynamic.threshold}" + (
        "" if age is None else f"-age-{dynamic.ages[dynamic.group_at(age)]:g}"
    )
    ranked = subnetwork if (method, subnetwork) in result.reported else POOLED
    writers: dict[str, dict[str, Callable[..., Any]]] = {
        "edges": {f"{stem}.tsv": partial(networks.write_edges, network)},
        "graphml": {f"{stem}.graphml": partial(networks.write_graphml, network, attributes=attributes)},
        "gexf": {f"{stem}.gexf": partial(networks.write_gexf, network, attributes=attributes)},
        "gmt": {"predictions.gmt": partial(tables.write_gmt, result)},
        "rnk": {f"{method}-{ranked}.rnk": partial(tables.write_rnk, result, method=method, subnetwork=ranked)},
        "xlsx": {"tables.xlsx": partial(tables.write_workbook, result)},
    }
    for form in {"pdf", "svg"}.intersection(wanted):
        from netage.plot.catalogue import figures

        writers[form] = {
            f"{entry.name}.{form}": partial(_write_bytes, partial(entry.render, form)) for entry in figures(result)
        }
    files = {as_path(folder) / name: write for form in wanted for name, write in writers[form].items()}
    if not files:
        raise InputError("This result has no figure to export, since it has one threshold and one list.")
    for file in sorted(files, key=lambda file: not file.exists()):  # a refusal then comes before any new file
        files[file](file, overwrite=overwrite)
    return list(files)


def _write_bytes(make: Callable[[], bytes], path: Path, *, overwrite: bool) -> None:
    with replacing(path, overwrite=overwrite) as aside:
        aside.write_bytes(make())
