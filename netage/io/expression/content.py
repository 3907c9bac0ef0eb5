"""What an expression file holds."""

from typing import NamedTuple

import pandas as pd

from netage.io.expression.matrices import Matrix
from netage.io.expression.sheets import Sheet


class Content(NamedTuple):
    """A matrix, and whatever its format brings with it.

    Attributes:
        p_values: Of detection, in the shape of the matrix.
        probes: Whether the rows are named by a platform's own identifiers.
        platform: The genes of each probe, with a column for each kind of identifier.
    """

    matrix: Matrix
    sheet: Sheet | None = None
    p_values: pd.DataFrame | None = None
    probes: bool = False
    platform: pd.DataFrame | None = None
