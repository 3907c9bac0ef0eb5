"""Putting expression on a log scale that says how abundant each gene is."""

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.errors import InputError, examples
from netage.source import Source

SCALES = ("auto", "log", "linear", "counts")
_USUAL_LOG, _LARGEST_LOG = 25, 100
_SAMPLED_ROWS, _TELLING_ROWS = 2_000, 20


def on_log_scale(values: pd.DataFrame, scale: str, source: Source) -> tuple[pd.DataFrame, list[str]]:
    """The values on a log scale, and what was done to them."""
    numbers = values.to_numpy()
    highest, lowest = np.fmax.reduce(numbers, axis=0), np.fmin.reduce(numbers, axis=0)
    if len(blank := values.columns[np.isnan(highest)]):
        raise InputError(f"{source}: sample {examples(blank)} has no values. Remove it.")
    if np.isinf([highest, lowest]).any():
        raise _at(values, np.isinf(numbers), source, "is infinite. Take log2(x + 1) rather than log2(x), or write NA.")
    sample = numbers[:: max(1, len(numbers) // _SAMPLED_ROWS)]
    if scale == "auto":
        scale = _recognise(values, sample, highest, lowest, source)
    if scale == "log":
        return _positive(values, sample, lowest, source)
    if scale == "linear":
        _refuse_centred(values.columns, sample, source, by_sample=False)
        below = " Those below 0 count as 0." * bool((lowest < 0).any())
        logs, note = (
            np.maximum(numbers, 0),
            f"Values were taken for linear intensities, and put on a log scale: log2(x + 1).{below}",
        )
    else:
        if (lowest < 0).any():
            raise _at(values, numbers < 0, source, "is no count. Check --scale.")
        if len(empty := values.columns[highest == 0]):
            raise InputError(f"{source}: sample {examples(empty)} has no reads. Remove it.")
        logs, note = (
            numbers * (1e6 / np.nansum(numbers, axis=0)),
            "Values were taken for counts, and put on a log scale: log2(CPM + 1).",
        )
    logs += 1
    return pd.DataFrame(np.log2(logs, out=logs), values.index, values.columns, copy=False), [
        f"{note} --scale overrides this."
    ]


def _recognise(values: pd.DataFrame, sample: Floats, highest: Floats, lowest: Floats, source: Source) -> str:
    """No real value is above 100 on a log scale, and every real sample has such values on a linear one."""
    if highest.max() <= _LARGEST_LOG:
        return "log"
    numbers, logged = values.to_numpy(), highest <= _USUAL_LOG
    between = ((sample > _USUAL_LOG) & (sample <= _LARGEST_LOG)).any()
    if logged.any() and (not between or np.nanmax(np.nanmedian(sample[:, logged], axis=0)) > 0):
        raise _at(
            values,
            numbers > _LARGEST_LOG,
            source,
            f"is too large for a log scale, on which sample {values.columns[logged][0]!r} seems to be. Correct it, "
            "or say which scale all are on (--scale).",
        )
    # A few stray numbers, such as 999 for a gap, must not make a log scale pass for a linear one.
    if not between and len(sample) >= _TELLING_ROWS and np.mean(sample > _USUAL_LOG) < 0.05:
        raise _at(
            values,
            numbers > _LARGEST_LOG,
            source,
            "is too large for the log scale of the rest. Correct it, or write NA.",
        )
    whole = lowest.min() >= 0 and not np.any(sample % 1 > 0)
    return "counts" if whole else "linear"


def _positive(values: pd.DataFrame, sample: Floats, lowest: Floats, source: Source) -> tuple[pd.DataFrame, list[str]]:
    """Values relative to reference genes, or in small units, are largely negative but still say what is abundant."""
    negative = (sample < 0).sum(axis=0) / np.maximum((sample < 0).sum(axis=0) + (sample > 0).sum(axis=0), 1)
    low = negative >= 1 / 3
    if not low.any():
        return values, []
    if negative.min() < 0.1 and low.mean() <= 0.5:
        raise _centred(f"{low.sum()} of the {len(low)} samples ({examples(values.columns[low])})", source)
    _refuse_centred(values.columns, sample, source, by_sample=True)
    shift = -lowest.min()
    return values + shift, [
        f"Many values are below 0, and propagation needs positive ones, so {shift:.3g} was added to all."
    ]


def _refuse_centred(names: "pd.Index[str]", sample: Floats, source: Source, *, by_sample: bool) -> None:
    frame = pd.DataFrame(sample)
    around_zero = np.minimum(frame.mean().abs(), frame.median().abs()) <= 0.05 * frame.std()
    genes_alike = frame.mean(axis=1).pow(2).mean() < 2 * frame.var(axis=1).mean()
    if (genes_alike and (sample < 0).mean() > 0.25) or (by_sample and np.mean(around_zero) >= 0.8):
        raise _centred(f"the {len(names)} samples", source)


def _centred(which: str, source: Source) -> InputError:
    return InputError(
        f"{source}: {which} look centred, z-scored or like log ratios. Those do not say how abundant a gene is, "
        "which propagation needs. Give the values before centring."
    )


def _at(values: pd.DataFrame, marked: Bools, source: Source, problem: str) -> InputError:
    row, column = divmod(int(marked.argmax()), marked.shape[1])
    place = f"{source}, gene {values.index[row]!r}, sample {values.columns[column]!r}"
    return InputError(f"{place}: the value {values.to_numpy()[row, column]:g} {problem}")
