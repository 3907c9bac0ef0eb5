"""What can go wrong with a cohort model, besides its input."""

from importlib.util import find_spec

from netage.errors import InputError


class ConvergenceError(InputError):
    """A fit did not converge, so none is given. The message names the term and the remedy."""


def require(purpose: str, *libraries: str, extra: str = "cohort") -> None:
    """Say what to install, if one of these is not there."""
    if absent := [name for name in libraries if find_spec(name) is None]:
        raise InputError(
            f"{purpose} needs {absent[0]}, from the {extra} extra. In netage's clone: pip install '.[{extra}]'"
        )
