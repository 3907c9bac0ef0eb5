"""What a Gompertz network says, in sentences."""

import math
from typing import TYPE_CHECKING

from netage.cohort.gompertz.verdicts import BASELINE, BOTH, EITHER, FADES, RATE, WEAK

if TYPE_CHECKING:
    from netage.cohort.gompertz.network import GompertzNetwork

OBSERVATIONAL = (
    "This is a model of observational data. It assumes that the network is right, that its arcs are linear, and that "
    "nothing unmeasured drives both a marker and survival. It does not show what a treatment would do."
)
_NAMED, _MANY_LOST = 8, 0.25


def _listed(network: "GompertzNetwork", *verdicts: str) -> str:
    """The markers with these verdicts, strongest first."""
    rows = network.tables["coefficients"]
    rows = rows[rows["verdict"].isin(verdicts)]
    names = rows["marker"].iloc[(-(rows["estimate"] / rows["se"]).abs()).argsort()].unique()
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)


def headline(network: "GompertzNetwork") -> str:
    """Only what would stand out among all the markers that were tried."""
    alpha, beta, either = (
        _listed(network, BASELINE, BOTH, FADES),
        _listed(network, RATE, BOTH),
        _listed(network, EITHER),
    )
    found = [
        alpha and f"Baseline risk goes with {alpha}.",
        beta and f"The rate of aging goes with {beta}.",
        either and f"Either baseline risk or the rate of aging goes with {either}.",
    ]
    if not any(found):
        return "No marker clearly goes with survival."
    return " ".join(filter(None, [*found, "" if beta else "No marker clearly goes with the rate of aging."]))


def findings(network: "GompertzNetwork") -> list[str]:
    """What qualifies the headline."""
    fading, weak, rate = _listed(network, FADES), _listed(network, WEAK), network.fit.table.loc["beta0"].to_dict()
    fit, codes = (
        network.fit,
        ", ".join(name for name in network.record["could_be_codes"] if name in network.structure.nodes),
    )
    lost = fit.dropped / (fit.rows + fit.dropped)
    lines = [
        fading
        and f"The effect of {fading} fades with time. That happens when a marker drifts from its measured value, or "
        "the frailest die first, so it is no sign of slower aging.",
        weak and f"Also in the model, but no stronger than chance could make one of so many markers: {weak}.",
        f"The average person's hazard doubles every {math.log(2) / rate['estimate']:.3g} units of "
        f"{network.fit.outcome.time!r}."
        if rate["low"] > 0
        else "The average person's hazard does not clearly rise with time.",
        lost > _MANY_LOST
        and f"{lost:.0%} of the rows were dropped for missing values, so those left may not be typical. Consider "
        f"leaving out {max(fit.missing, key=fit.missing.__getitem__)}, which lacks most.",
        codes and f"Taken as quantities: {codes}. If those numbers are codes, give --categorical.",
        "The intervals take no account of the markers having been chosen on these same people.",
    ]
    return [line for line in lines if line]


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
        else "with no column for age or sex found to adjust for (--covariate)"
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
    steady = f" {(found.arcs['strength'] > 0.5).sum():,} of the edges are in most of {found.bootstraps:,} resamples."
    return (
        f"The network has {len(found.nodes):,} nodes and {len(found.arcs):,} edges. The data gives no direction to "
        f"{(~found.arcs['directed']).sum():,} of them.{steady * bool(found.bootstraps)}"
    )


def summary(network: "GompertzNetwork") -> str:
    """For a terminal."""
    table = (
        network.tables["coefficients"]
        .set_index("term")[["estimate", "low", "high", "per_unit", "verdict"]]
        .rename_axis(None)
    )
    parts = [
        [headline(network), *findings(network)],
        [
            "Effects are per standard deviation; per_unit is for one unit or category.",
            table.to_string(float_format="{:.3g}".format, na_rep=""),
        ],
    ]
    parts += [[held_out(network), structure(network)], inputs(network), [OBSERVATIONAL]]
    return "\n\n".join("\n".join(lines) for lines in parts)
