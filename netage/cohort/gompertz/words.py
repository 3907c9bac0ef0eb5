"""What a Gompertz network says, in sentences."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from netage.cohort.gompertz.network import GompertzNetwork

_NAMED = 8
CLEAR_MARGIN = 4  # of WAIC


def _listed(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)


def _clear(network: "GompertzNetwork", side: str) -> pd.DataFrame:
    """The chosen terms whose interval leaves out 0, strongest first."""
    rows = network.tables["coefficients"].dropna(subset="without")
    rows = rows[(rows["side"] == side) & (rows["low"] * rows["high"] > 0)]
    return rows.iloc[(-(rows["estimate"] / rows["se"]).abs()).argsort()]


def headline(network: "GompertzNetwork") -> str:
    """A marker is tied to the rate of aging only if putting it in α instead fits clearly worse."""
    alpha, beta = _clear(network, "alpha")["marker"], _clear(network, "beta")
    rate = beta["marker"][~(beta["swapped"] < CLEAR_MARGIN)]
    first = f"Baseline risk goes with {_listed(alpha)}." if len(alpha) else "No marker clearly goes with baseline risk."
    second = (
        f"The rate of aging goes with {_listed(rate)}."
        if len(rate)
        else "No marker clearly goes with the rate of aging."
    )
    return f"{first} {second}"


def findings(network: "GompertzNetwork") -> list[str]:
    """What qualifies the headline."""
    beta, rate = _clear(network, "beta"), float(network.fit.coefficients["beta0"])
    unsure, time = beta["marker"][beta["swapped"] < CLEAR_MARGIN], network.fit.outcome.time
    return [
        *[f"For {_listed(unsure)}, the data cannot tell an effect on the rate from one on the baseline."]
        * bool(len(unsure)),
        f"The average person's hazard doubles every {math.log(2) / rate:.3g} units of {time!r}."
        if network.fit.table["low"]["beta0"] > 0
        else "The average person's hazard does not clearly rise with time.",
        "Markers were chosen on these same people, so the intervals are too narrow for weak effects: about one in "
        "seven markers without any effect is chosen."
        if network.record["settings"]["selection"] == "hill-climbing"
        else "Markers were chosen on these same people, so the intervals are too narrow for weak effects.",
    ]


def held_out(network: "GompertzNetwork") -> str:
    """The cross-validated concordance."""
    folds, adjusted = (
        network.tables["validation"],
        set(network.record["settings"]["adjust"]) - {network.fit.outcome.entry},
    )
    if folds.empty:
        return "The model was not cross-validated."
    alone = f"; {' and '.join(sorted(adjusted))} alone give {folds['adjusted_only'].mean():.3f}" * bool(adjusted)
    return (
        f"Held-out concordance is {folds['gompertz'].mean():.3f} ({folds['gompertz'].min():.3f} to "
        f"{folds['gompertz'].max():.3f} in {len(folds)} folds). Cox regression on the same markers gives "
        f"{folds['cox'].mean():.3f}{alone}."
    )


def inputs(network: "GompertzNetwork") -> list[str]:
    """What went in, and what was done to it."""
    settings, screen, left_out = network.record["settings"], network.tables["screen"], network.record["left_out"]
    unfitted = screen["marker"][screen[["alpha", "beta"]].isna().any(axis=1)]
    adjusted = (
        f"adjusted for {' and '.join(settings['adjust'])}"
        if settings["adjust"]
        else "with no column for age or sex found to adjust for (--adjust)"
    )
    return [
        f"{screen['passed'].sum():,} of {len(screen):,} markers passed the screen, {adjusted}.",
        *network.fit.notes(),
        *[f"Logarithms were taken of {', '.join(settings['log'])}."] * bool(settings["log"]),
        *[f"Left out: {', '.join(f'{name} ({why})' for name, why in left_out.items())}."] * bool(left_out),
        *[f"No finite estimate exists for {', '.join(unfitted)}; a category may have no events."] * bool(len(unfitted)),
    ]


def structure(network: "GompertzNetwork") -> str:
    """The size of the network, and how much of it is open."""
    found = network.structure
    shaky = f" {(found.arcs['strength'] < 0.5).sum():,} are in fewer than half of {found.bootstraps:,} resamples."
    return (
        f"The network has {len(found.nodes):,} nodes and {len(found.arcs):,} edges. The data gives no direction to "
        f"{(~found.arcs['directed']).sum():,} of them.{shaky * bool(found.bootstraps)}"
    )


def summary(network: "GompertzNetwork") -> str:
    """For a terminal."""
    from netage.cohort.gompertz.network import OBSERVATIONAL

    table = network.tables["coefficients"].set_index("term")[["estimate", "low", "high"]].rename_axis(None)
    parts = [[headline(network), *findings(network)], [table.to_string(float_format="{:.3g}".format)]]
    parts += [[held_out(network), structure(network)], inputs(network), [OBSERVATIONAL]]
    return "\n\n".join("\n".join(lines) for lines in parts)
