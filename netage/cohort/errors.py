"""What can go wrong with a cohort model, besides its input."""

from netage.errors import InputError


class ConvergenceError(InputError):
    """A fit did not converge, so none is given. The message names the term and the remedy."""
