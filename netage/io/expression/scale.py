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
        logs, kind, formula = np.maximum(numbers, 0), "linear intensities", "log2(x + 1)"
        formula += ", with those below 0 as 0" * bool((lowest < 0).any())
    else:
        if (lowest < 0).any():
            raise _at(values, numbers < 0, source, "is no count. Check --scale.")
        if len(empty := values.columns[highest == 0]):
            raise InputError(f"{source}: sample {examples(empty)} has no reads. Remove it.")
        logs, kind, formula = numbers * (1e6 / np.nansum(numbers, axis=0)), "counts", "log2(CPM + 1)"
    logs += 1
    note = f"Values were taken for {kind}, and put on a log scale: {formula}. --scale overrides this."
    return pd.DataFrame(np.log2(logs, out=logs), values.index, values.columns, copy=False), [note]


def _recognise(values: pd.DataFrame, sample: Floats, highest: Floats, lowest: Floats, source: Source) -> str:
    """No real value is above 100 on a log scale, and every real sample has many such values on a linear one."""
    numbers = values.to_numpy()
    if highest.max() <= _LARGEST_LOG:
        if lowest.min() < -_LARGEST_LOG:
            raise _at(
                values, numbers < -_LARGEST_LOG, source, "is too low for a log scale. If it marks a gap, write NA."
            )
        return "log"
    large, logged = sample > _USUAL_LOG, highest <= _USUAL_LOG
    remedy = "Correct it, write NA, or say which scale all are on (--scale)."
    if logged.any() and np.nanmax(np.nanmedian(sample[:, logged], axis=0)) > 0:
        problem = f"is too large for a log scale, on which sample {values.columns[logged][0]!r} seems to be."
        raise _at(values, numbers > _LARGEST_LOG, source, f"{problem} {remedy}")
    # A few stray numbers, such as 999 for a gap or a row of weights, must not make a log scale pass for a linear one.
    stray = large.any(axis=1).mean() < 0.02 or (large.mean() < 0.05 and not (large & (sample <= _LARGEST_LOG)).any())
    if stray and len(sample) >= _TELLING_ROWS:
        raise _at(values, numbers > _LARGEST_LOG, source, f"is too large for the log scale of the rest. {remedy}")

    positive = sample[sample > 0]
    parts = positive[positive % 1 > 0]
    whole = 1 - len(parts) / len(positive)
    thousandths = len(parts) and parts.min() > 1 and np.allclose(parts, parts.round(3), 0, 1e-9)
    if thousandths and whole > 0.2 and highest.max() < 1000 and np.mean(np.abs(parts - parts.round(2)) > 1e-9) > 0.5:
        problem = "may have had a mark between its thousands. Save the numbers without one, or give --scale."
        raise _at(values, numbers % 1 > 0, source, problem)
    # Estimated counts have fractions, but unlike intensities they also have many whole numbers or zeros.
    if lowest.min() >= 0 and (whole > 0.3 or np.mean(sample == 0) > 0.01):
        return "counts"
    totals = np.nanmean(numbers, axis=0)
    if len(sample) >= 5 * _TELLING_ROWS and totals.max() > 2 * totals.min() > 0:
        raise InputError(
            f"{source}: the totals of its samples differ {totals.max() / totals.min():.1f}-fold. Give --scale counts "
            "to make them equal, or --scale linear if the values are normalised as they are."
        )
    return "linear"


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
