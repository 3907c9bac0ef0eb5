"""Many runs from one file, and their comparison across releases of a network."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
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
from netage.result.writing import Busy
from netage.version import __version__

logger = logging.getLogger("netage")
FAILED = "failed"


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """What `netage.run_batch` did. ``docs/batches.md`` describes the tables.

    Attributes:
        folder: Holds each result as ``NETWORK/EXPRESSION/METHOD``, and the comparison.
        entries: Each run's ``status``: ``ran``, ``skipped``, or ``failed`` with its ``problem``.
        tables: ``calls``, ``agreement``, ``consensus`` and ``overlaps``, of the entries that did not fail.
            There are none after a single entry, or where a failure would spoil an earlier comparison.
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
        if not self.tables:
            return f"Entries: {counts}. The comparison is brought up to date once the whole batch runs without failing."
        left_out = ["The comparison leaves out those that failed."] * bool(len(self.failed))
        return "\n".join([f"Entries: {counts}.", *left_out, *sentences(self.tables)])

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
        plan.destination(folder, overwrite=place.holds_another()).check()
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
    rows = {row["entry"]: row for row in _each(entries, numbers, run)}
    # Another job may have finished by now what it held before.
    busy = [number for number in numbers if rows[number + 1].get("busy")]
    table = _table((rows | {row["entry"]: row for row in _each(entries, busy, run)}).values(), key="", busy=False)
    tables = _comparison(entries, table, bundle, overwrite) if entry is None else {}
    return Batch(entries.out, table.drop(columns=["key", "busy"]), tables)


def _each(entries: Entries, numbers: Any, step: Callable[[Plan, Path], dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for number in numbers:
        entry = entries.all[number]
        logger.info("Entry %d of %d: %s", number + 1, len(entries.all), entry)
        try:
            outcome = step(entries.plan(entry), entries.folder(entry))
        except Exception as error:  # whatever it is, it is this entry's alone
            foreseen = isinstance(error, InputError)
            outcome = {"status": FAILED, "problem": str(error) if foreseen else repr(error)}
            outcome |= {"busy": True} if isinstance(error, Busy) else {}
            logger.info("It failed: %s", outcome["problem"], exc_info=not foreseen)
        yield {"entry": number + 1, **entry._asdict(), **outcome}


def _table(rows: Iterable[dict[str, Any]], **blanks: Any) -> pd.DataFrame:
    blank = dict.fromkeys(("entry", *Entry._fields, "status")) | blanks | {"problem": ""}
    return pd.DataFrame([blank | row for row in rows]).set_index("entry")


def _run(plan: Plan, folder: Path, *, overwrite: bool, **how: Any) -> dict[str, Any]:
    if skipped := plan.destination(folder).is_finished():
        if not (folder / REPORT).exists():
            write_report(load_result(folder), folder)
    else:
        write_report(plan.run(plan.destination(folder, overwrite=overwrite), **how), folder)
    return {"status": "skipped" if skipped else "ran", "key": plan.record["key"]}


def _comparison(entries: Entries, table: pd.DataFrame, bundle: Bundle, overwrite: bool) -> dict[str, pd.DataFrame]:
    keys = dict(zip(entries.all, table["key"], strict=True))
    record = {"version": __version__, "results": [[str(entry), key] for entry, key in keys.items()]}
    if bundle.is_whole() and record.items() <= (bundle.record() or {}).items():
        return {name: bundle.table(f"{name}.tsv", types) for name, types in TYPES.items()}
    failed = {str(entry): problem for entry, problem in zip(keys, table["problem"], strict=True) if problem}
    # A refused entry, or a drive that is not mounted, must not take a release out of an earlier comparison.
    earlier = {name for name, key in (bundle.record() or {}).get("results", []) if key}
    if len(failed) == len(keys) or table["busy"].any() or (earlier & failed.keys() and not overwrite):
        return {}
    found = {entry: found_in(load_result(entries.folder(entry)), entry) for entry, key in keys.items() if key}
    tables = compare_releases(found)
    with bundle.claim() as work:
        bundle.write(work, record | {"failed": failed}, tables.values(), page(table, tables))
    return tables
