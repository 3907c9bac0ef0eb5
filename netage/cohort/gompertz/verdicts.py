"""What may be said of each chosen marker, given how many were tried."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from netage.arrays import Bools
from netage.cohort.gompertz.model import GompertzFit
from netage.cohort.gompertz.search import SIDES
from netage.cohort.gompertz.selection import Selection

BASELINE, RATE, BOTH, EITHER = "baseline", "rate", "baseline and rate", "baseline or rate"
FADES, WEAK = "fades", "weak"
_LEVEL = 0.05
_CLEAR_MARGIN = 4  # of WAIC


def coefficient_table(fit: GompertzFit, chosen: Selection) -> pd.DataFrame:
    """`GompertzFit.table`, with each term's marker, its margins and the marker's verdict."""
    owners = [
        pair
        for side, part in zip(SIDES, (fit.alpha, fit.beta), strict=True)
        for pair in [(side, ""), *((side, each.name) for each in part for _ in each.terms)]
    ]
    table = fit.table.reset_index().join(pd.DataFrame(owners, columns=["side", "marker"]))
    table = table.merge(chosen.margins, "left", ["side", "marker"])
    level = _LEVEL / (2 * len(chosen.screen))
    verdicts = {name: _verdict(fit, table, name, level) if name else "" for name in table["marker"].unique()}
    return table.assign(verdict=table["marker"].map(verdicts))


def _verdict(fit: GompertzFit, table: pd.DataFrame, marker: str, level: float) -> str:
    own = (table["marker"] == marker).to_numpy()
    alpha, beta = (own & (table["side"] == side).to_numpy() for side in SIDES)
    # With age as the time scale, α is the effect at birth. What counts is the effect when people were first seen.
    shift = np.eye(len(own))
    if in_both := alpha.any() and beta.any():
        shift[alpha, beta] = fit.mean_entry
    estimates, covariance = shift @ fit.estimates, shift @ fit.covariance @ shift.T

    def is_clear(terms: Bools) -> bool:
        values, spread = estimates[terms], covariance[np.ix_(terms, terms)]
        return bool(terms.any() and chdtrc(terms.sum(), values @ np.linalg.solve(spread, values)) < level)

    if not is_clear(own):
        return WEAK
    if (table["swapped"][own] < _CLEAR_MARGIN).any() or not (is_clear(alpha) or is_clear(beta)):
        return EITHER
    if not is_clear(beta):
        return BASELINE
    if in_both and is_clear(alpha):
        return FADES if estimates[alpha] @ estimates[beta] < 0 else BOTH
    return RATE
