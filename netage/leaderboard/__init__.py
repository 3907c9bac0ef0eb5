"""Is a new method better? Every method, and two yardsticks, through the same trials."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from netage.analysis.plan import GeneSets, Plan
from netage.controls.nulls import MAX_DRAWS
from netage.controls.stability import split_donors
from netage.errors import InputError, examples, whole_number
from netage.io.files import FilePath, as_path
from netage.jit import announce_compilation
from netage.leaderboard import trials
from netage.leaderboard.contestants import YARDSTICKS
from netage.leaderboard.intervals import standings
from netage.leaderboard.page import page, summary
from netage.notebook import as_html
from netage.parallel import workers
from netage.progress import track
from netage.propagation.methods import METHODS, RIVALS, MethodsLike, find_methods, installed
from netage.result.bundle import Bundle
from netage.simulation import simulate
from netage.study import Study
from netage.validation import MatchedLaw
from netage.version import versions

_DRAWS = {"method": str, "measure": str, "truth": str, "draw": int, "value": float, "expected": float}


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard:
    """What `netage.benchmark` found. ``docs/benchmark.md`` defines the measures.

    Attributes:
        table: Each method's ``value`` of each ``measure``, from ``low`` to ``high``.
        draws: The values behind them. Draws of one number are of the same data, so methods can be paired.
        record: The settings, the versions, and a checksum of the study and of each method of your own.
    """

    table: pd.DataFrame
    draws: pd.DataFrame
    record: dict[str, Any]

    def summary(self) -> str:
        """The main measures, as a table of text."""
        return summary(self.table, self.record)

    def _repr_html_(self) -> str:
        return as_html(repr(self), [self.summary()])

    def __repr__(self) -> str:
        return f"<Leaderboard: {', '.join(self.table['method'].unique())}>"


def benchmark(
    study: Study | None = None,
    *,
    methods: MethodsLike | None = None,
    against: MethodsLike | None = None,
    truth: GeneSets | None = None,
    thresholds: int = 10,
    permutations: int = 1_000_000,
    simulations: int = 10,
    shuffles: int = 20,
    splits: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Leaderboard:
    """Put methods through simulations, shuffled ages, halves of the donors and known genes.

    Args:
        study: Real data; without it, a simulation stands in.
        methods: Your own, as for `netage.analyze`; by default those that installed packages offer.
        against: Their rivals; by default all of netage's. Expression alone and degree alone always take part.
        truth: Sets of known aging genes, by name.
        simulations: How many of each regime.
        shuffles: How often every method is run again with the samples' ages shuffled.
        splits: How often the donors are split in two.
        out: A folder for the tables and the page. A method that it has already is not run again, and stays.
        overwrite: Replace a leaderboard of other data or settings, or the rows of a method that has changed.

    The other arguments are as for `netage.analyze`.
    """
    if study is None:
        simulation = simulate(replicates=2, seed=seed)
        study, truth = simulation.study(), {"simulated": simulation.truth} if truth is None else truth
    own = installed() if methods is None else methods
    entered = (find_methods(own) if own else {}) | find_methods([*METHODS, *RIVALS] if against is None else against)
    settings: dict[str, Any] = {"truth": truth, "thresholds": thresholds, "permutations": permutations, "seed": seed}
    plan = Plan(study, methods={name: method.function for name, method in entered.items()}, **settings)
    counts = {"simulations": simulations, "shuffles": shuffles, "splits": splits}
    counts = {name: whole_number(name, count, 2, MAX_DRAWS) for name, count in counts.items()}
    split_donors(study, plan.parameters.seed, 0)  # a study too small for halves is refused before the work
    record = {
        "study": Plan(study, methods="product", **settings).record["key"],  # the same, whichever methods take part
        "settings": counts | {"thresholds": int(thresholds), "top": max(20, len(study.genes) // 50)},
        **{name: plan.record[name] for name in ("seed", "inputs", "counts")},
        "versions": versions(),
    }
    wanted = {name: plan.record["own_methods"].get(name, "") for name in (*entered, *YARDSTICKS)}
    bundle = None if out is None else Bundle(as_path(out), "leaderboard", ("leaderboard.tsv", "draws.tsv"))
    with bundle.claim() if bundle else nullcontext(Path()) as work, announce_compilation(), workers(jobs):
        draws, done = _earlier(bundle, record, wanted, overwrite)
        for name in track(
            [name for name in wanted if name not in done], len(wanted.keys() - done), "methods", show=progress
        ):
            rows = _draws(entered.get(name, name), plan, record["settings"])
            draws, done = [*draws, pd.DataFrame(rows).assign(method=name)[list(_DRAWS)]], done | {name: wanted[name]}
            if bundle:  # after each method, so that a run that is stopped keeps it
                _save(_board(draws, record | {"methods": done}), bundle, work)
    return _board(draws, record | {"methods": done})


def _draws(contestant: trials.Contestant, plan: Plan, settings: Mapping[str, int]) -> Iterator[dict[str, Any]]:
    study, top = plan.study, settings["top"]
    parameters = replace(plan.parameters, thresholds=settings["thresholds"])
    laws = {name: MatchedLaw(study, study.members(genes)) for name, genes in plan.truth.items()}
    for number in range(max(settings[name] for name in ("simulations", "shuffles", "splits"))):
        drawn = [*trials.simulated(contestant, parameters, number)] if number < settings["simulations"] else []
        drawn += trials.shuffled(contestant, study, parameters, number) if number < settings["shuffles"] else []
        drawn += trials.halved(contestant, study, parameters, top, number) if number < settings["splits"] else []
        drawn += trials.whole(contestant, study, parameters, top, laws) if number == 0 else []
        yield from (draw._asdict() | {"draw": number} for draw in drawn)


def _board(draws: list[pd.DataFrame], record: dict[str, Any]) -> Leaderboard:
    joined = pd.concat(draws, ignore_index=True).astype(_DRAWS)
    return Leaderboard(standings(joined), joined, record)


def _save(board: Leaderboard, bundle: Bundle, work: Path) -> None:
    bundle.write(work, board.record, (board.table, board.draws), page(board.table, board.record))


def _earlier(
    bundle: Bundle | None, record: Mapping[str, Any], wanted: Mapping[str, str], overwrite: bool
) -> tuple[list[pd.DataFrame], dict[str, str]]:
    """The draws in the folder that still hold, and their methods' checksums."""
    if bundle is None or (stored := bundle.record()) is None:
        return [], {}
    same = all(stored.get(part) == record[part] for part in ("study", "settings"))
    changed = [name for name, checksum in stored["methods"].items() if wanted.get(name, checksum) != checksum]
    if (changed or not same) and not overwrite:
        what = f"an earlier form of {examples(changed)}" if same else "other data or settings"
        raise InputError(f"{bundle.folder}: its leaderboard is of {what}. Choose another folder, or give --overwrite.")
    if not same:
        return [], {}
    draws = bundle.table("draws.tsv", _DRAWS)
    done = {name: each for name, each in stored["methods"].items() if name not in changed}
    return [draws[draws["method"].isin(done)]] * bool(done), done
