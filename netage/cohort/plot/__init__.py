"""The figures of the cohort reports. As in `netage.plot`, each draws on `ax` or on a new figure, and gives the axes."""

from netage.cohort.plot.accuracy import risk_calibration, roc, snp_probabilities, snp_sizes
from netage.cohort.plot.frailty import frailty_growth, late_life, treatment
from netage.cohort.plot.graphs import network
from netage.cohort.plot.survival import calibration, effects, what_if, what_if_curves

__all__ = [
    "calibration",
    "effects",
    "frailty_growth",
    "late_life",
    "network",
    "risk_calibration",
    "roc",
    "snp_probabilities",
    "snp_sizes",
    "treatment",
    "what_if",
    "what_if_curves",
]
