"""Grey-matter maps in NIfTI, read from disk a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.cohort.columns import SOURCE, find
from netage.errors import InputError
from netage.extras import require
from netage.io.cells import as_name
from netage.io.files import as_path
from netage.result.files import DAMAGED

_SAMPLED = 10


def image_paths(table: pd.DataFrame, column: str) -> list[Path | None]:
    """Each row's file, relative to the table's own; None where it has none."""
    folder = as_path(table.attrs.get(SOURCE, "")).parent
    return [folder / as_path(name) if name else None for name in map(as_name, table[find(table, column)])]


def _opened(path: Path | None, whole: bool) -> tuple[dict[str, Any], Any]:
    require("Reading images", "nibabel")
    import nibabel
    from nibabel.filebasedimages import ImageFileError

    try:
        image: Any = nibabel.load(str(path))
        grid: dict[str, Any] = {"shape": list(image.shape[:3] if np.prod(image.shape[3:]) == 1 else image.shape)}
        grid |= {
            "voxel": [round(float(side), 2) for side in image.header.get_zooms()[:3]],
            "axes": "".join(nibabel.aff2axcodes(image.affine)),
        }
        # Many tools write NaN outside the brain.
        return grid, np.nan_to_num(image.get_fdata(dtype=np.float32, caching="unchanged")).reshape(
            grid["shape"]
        ) if whole else None
    except (*DAMAGED, ImageFileError) as error:
        raise InputError(f"{path}: is missing, damaged or no NIfTI image ({error}).") from None


def describe_images(paths: Sequence[Path | None]) -> dict[str, Any]:
    """The shape, voxel size and orientation that all share, from their headers; and a rough mean intensity."""
    listed = [path for path in paths if path]
    if not listed:
        raise InputError("No row names an image.")
    grids = [_opened(path, False)[0] for path in listed]
    for path, grid in zip(listed, grids, strict=True):
        if grid != grids[0] or len(grid["shape"]) != 3:
            raise InputError(f"{path}: is {grid}, and {listed[0]} is {grids[0]}. Register all to one 3-D template.")
    intensity = np.mean([np.abs(_opened(path, True)[1]).mean() for path in listed[:: len(listed) // _SAMPLED + 1]])
    return {"grid": grids[0], "intensity": float(f"{intensity:.2g}")}


def stream(paths: Sequence[Path | None], batches: Iterable[Ints]) -> Iterator[Floats]:
    """The images of each batch of rows. The next is read while one is being used."""
    with ThreadPoolExecutor(1) as reader:
        waiting = None
        for rows in batches:
            ready, waiting = (
                waiting,
                reader.submit(lambda rows: np.stack([_opened(paths[row], True)[1] for row in rows]), rows),
            )
            if ready:
                yield ready.result()
        if waiting:
            yield waiting.result()
