"""The report's figures, for a paper.

Each function draws on `ax`, or on a new figure, and gives the axes back. For print, ``ax.figure.savefig("a.pdf")``
or ``"a.svg"``. Colours are those of Okabe and Ito, which stay distinct with any colour blindness.
"""

from netage.plot.controls import rewiring, shuffling, stability
from netage.plot.genes import gene, neighbourhood
from netage.plot.methods import accuracy, differences, leaderboard, releases, shared_genes
from netage.plot.supplements import go_terms, topology
from netage.plot.sweeps import sweep_overlap, sweep_predictions, sweep_size

__all__ = [
    "accuracy",
    "differences",
    "gene",
    "go_terms",
    "leaderboard",
    "neighbourhood",
    "releases",
    "rewiring",
    "shared_genes",
    "shuffling",
    "stability",
    "sweep_overlap",
    "sweep_predictions",
    "sweep_size",
    "topology",
]
