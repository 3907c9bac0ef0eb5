"""Many runs from one file, and their comparison across releases of a network."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from netage.analysis.plan import Plan
from netage.batch.entries import Entries, Entry
from netage.batch.page import page, sentences
from netage.batch.releases import TYPES, compare_releases, found_in
from netage.cluster import Scheduler, connected
from netage.errors import InputError, whole_number
from netage.io.files import FilePath
from netage.notebook import as_html
from netage.parallel import worker_count
from netage.report import write_report
from netage.result import load_result
from netage.result.bundle import Bundle
from netage.result.folder import REPORT
from netage.version import __version__

logger = logging.getLogger("netage")
FAILED = "failed"


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """What `netage.run_batch` did. ``docs/batches.md`` describes the tables.

    Attributes:
        folder: Holds each result as ``NETWORK/EXPRESSION/METHOD``, and the comparison.
        entries: Each run's ``status``: ``ran``, ``skipped``, or ``failed`` with its ``problem``.
        tables: ``calls``, ``agreement``, ``consensus`` and ``overlaps``; none after a single entry.
    """

    folder: Path
    entries: pd.DataFrame
    tables: dict[str, pd.DataFrame]

    @property
    def failed(self) -> pd.DataFrame:
        """The entries that failed."""
        return self.entries[self.entries["status"] == FAILED]

    def summary(self) -> str:
        """What was run, and how far the releases agree, in words."""
        counts = ", ".join(f"{count:,} {status}" for status, count in self.entries["status"].value_counts().items())
        return "\n".join([f"Entries: {counts}.", *(sentences(self.tables) if self.tables else ())])

    def _repr_html_(self) -> str:
        return as_html(repr(self), [self.summary()], self.entries)

    def __repr__(self) -> str:
        return f"<Batch: {len(self.entries):,} entries, {len(self.failed):,} failed>"


def plan_batch(file: FilePath, *, jobs: int | None = None) -> pd.DataFrame:
    """What `run_batch` would do, and what it would cost here. It reads the inputs and writes nothing.

    An entry's ``status`` is ``to do``, ``begun``, ``done``, ``changed`` (its folder has another result) or ``failed``.
    ``seconds`` is a rough estimate, and ``memory`` and ``disk`` are in bytes.
    """
    entries, jobs = Entries(file), worker_count(jobs)

    def look(plan: Plan, folder: Path) -> dict[str, Any]:
        place, budget = plan.destination(folder), plan.budget(jobs)
        states = {"done": place.is_finished(), "changed": place.holds_another(), "begun": place.is_begun()}
        status = next((status for status, holds in states.items() if holds), "to do")
        return {
            "status": status,
            "seconds": budget.seconds * (status != "done"),
            "memory": budget.memory,
            "disk": budget.disk,
        }

    return _table(_each(entries, range(len(entries.all)), look), seconds=math.nan, memory=math.nan, disk=math.nan)


def run_batch(
    file: FilePath,
    *,
    entry: int | None = None,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
    progress: bool = False,
    overwrite: bool = False,
) -> Batch:
    """Run each network × expression set × method of a TOML file, and compare the results across the networks.

    What is done and unchanged is skipped. An entry that fails is listed in `Batch.failed`, and the others go on.

    Args:
        entry: Run only the entry of this number in `plan_batch`, and compare nothing: for a job array.
        overwrite: Replace the results whose inputs or settings have changed. Without it, those entries fail.

    The other arguments are as for `netage.analyze`.
    """
    entries, jobs = Entries(file), worker_count(jobs)
    bundle = Bundle(entries.out, "batch", tuple(f"{name}.tsv" for name in TYPES))
    bundle.check()
    if scheduler is not None:
        with connected(scheduler):  # once, and not in vain for every entry
            pass
    count = len(entries.all)
    numbers = range(count) if entry is None else [whole_number("entry", entry, 1, count) - 1]
    run = partial(_run, overwrite=overwrite, jobs=jobs, scheduler=scheduler, progress=progress)
    table = _table(_each(entries, numbers, run), key="")
    return Batch(entries.out, table.drop(columns="key"), _comparison(entries, table, bundle) if entry is None else {})


def _each(entries: Entries, numbers: Any, step: Callable[[Plan, Path], dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for number in numbers:
        entry = entries.all[number]
        logger.info("Entry %d of %d: %s", number + 1, len(entries.all), entry)
        try:
            outcome = step(entries.plan(entry), entries.folder(entry))
        except Exception as error:  # whatever it is, it is this entry's alone
            foreseen = isinstance(error, InputError)
            outcome = {"status": FAILED, "problem": str(error) if foreseen else repr(error)}
            logger.info("It failed: %s", outcome["problem"], exc_info=not foreseen)
        yield {"entry": number + 1, **entry._asdict(), **outcome}


def _table(rows: Iterator[dict[str, Any]], **blanks: Any) -> pd.DataFrame:
    blank = dict.fromkeys(("entry", *Entry._fields, "status")) | blanks | {"problem": ""}
    return pd.DataFrame([blank | row for row in rows]).set_index("entry")


def _run(plan: Plan, folder: Path, *, overwrite: bool, **how: Any) -> dict[str, Any]:
    if skipped := plan.destination(folder).is_finished():
        if not (folder / REPORT).exists():
            write_report(load_result(folder), folder)
    else:
        write_report(plan.run(plan.destination(folder, overwrite=overwrite), **how), folder)
    return {"status": "skipped" if skipped else "ran", "key": plan.record["key"]}


def _comparison(entries: Entries, table: pd.DataFrame, bundle: Bundle) -> dict[str, pd.DataFrame]:
    keys = dict(zip(entries.all, table["key"], strict=True))
    record = {"version": __version__, "results": [[str(entry), key] for entry, key in keys.items()]}
    if bundle.is_whole() and record.items() <= (bundle.record() or {}).items():
        return {name: bundle.table(f"{name}.tsv", types) for name, types in TYPES.items()}
    if not any(keys.values()):  # a drive that is not mounted, say, should not empty an earlier comparison
        return {}
    found = {entry: found_in(load_result(entries.folder(entry)), entry) for entry, key in keys.items() if key}
    tables = compare_releases(found)
    with bundle.claim() as work:
        bundle.write(work, record, tables.values(), page(table, tables))
    return tables
