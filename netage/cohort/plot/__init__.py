"""The figures of the cohort reports. As in `netage.plot`, each draws on `ax` or on a new figure, and gives the axes."""

from netage.cohort.plot.accuracy import risk_calibration, roc, snp_probabilities, snp_sizes
from netage.cohort.plot.federated import gap_curves, training_rounds
from netage.cohort.plot.frailty import frailty_growth, late_life, treatment
from netage.cohort.plot.graphs import network
from netage.cohort.plot.survival import calibration, effects, what_if, what_if_curves

__all__ = [
    "calibration",
    "effects",
    "frailty_growth",
    "gap_curves",
    "late_life",
    "network",
    "risk_calibration",
    "roc",
    "snp_probabilities",
    "snp_sizes",
    "training_rounds",
    "treatment",
    "what_if",
    "what_if_curves",
]
