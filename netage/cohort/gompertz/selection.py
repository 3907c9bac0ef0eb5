"""Which markers act on survival: the univariate screen, hill climbing, and the Bayesian LASSO."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools
from netage.cohort.columns import Names
from netage.cohort.gompertz.model import TAILS
from netage.cohort.gompertz.posterior import check_installed
from netage.cohort.gompertz.search import ALPHA, BETA, SIDES, Candidate, Effect, Search
from netage.cohort.markers import Roles, people_with_roles
from netage.cohort.people import People
from netage.cohort.survival import Outcome
from netage.cohort.tables import TableLike, as_table
from netage.errors import chosen
from netage.notebook import as_html
from netage.parallel import run_tasks, workers

METHODS = HILL_CLIMBING, LASSO, UNIVARIATE = "hill-climbing", "lasso", "univariate"
_LASSO_DRAWS = 1000
_LENIENCE = 1  # in WAIC. Alone, a marker's effect is blurred by all the others', so a near miss passes too
_SCREEN = {"marker": str, "rows": int, "events": int}
_SCREEN |= {f"{side}{part}": float for side in SIDES for part in ("", "_se", "_waic")}
_STEPS = {"step": int, "change": str, "side": str, "marker": str, "waic": float}
_MARGINS = {"side": str, "marker": str, "without": float, "swapped": float}


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The columns that act on `alpha` and on `beta`, and how they were found. ``docs/gompertz.md`` has the tables.

    Attributes:
        considered: Age, sex and the markers that passed the screen; for the LASSO, all of them.
        screen: Each marker alone, beside age and sex.
        steps: Those of hill climbing.
        margins: How much WAIC rises ``without`` each chosen effect, and with it ``swapped`` between α and β.
    """

    alpha: list[str]
    beta: list[str]
    considered: list[str]
    screen: pd.DataFrame
    steps: pd.DataFrame
    margins: pd.DataFrame

    def _repr_html_(self) -> str:
        return as_html(repr(self), [], self.screen)

    def __repr__(self) -> str:
        return f"<Selection: alpha {', '.join(self.alpha) or 'none'}; beta {', '.join(self.beta) or 'none'}>"


def select_markers(
    table: TableLike,
    *,
    time: str,
    event: str,
    markers: Names | None = None,
    exclude: Names = (),
    covariates: Names = (),
    entry: str | None = None,
    event_value: Any = None,
    log: Names | bool = True,
    categorical: Names = (),
    method: str = HILL_CLIMBING,
    seed: int = 0,
    jobs: int | None = None,
) -> Selection:
    """Choose the markers that act on the baseline hazard α and on the rate of aging β.

    Args:
        markers: By default every other column, but for identifiers and those that over a fifth of the people lack.
        exclude: Columns to leave out.
        covariates: Further columns that are always in α and that nothing causes, as are those called age and sex.
        method: ``hill-climbing`` among those that pass the screen, ``lasso``, or ``univariate`` for the screen alone.

    The other arguments are as for `fit_gompertz`.

    >>> from netage import cohort
    >>> select_markers(cohort.simulate_gompertz().table, time="time", event="dead").alpha[:2]
    ['age', 'sex']
    """
    table, method = as_table(table), checked_method(method)
    outcome = Outcome.of(table, time, event, entry, event_value)
    people, roles = people_with_roles(table, outcome, markers, exclude, covariates, log, categorical)
    with workers(jobs):
        return select(people, roles, people.everyone, method, seed)


def checked_method(method: str) -> str:
    """The method, provided it is known and can be run here."""
    if chosen("selection", [method], METHODS) == (LASSO,):
        check_installed()
    return method


def select(people: People, roles: Roles, rows: Bools, method: str, seed: int) -> Selection:
    """On these rows alone. The screen takes each marker on all that have it, and the rest is on complete rows."""
    found = run_tasks(_screened, ((marker,) for marker in roles.markers), (people, roles.adjusted, rows))
    screen = pd.DataFrame(list(found), columns=list(_SCREEN)).astype(_SCREEN)
    improves = {side: screen[f"{side}_waic"] < 0 for side in SIDES}
    screen["passed"] = screen[["alpha_waic", "beta_waic"]].min(axis=1) < _LENIENCE
    fitted = screen[[ALPHA, BETA]].notna().all(axis=1)
    considered = [*roles.adjusted, *screen["marker"][fitted if method == LASSO else screen["passed"]]]
    search, path = _search(people, considered, rows), []
    kept = [Effect(ALPHA, name) for name in roles.adjusted]
    if method == HILL_CLIMBING:
        path = [search.fit(kept)]
        path += search.climb(path[0])
        model = path[-1]
    elif method == LASSO:
        model = search.fit([*kept, *_beyond_the_lasso(search, seed)])
    else:
        model = search.fit(
            [*kept, *(Effect(side, name) for side in SIDES for name in screen["marker"][improves[side]])]
        )
    effects = [effect for effect in search.places if effect in model.effects]
    margins = [(*effect, *_margins(search, model, effect)) for effect in effects if effect not in kept]
    alpha, beta = ([effect.column for effect in effects if effect.side == side] for side in SIDES)
    best_first = screen[["alpha_waic", "beta_waic"]].min(axis=1).sort_values(kind="stable").index
    return Selection(
        alpha,
        beta,
        considered,
        screen=screen.loc[best_first].reset_index(drop=True),
        steps=pd.DataFrame(_steps(path), columns=list(_STEPS)).astype(_STEPS),
        margins=pd.DataFrame(margins, columns=list(_MARGINS)).astype(_MARGINS),
    )


def _search(people: People, names: list[str], rows: Bools) -> Search:
    used, _ = people.complete(names, rows)
    design = people.columns.design(names, used)
    design.check_independent(names)
    return Search(design, people.follow_up.of(used))


def _screened(people: People, adjusted: list[str], rows: Bools, marker: str) -> dict[str, Any]:
    """The estimates are NaN if they are not finite. For categories, they are those of the one that stands out most."""
    used, _ = people.complete([*adjusted, marker], rows)
    found = {"marker": marker, "rows": used.sum(), "events": people.follow_up.event[used].sum()}
    if people.columns.is_constant(marker, used):  # in a fold; in the whole table, it has been refused
        return found
    search = _search(people, [*adjusted, marker], rows)
    base = search.fit(Effect(ALPHA, name) for name in adjusted)
    for side in SIDES:
        if model := search.change(base, effect := Effect(side, marker)):
            estimates, errors = search.estimates(model, effect)
            strongest = np.abs(estimates / errors).argmax()
            found |= {
                side: estimates[strongest],
                f"{side}_se": errors[strongest],
                f"{side}_waic": model.waic - base.waic,
            }
    return found


def _beyond_the_lasso(search: Search, seed: int) -> list[Effect]:
    """The effects whose 95% interval leaves out 0, with all in the model."""
    from netage.cohort.gompertz.sampling import sample

    full = search.fit(search.places).maximum
    chains, _ = sample(search.everything, full, LASSO, draws=_LASSO_DRAWS, seed=seed, acceptance=None)
    clear = np.quantile(chains, TAILS, axis=(0, 1)).prod(axis=0) > 0
    return [effect for effect, places in search.places.items() if clear[places].any()]


def _margins(search: Search, model: Candidate, effect: Effect) -> Iterator[float]:
    other = Effect(BETA if effect.side == ALPHA else ALPHA, effect.column)
    for changed in (
        search.change(model, effect),
        None if other in model.effects else search.change(model, effect, other),
    ):
        yield changed.waic - model.waic if changed else np.nan


def _steps(path: list[Candidate]) -> Iterator[tuple[Any, ...]]:
    for step, (before, after) in enumerate(pairwise(path), 1):
        (effect,) = before.effects ^ after.effects
        yield step, "added" if effect in after.effects else "removed", *effect, after.waic - before.waic
