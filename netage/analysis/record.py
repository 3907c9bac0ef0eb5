"""The record of a run: what it was given, and the key that tells it from any other."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from netage.io import GeneSet
from netage.result.folder import FORMAT
from netage.result.parameters import Parameters
from netage.result.storage import FORMAT_VERSION, name_tables, study_arrays
from netage.source import joined
from netage.study import Study
from netage.version import __version__, versions


def run_record(
    study: Study, truth: Mapping[str, GeneSet], parameters: Parameters, own_methods: Mapping[str, str], notes: list[str]
) -> dict[str, Any]:
    """The contents of ``run.json``. `own_methods` has a checksum of what each of the user's methods gave."""
    expression = study.expression
    settings = {**asdict(parameters), "study": study.options}
    sources = {
        "network": study.network.source,
        "expression": expression.source,
        "samples": expression.samples_source,
        **expression.other_sources,
        "ids": joined(study.ids.sources) if study.ids else None,
        "orthologs": study.orthologs.source if study.orthologs else None,
    }
    truth_counts = {
        name: {"genes": len(genes), "in the network": int(study.members(genes).sum())} for name, genes in truth.items()
    }
    record = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "key": _key(study, truth, settings | {"own_methods": own_methods}),
        "seed": parameters.seed,
        "parameters": settings,
        "own_methods": own_methods,
        "versions": versions(),
        "inputs": {role: asdict(source) for role, source in sources.items() if source}
        | {"truth": {name: asdict(genes.source) for name, genes in truth.items()}},
        "counts": {**study.counts(), "truth": truth_counts},
        "dropped": {"network": dict(study.network.dropped), "expression": dict(expression.dropped)},
        "input_notes": {"network": study.network.notes, "expression": expression.notes},
        "notes": [
            *study.notes(),
            *(note for name, genes in truth.items() for note in study.names.notes(sorted(genes), name)),
            *notes,
        ],
    }
    as_stored: dict[str, Any] = json.loads(json.dumps(record))
    return as_stored


def _key(study: Study, truth: Mapping[str, GeneSet], settings: Mapping[str, Any]) -> str:
    """A checksum of the data as read, not of the files, so that a moved or recompressed file is the same."""
    described = [
        __version__,
        {**settings, "methods": sorted(settings["methods"])},
        study.expression.samples.to_csv(lineterminator="\n"),
        [table.to_csv(lineterminator="\n") for table in name_tables(study).values()],
        {name: sorted(genes) for name, genes in truth.items()},
    ]
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    for name, array in study_arrays(study).items():
        digest.update(f"{name}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).view(np.uint8).data)
    return digest.hexdigest()
