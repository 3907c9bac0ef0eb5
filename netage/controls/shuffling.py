"""The number of predictions when the ages are shuffled.

Series are strongly correlated, so one unlucky ordering can give hundreds of calls. The correction for multiple
tests bounds their share on average; this shows how large a list chance alone can make.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.controls.nulls import MAX_DRAWS, against_null
from netage.errors import chosen, whole_number
from netage.io.files import FilePath
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.result import Result
from netage.result.supplement import Findings, Supplement, supplement
from netage.result.tables import POOLED
from netage.seeds import generator
from netage.supplements.lists import Key, checked_result, label
from netage.trends import gene_calls
from netage.trends.shuffles import Shuffles
from netage.validation.scoring import count_apart

_BLOCK_BYTES = 96e6  # orderings that are tested together share their shuffles


def shuffling_control(
    result: Result,
    *,
    methods: str | Iterable[str] | None = None,
    shuffles: int = 100,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Supplement:
    """Repeat each reported subnetwork's trend tests with the ages shuffled, for an empirical false discovery rate.

    The tables are ``overview`` and ``draws``. No centrality is computed again.

    Args:
        methods: By default all of the result's.
        shuffles: How many orderings of the ages are put through the whole test.

    The other arguments are as for `netage.enrich`.
    """
    names = chosen("method", checked_result(result).sweeps if methods is None else methods, result.sweeps)
    keys, shuffles = (
        [key for key in result.reported if key[0] in names],
        whole_number("shuffles", shuffles, 2, MAX_DRAWS),
    )
    find = partial(_find, result, keys, shuffles, jobs, progress)
    return supplement("shuffling", result.run, {"methods": sorted(names), "shuffles": shuffles}, find, out, overwrite)


def _find(result: Result, keys: list[Key], count: int, jobs: int | None, progress: bool) -> Findings:
    settings, measured = result.parameters, result.study.measured.to_numpy()
    orderings = generator(settings.seed, "ages").permuted(
        np.tile(np.arange(len(result.study.ages)), (count, 1)), axis=1
    )
    # Sorted by block, an ordering of all groups is one of each donor's visits.
    by_block = np.argsort(result.shuffles.block[orderings], axis=1, kind="stable")
    orderings[:, result.shuffles.group] = result.shuffles.group[np.take_along_axis(orderings, by_block, axis=1)]
    step = max(1, int(_BLOCK_BYTES // result.reported[keys[0]].nbytes))
    blocks = [orderings[first : first + step] for first in range(0, count, step)]
    overview, draws = [], []
    with workers(jobs):
        for key in keys:
            tasks = ((result.reported[key], block, result.shuffles, settings.level, measured) for block in blocks)
            counts = track(run_tasks(_count, tasks), len(blocks), f"{label(key)}: shuffled", show=progress)
            null = pd.concat(counts, ignore_index=True)
            table = against_null(pd.Series(count_apart(result.calls(*key), measured)), null)
            table["fdr"] = (table["mean"] / table["observed"].where(table["observed"] > 0)).clip(upper=1)
            overview.append(table)
            draws.append(null.rename_axis("draw").reset_index())
    names = ["method", "subnetwork"]
    tables = {
        name: pd.concat(parts, keys=keys, names=names).reset_index(names)
        for name, parts in (("overview", overview), ("draws", draws))
    }
    return tables, _summary(keys, overview, count)


def _count(values: Floats, orderings: Ints, shuffles: Shuffles, level: float, measured: Bools) -> pd.DataFrame:
    return pd.DataFrame(count_apart(gene_calls(values[orderings.T], shuffles, level), measured))


def _summary(keys: list[Key], overviews: list[pd.DataFrame], count: int) -> Iterator[str]:
    yield f"Predictions under {count:,} shuffles of the ages:"
    for key, overview in zip(keys, overviews, strict=True):
        yield f"  {label(key)}:"
        for words, row in zip(("all", "specific"), overview.to_dict("records"), strict=False):
            rate = f", false discovery rate {row['fdr']:.3f}" if row["observed"] else ""
            yield (
                f"    {words}: {row['observed']:,}, against a mean of {row['mean']:.1f} and at most {row['most']:,}; "
                f"p = {row['empirical_p']:.2g}{rate}"
            )
    yield "Most orderings give no call and a rare one can give hundreds, so a rate from few shuffles is rough."
    if any(subnetwork != POOLED for _, subnetwork in keys):
        yield "A pick keeps its threshold under the shuffles, so its figures do not allow for having been chosen."
