"""Counting the shuffles whose correlation is as extreme as the observed one, as blocked matrix products."""

from itertools import pairwise

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel
from netage.parallel import active_workers, on_cluster, run_tasks
from netage.trends.series import Series
from netage.trends.shuffles import Shuffles, draw

TIE = 1e-6  # centralities are full of ties, which rounding must not break
_SERIES, _SHUFFLES = 192, 384  # one block of products stays in the processor's cache
_WORTH_SPREADING = 20_000_000  # products


def count_extreme(series: Series, chosen: Ints, shuffles: Shuffles, first: int, last: int) -> Ints:
    """For each chosen series: how many of the shuffles from `first` to `last` reach its ``|r|``."""
    distinct, copy_of = np.unique(series.original[chosen], return_inverse=True)
    values, cut = series.values[distinct], np.abs(series.r[distinct]) - TIE
    worth_spreading = (len(distinct) + 100) * (last - first) > _WORTH_SPREADING and not on_cluster()
    parts = active_workers() if worth_spreading else 1
    if parts == 1:
        return _count(values, cut, shuffles, first, last)[copy_of]
    bounds = [first + (last - first) * part // parts for part in range(parts + 1)]
    counts = list(run_tasks(_count, pairwise(bounds), (values, cut, shuffles)))
    return np.asarray(np.sum(counts, axis=0)[copy_of])


@kernel
def _count(values: Floats, cut: Floats, shuffles: Shuffles, first: int, last: int) -> Ints:
    """Products are in single precision. The few that are too near the cut to trust are redone in double, so
    the count does not depend on the BLAS, or on which series and shuffles share a block."""
    count, groups = values.shape
    doubt = (groups + 4) * 2.0**-24  # the most that rounding moves a product of two unit vectors
    single = values.astype(np.float32)
    buffer = np.empty(_SERIES * _SHUFFLES, np.float32)
    extreme = np.zeros(count, np.int64)
    for start in range(first, last, _SHUFFLES):
        width = min(_SHUFFLES, last - start)
        orderings = draw(shuffles, start, width)
        columns = orderings.astype(np.float32).T
        for top in range(0, count, _SERIES):
            height = min(_SERIES, count - top)
            products = buffer[: height * width].reshape((height, width))
            np.dot(single[top : top + height], columns, products)
            for row in range(height):
                index = top + row
                low, high = np.float32(cut[index] - doubt), np.float32(cut[index] + doubt)
                possible = np.int32(0)
                for shuffle in range(width):
                    possible = np.int32(possible + (abs(products[row, shuffle]) >= low))
                if not possible:
                    continue
                certain = np.int32(0)
                for shuffle in range(width):
                    certain = np.int32(certain + (abs(products[row, shuffle]) >= high))
                extreme[index] += certain
                if certain == possible:
                    continue
                for shuffle in range(width):
                    if low <= abs(products[row, shuffle]) < high:
                        product = 0.0
                        for group in range(groups):
                            product += values[index, group] * orderings[shuffle, group]
                        extreme[index] += abs(product) >= cut[index]
    return extreme
